//! Feature extraction on one thread, from a read document to a packed instance.
//!
//! It runs on a repeated story, and on GUM dev too if `COREFGYM_DATA` names a data folder.

#[path = "../tests/features/notation.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod notation;

use std::hint::black_box;
use std::path::Path;

use corefgym_corpus::Document;
use corefgym_features::{Analysis, CandidateRule, Extractor, FeatureConfig, SparseRule};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

/// The test story, repeated until it has about this many mentions.
fn story(mentions: usize) -> Vec<Document> {
    let once = notation::document(notation::STORY).mentions.len();
    vec![notation::document(&notation::STORY.repeat(mentions.div_ceil(once)))]
}

/// Throughput counts candidate pairs.
fn instances(criterion: &mut Criterion, name: &str, documents: &[Document], rule: CandidateRule) {
    let extractor =
        Extractor::new(FeatureConfig { candidates: rule, ..Default::default() }).unwrap();
    let extract =
        || documents.iter().map(|it| black_box(extractor.instance(it).unwrap()).pair_count()).sum();
    let pairs: usize = extract();
    let mut group = criterion.benchmark_group("extraction");
    group.sample_size(10).throughput(Throughput::Elements(pairs as u64));
    group.bench_function(name, |bencher| bencher.iter(extract));
}

/// Throughput counts mentions.
fn analysis(criterion: &mut Criterion, name: &str, documents: &[Document]) {
    let mentions: Vec<_> = documents.iter().map(|document| document.gold().0).collect();
    let mut group = criterion.benchmark_group("analysis");
    group.sample_size(10).throughput(Throughput::Elements(mentions.concat().len() as u64));
    let analyse = |(document, mentions): (_, &Vec<_>)| {
        drop(black_box(Analysis::new(document, mentions).unwrap()))
    };
    group.bench_function(name, |bencher| {
        bencher.iter(|| documents.iter().zip(&mentions).for_each(analyse))
    });
}

fn extraction(criterion: &mut Criterion) {
    let sparse = CandidateRule::Sparse(SparseRule::default());
    if let Some(data) = std::env::var_os("COREFGYM_DATA") {
        let dev = corefgym_corpus::read(Path::new(&data).join("gum/dev")).unwrap().documents;
        instances(criterion, "all/gum-dev", &dev, CandidateRule::All);
        instances(criterion, "sparse/gum-dev", &dev, sparse);
        analysis(criterion, "gum-dev", &dev);
    }
    for mentions in [263, 1000] {
        instances(criterion, &format!("all/{mentions}"), &story(mentions), CandidateRule::All);
    }
    for mentions in [6000, 60_000] {
        let documents = story(mentions);
        instances(criterion, &format!("sparse/{mentions}"), &documents, sparse);
        analysis(criterion, &mentions.to_string(), &documents);
    }
}

criterion_group!(benches, extraction);
criterion_main!(benches);
