//! The library's side of `interfaces.py`: seconds for each feature, as JSON.
//!
//! `cargo bench --bench interfaces -- CORPUS.conllu TEXT_FOLDER ROUNDS`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use corefgym::corpus::{self, Format, Scoring};
use corefgym::features::Extractor;
use corefgym::resolver::{Config, MentionSource, Resolver, Scheme, Training};
use corefgym::syntax::Parser;
use rayon::prelude::*;

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

fn main() -> Outcome {
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [path, folder, rounds] = &paths[..] else {
        println!("skipped: run benches/interfaces.py instead");
        return Ok(());
    };
    let read = || corpus::read(path).map(|corpus| corpus.documents);
    let texts = || {
        std::fs::read_dir(folder)?
            .map(|file| std::fs::read_to_string(file?.path()))
            .collect::<Result<Vec<_>, _>>()
    };
    let (model, resolver, extractor, parser) =
        (Scheme::Gum.model(), Resolver::default(), Extractor::default(), Parser::english());

    let features: [(&str, &dyn Fn() -> Outcome); 7] = [
        ("convert", &|| Ok(corpus::write(&read()?, Format::Jsonlines, &mut Vec::new()).map(drop)?)),
        ("score", &|| {
            let (key, response) = rayon::join(read, read);
            Ok(corpus::score(&key?, &response?, Scoring::default()).map(drop)?)
        }),
        ("features", &|| {
            Ok(read()?.par_iter().try_for_each(|it| extractor.instance(it).map(drop))?)
        }),
        ("train", &|| Ok(Training::new(Config::default(), &read()?).run().map(drop)?)),
        ("eval", &|| {
            let key = read()?;
            let response: Result<Vec<_>, _> =
                key.par_iter().map(|it| model.predict(it, MentionSource::Gold)).collect();
            Ok(corpus::score(&key, &response?, Scoring::default()).map(drop)?)
        }),
        ("parse", &|| {
            Ok(texts()?.par_iter().try_for_each(|text| parser.parse_text(text).map(drop))?)
        }),
        ("resolve", &|| {
            Ok(texts()?.par_iter().try_for_each(|text| resolver.resolve(text).map(drop))?)
        }),
    ];
    let mut seconds = serde_json::Map::new();
    for (name, feature) in features {
        let mut best = f64::INFINITY;
        for _ in 0..rounds.parse::<u32>()? {
            let start = Instant::now();
            black_box(feature())?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        seconds.insert(name.into(), best.into());
    }
    println!("{}", serde_json::Value::from(seconds));
    Ok(())
}
