//! WordNet's nouns and first names by gender, read in place from a compiled asset.

mod format;

use std::sync::LazyLock;

use crate::Gender;
pub use crate::analysis::vocabulary::{is_speech_verb, is_title, noun_gender};
pub(crate) use format::MAX_SENSES;
use format::{CLASS_BITS, COUNT_BITS, FEMALE, MALE, MAX_DEPTH, MAX_LEVEL, Tables, VERSION};

/// The sources of the lexicon, with the notice that WordNet requires on every copy.
pub const NOTICE: &str = include_str!("../../assets/NOTICE.md");

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    const BUILT_IN: &str = "the built-in lexicon is well formed";
    let tables: Tables =
        postcard::from_bytes(include_bytes!("../../assets/lexicon.bin")).expect(BUILT_IN);
    assert_eq!(tables.version, VERSION, "{BUILT_IN}");
    Lexicon {
        nouns: fst::Map::new(tables.nouns).expect(BUILT_IN),
        names: fst::Map::new(tables.names).expect(BUILT_IN),
        first_names: fst::Map::new(tables.first_names).expect(BUILT_IN),
        senses: tables.senses.as_chunks().0,
        synsets: tables.synsets.as_chunks().0,
    }
});

struct Lexicon {
    nouns: fst::Map<&'static [u8]>,
    names: fst::Map<&'static [u8]>,
    first_names: fst::Map<&'static [u8]>,
    senses: &'static [[u8; 4]],
    synsets: &'static [[u8; 4]],
}

/// The senses of a lower-case, one-word common noun: up to eight, the most frequent first.
pub fn noun_senses(lemma: &str) -> impl ExactSizeIterator<Item = Synset> + use<> {
    senses(LEXICON.nouns.get(lemma))
}

/// The senses of a lower-cased name such as `new york`: up to eight, the most frequent first.
pub fn name_senses(name: &str) -> impl ExactSizeIterator<Item = Synset> + use<> {
    senses(LEXICON.names.get(name))
}

fn senses(entry: Option<u64>) -> impl ExactSizeIterator<Item = Synset> {
    let entry = entry.unwrap_or(0) as usize;
    let senses = &LEXICON.senses[entry >> COUNT_BITS..][..entry % (1 << COUNT_BITS)];
    senses.iter().map(|&bytes| Synset(u32::from_le_bytes(bytes)))
}

/// The gender of a lower-cased first name, if the 1990 US Census lists it.
pub fn first_name_gender(name: &str) -> Option<Gender> {
    LEXICON.first_names.get(name).map(|genders| match genders {
        MALE => Gender::Masculine,
        FEMALE => Gender::Feminine,
        _ => Gender::Either,
    })
}

/// A set of synonymous nouns in WordNet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Synset(u32);

impl Synset {
    fn entry(self) -> u32 {
        u32::from_le_bytes(LEXICON.synsets[self.0 as usize])
    }

    /// The synset's broad class.
    pub fn class(self) -> WordNetClass {
        WordNetClass((self.entry() % (1 << CLASS_BITS)) as u8)
    }

    /// The first of the synset's hypernyms. Only the root, `entity`, has none.
    pub fn hypernym(self) -> Option<Self> {
        (self.0 != 0).then(|| Self(self.entry() >> CLASS_BITS))
    }

    /// The synset, its hypernym, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |synset| synset.hypernym())
    }
}

impl From<Synset> for u32 {
    fn from(synset: Synset) -> Self {
        synset.0
    }
}

/// One of WordNet's 26 broad classes of nouns (its lexicographer files).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordNetClass(u8);

impl WordNetClass {
    /// The names of the classes, in the order of [`index`](Self::index).
    #[rustfmt::skip]
    pub const NAMES: [&str; 26] = [
        "top", "act", "animal", "artifact", "attribute", "body", "cognition", "communication",
        "event", "feeling", "food", "group", "location", "motive", "object", "person",
        "phenomenon", "plant", "possession", "process", "quantity", "relation", "shape", "state",
        "substance", "time",
    ];

    /// A number below 26.
    pub fn index(self) -> usize {
        const FIRST_NOUN_FILE: u8 = 3;
        usize::from(self.0 - FIRST_NOUN_FILE)
    }

    /// The class's name, such as `person` or `artifact`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }
}

/// The path from the root to a synset, laid out so that two compare in a few vector instructions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lineage {
    path: [u16; MAX_DEPTH],
    /// 0 for a word that WordNet lacks.
    pub depth: u8,
}

impl Lineage {
    pub fn of(synset: Option<Synset>) -> Self {
        let (mut path, mut depth) = ([u16::MAX; MAX_DEPTH], 0);
        for ancestor in synset.into_iter().flat_map(Synset::ancestors) {
            path[depth] = (ancestor.0 % MAX_LEVEL) as u16;
            depth += 1;
        }
        path[..depth].reverse();
        Self { path, depth: depth as u8 }
    }

    /// Whether this synset is a proper ancestor of the other.
    #[inline]
    pub fn is_above(&self, other: &Self) -> bool {
        let last = usize::from(self.depth.saturating_sub(1));
        (self.depth < other.depth) & (self.path[last] == other.path[last])
    }

    /// The number of edges between the two synsets.
    #[inline]
    pub fn distance(&self, other: &Self) -> u16 {
        // A level at which the paths differ costs an edge for each path that reaches it.
        let differing: u16 =
            self.path.iter().zip(&other.path).map(|(a, b)| u16::from(a != b)).sum();
        2 * differing - u16::from(self.depth.abs_diff(other.depth))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(noun: &str) -> Synset {
        noun_senses(noun).next().unwrap()
    }

    #[test]
    fn words_have_their_senses_and_classes() {
        assert_eq!(first("car"), first("automobile"));
        assert_eq!(first("teacher").class().name(), "person");
        assert_eq!(first("person").class().name(), "person");
        assert_eq!(first("china").class().name(), "artifact");
        assert_eq!(name_senses("china").next().unwrap().class().name(), "location");
        assert_eq!(name_senses("u.s.a.").next(), name_senses("united states").next());
        assert_eq!(noun_senses("zzyzx").len(), 0);
    }

    #[test]
    fn first_names_have_genders() {
        assert_eq!(first_name_gender("mary"), Some(Gender::Feminine));
        assert_eq!(first_name_gender("john"), Some(Gender::Masculine));
        assert_eq!(first_name_gender("leslie"), Some(Gender::Either));
        assert_eq!(first_name_gender("table"), None);
    }

    #[test]
    fn lineages_agree_with_walking_the_tree() {
        let some = (0..LEXICON.synsets.len() as u32).step_by(997).map(Synset);
        let synsets: Vec<_> = some.flat_map(|synset| synset.ancestors().step_by(3)).collect();
        for &a in &synsets {
            for &b in &synsets {
                let apart = |a: Synset, b: Synset| {
                    a.ancestors().take_while(|&up| b.ancestors().all(|other| other != up)).count()
                };
                let (left, right) = (Lineage::of(Some(a)), Lineage::of(Some(b)));
                assert_eq!(usize::from(left.distance(&right)), apart(a, b) + apart(b, a));
                assert_eq!(left.is_above(&right), b.ancestors().skip(1).any(|up| up == a));
            }
        }
    }
}
