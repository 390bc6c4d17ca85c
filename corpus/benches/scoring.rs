//! Scoring one very large document, in mentions a second.

use corefgym_corpus::{Document, Matching, Mention, Scoring, Word, score};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const MENTIONS: u32 = 100_000;

/// Mentions of `length` words, in random entities of about `size`.
fn document(length: u32, size: u32) -> Document {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(length.into());
    let mention = |index| Mention {
        entity: rng.random_range(0..MENTIONS / size),
        ..Mention::new(2 * index..2 * index + length, 2 * index)
    };
    Document {
        words: vec![Word::new("word"); 2 * MENTIONS as usize],
        mentions: (0..MENTIONS).map(mention).collect(),
        ..Document::default()
    }
}

/// Unrelated clusterings form one connected component, which is the hard case for CEAF.
fn scoring(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scoring/entity-size");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.throughput(Throughput::Elements(MENTIONS.into()));
    let scoring = Scoring { matching: Matching::Partial, ..Scoring::default() };
    for size in [2, 5, 20, 300, 20_000] {
        let (key, response) = ([document(2, size)], [document(1, size)]);
        group.bench_function(size.to_string(), |bencher| {
            bencher.iter(|| score(&key, &response, scoring).unwrap())
        });
    }
}

criterion_group!(benches, scoring);
criterion_main!(benches);
