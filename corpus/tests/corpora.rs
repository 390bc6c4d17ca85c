//! Checks on the released corpora, in the folder that `COREFGYM_DATA` names.

use std::collections::HashSet;
use std::path::PathBuf;

use corefgym_corpus::{Document, read};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("COREFGYM_DATA").expect("COREFGYM_DATA is set")).join(path)
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn gum_has_its_published_counts() {
    for (split, expected) in [
        ("gum/train", [177, 177_410, 49_649, 25_758]),
        ("gum/dev", [30, 28_119, 7_897, 3_940]),
        ("gum/test", [30, 28_397, 7_927, 4_319]),
    ] {
        let documents = read(data(split)).unwrap().documents;
        let sum = |count: fn(&Document) -> usize| documents.iter().map(count).sum::<usize>();
        let entities = sum(|it| it.mentions.iter().map(|m| m.entity).collect::<HashSet<_>>().len());
        let found =
            [documents.len(), sum(|it| it.words.len()), sum(|it| it.mentions.len()), entities];
        assert_eq!(found, expected, "{split}");
    }
}
