//! Times reading, and scoring one very large document.
//!
//! `cargo bench -p corefgym-corpus -- PATH...` reads each path on one thread, in its own format and
//! converted to each other one. Without a path it scores.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use corefgym_corpus::{
    Document, Format, Matching, Mention, Reader, Scoring, Word, data, read, score, write,
};

const MENTIONS: u32 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    if paths.is_empty() {
        time_scoring();
    }
    paths.iter().try_for_each(|path| time_reading(path))
}

/// The shortest of several runs, in seconds.
fn seconds<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        let _result = black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

fn time_reading(name: &str) -> Result<(), Box<dyn Error>> {
    let path = data::locate(name)?;
    let documents = read(&path)?.documents;
    let mut files: Vec<_> =
        documents.iter().filter_map(|it| Some(&it.origin.as_ref()?.path)).collect();
    files.dedup();
    let bytes =
        files.iter().map(|file| Ok(file.metadata()?.len())).sum::<std::io::Result<u64>>()?;
    println!("{name}: {:.0} MB/s", bytes as f64 / 1e6 / seconds(15, || read(&path)));
    for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
        let mut content = Vec::new();
        write(&documents, format, &mut content)?;
        let time = seconds(15, || Reader::default().parse(&content, name));
        println!("  as {format}: {:.0} MB/s", content.len() as f64 / 1e6 / time);
    }
    Ok(())
}

fn time_scoring() {
    let scattered = |mention: u32, seed: u64| {
        let mixed = (u64::from(mention) ^ seed << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
    };
    // Unrelated clusterings form one connected component, which is the hard case for CEAF.
    for size in [2, 5, 20, 300, 20_000] {
        let key = document(2, |mention| scattered(mention, 1) % (MENTIONS / size));
        let response = document(1, |mention| scattered(mention, 2) % (MENTIONS / size));
        let scoring = Scoring { matching: Matching::Partial, ..Scoring::default() };
        let time = seconds(1, || {
            score(std::slice::from_ref(&key), std::slice::from_ref(&response), scoring)
        });
        println!("{MENTIONS} mentions in random entities of about {size}: {time:.2} s");
    }
}

fn document(mention_length: u32, entity_of: impl Fn(u32) -> u32) -> Document {
    let mention = |index| Mention {
        entity: entity_of(index),
        ..Mention::new(2 * index..2 * index + mention_length, 2 * index)
    };
    Document {
        words: vec![Word::new("word"); 2 * MENTIONS as usize],
        mentions: (0..MENTIONS).map(mention).collect(),
        ..Document::default()
    }
}
