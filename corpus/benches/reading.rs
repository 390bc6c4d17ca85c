//! Reading from memory on one thread, in bytes a second.
//!
//! It runs on the bundled sample, and on GUM dev and LitBank dev too if `COREFGYM_DATA` names a data
//! folder. Each corpus is read as it is, and converted to each format that can be written.

use std::path::{Path, PathBuf};

use corefgym_corpus::{Format, Reader, data, read, write};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn corpora() -> Vec<(&'static str, PathBuf)> {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample/train.conllu");
    let mut corpora = vec![("sample", sample)];
    if std::env::var_os(data::FOLDER_VARIABLE).is_some() {
        corpora.extend(["gum:dev", "litbank:dev"].map(|name| (name, data::locate(name).unwrap())));
    }
    corpora
}

fn reading(criterion: &mut Criterion) {
    for (name, path) in corpora() {
        let documents = read(path).unwrap().documents;
        let mut group = criterion.benchmark_group(format!("reading/{name}"));
        let mut time = |label: &str, files: &[Vec<u8>]| {
            group.sample_size(30).throughput(Throughput::BytesDecimal(files.concat().len() as u64));
            let parse = |content| Reader::default().parse(content, name).unwrap();
            group.bench_function(label, |bencher| {
                bencher.iter(|| files.iter().map(parse).collect::<Vec<_>>())
            });
        };
        let mut paths =
            Vec::from_iter(documents.iter().flat_map(|it| &it.origin).map(|it| &it.path));
        paths.dedup();
        time("original", &Vec::from_iter(paths.iter().map(|path| std::fs::read(path).unwrap())));
        for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
            let mut content = Vec::new();
            write(&documents, format, &mut content).unwrap();
            time(&format.to_string(), &[content]);
        }
    }
}

criterion_group!(benches, reading);
criterion_main!(benches);
