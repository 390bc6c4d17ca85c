//! Documents built to make a careless analysis quadratic. These tests would then take hours.

use corefgym_corpus::{Document, Mention, Sentence, Word};
use corefgym_features::{Analysis, SparseRule};

const WORDS: u32 = 200_000;
const MENTIONS: u32 = 60_000;

/// One sentence of a few words over and over.
fn sentence(deprel: &str, parent: impl Fn(u32) -> u32) -> Document {
    let vocabulary = [("Ann", "PROPN"), ("dog", "NOUN"), ("she", "PRON"), ("\"", "PUNCT")];
    let word = |at: u32| {
        let (form, upos) = vocabulary[at as usize % vocabulary.len()];
        let parent = (at > 0).then(|| parent(at));
        Word { upos: upos.into(), deprel: deprel.into(), parent, ..Word::new(form) }
    };
    let sentences = vec![Sentence::new(0..WORDS)];
    Document { words: (0..WORDS).map(word).collect(), sentences, ..Document::default() }
}

fn check(document: &Document, mention: impl Fn(u32) -> Mention) {
    let mentions: Vec<_> = (0..MENTIONS).map(|index| mention(3 * index)).collect();
    let analysis = Analysis::new(document, &mentions).unwrap();
    assert!(analysis.labels().iter().all(|label| label.len() < 400));
    let edges = SparseRule::default().pairs(&analysis).len();
    assert!((20 * 59_000..50 * mentions.len()).contains(&edges), "{edges} edges");
}

#[test]
fn a_deep_tree_of_nested_mentions() {
    check(&sentence("conj", |at| at - 1), |at| Mention::new(at..WORDS, at));
}

#[test]
fn a_flat_tree_of_one_word_mentions() {
    check(&sentence("appos", |_| 0), |at| Mention::new(at..at + 1, at));
}

#[test]
fn a_huge_word_is_not_copied_into_every_mention_around_it() {
    let mut document = sentence("nmod", |_| 0);
    document.words[1].form = "é".repeat(1_000_000).into();
    let analysis = Analysis::new(&document, &[Mention::new(0..2, 0)]).unwrap();
    assert_eq!(analysis.labels(), [format!("Ann {}", "é".repeat(250))]);
}
