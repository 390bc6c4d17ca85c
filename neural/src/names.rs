//! Proper names, split into a title and the remaining words.

use corefgym_corpus::{Document, Word};
use corefgym_features::lexicon::{first_name_gender, is_title, noun_gender, noun_senses};
use corefgym_features::{Gender, Number, Properties};
use hashbrown::HashMap;

/// A name is read no further than this many words from its head.
const REACH: u32 = 4;

/// A name in lower case and without punctuation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    /// Such as `mrs` or `colonel`, or empty.
    pub title: String,
    /// At least one.
    pub words: Vec<String>,
}

/// How two names compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Same,
    /// *Ada* and *Ada Lee*, or *Ms. Lee* and *Ada Lee*.
    Part,
    /// *Mr. Lee* and *Mrs. Lee*.
    OtherGender,
    /// *Ada Lee* and *Eva Lee*.
    OtherFirstName,
    /// They share some other word.
    Overlap,
    Disjoint,
}

impl Name {
    fn of(document: &Document, mention: &Properties) -> Option<Self> {
        let (span, word) = (mention.span, |at: u32| &document.words[at as usize]);
        let is_capitalised_noun =
            |it: &Word| it.upos == "NOUN" && it.form.starts_with(char::is_uppercase);
        let is_in_name = |&at: &u32| {
            let it = word(at);
            it.upos == "PROPN"
                || it.deprel == "flat" && it.xpos != "POS"
                || is_capitalised_noun(it) && at != span.head
        };
        // The tagger takes some names for nouns or adjectives, above all at the start of a sentence.
        let is_lone_first_name = || {
            span.end - span.start == 1
                && word(span.head).form.starts_with(char::is_uppercase)
                && first_name_gender(&word(span.head).form.to_lowercase()).is_some()
        };
        let is_name =
            word(span.head).upos == "PROPN" || !mention.is_pronoun() && is_lone_first_name();
        if !is_name || mention.conjunction || mention.number == Number::Plural {
            return None;
        }
        let before = (span.start.max(span.head.saturating_sub(REACH))..span.head).rev();
        let start = before.take_while(is_in_name).last().unwrap_or(span.head);
        let after = span.head + 1..span.end.min(span.head + REACH + 1);
        let end = after.take_while(is_in_name).last().unwrap_or(span.head);
        let mut words: Vec<String> = (start..=end)
            .map(|at| normalised(&word(at).form))
            .filter(|it| !it.is_empty())
            .collect();

        let last_title =
            words[..words.len().checked_sub(1)?].iter().rposition(|it| may_be_title(it));
        let title = last_title.and_then(|at| words.drain(..=at).next_back()).unwrap_or_default();
        // *The King* and *Mother* describe someone, and do not name them.
        let is_description =
            title.is_empty() && words.len() == 1 && (mention.definite || may_be_title(&words[0]));
        (!is_description).then_some(Self { title, words })
    }

    pub fn first(&self) -> &str {
        &self.words[0]
    }

    pub fn last(&self) -> &str {
        &self.words[self.words.len() - 1]
    }

    /// The gender that its title states.
    pub fn gender(&self) -> Option<Gender> {
        noun_gender(&self.title)
    }

    pub fn compare(&self, other: &Self) -> Likeness {
        let is_within = |a: &Self, b: &Self| a.words.iter().all(|word| b.words.contains(word));
        if self == other {
            Likeness::Same
        } else if !self.words.iter().any(|word| other.words.contains(word)) {
            Likeness::Disjoint
        } else if self.gender().zip(other.gender()).is_some_and(|(a, b)| a != b) {
            Likeness::OtherGender
        } else if is_within(self, other) || is_within(other, self) {
            Likeness::Part
        } else if self.last() == other.last()
            && self.words.len() == other.words.len()
            && !self.first().starts_with(other.first())
            && !other.first().starts_with(self.first())
        {
            Likeness::OtherFirstName
        } else {
            Likeness::Overlap
        }
    }
}

/// The letters and digits of a text, in lower case.
pub(crate) fn normalised(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A listed title, or a noun for a kind of person that is not also a first name.
fn may_be_title(word: &str) -> bool {
    is_title(word)
        || matches!(word, "rev" | "prof" | "capt" | "col" | "lt" | "sgt" | "sen" | "gov" | "mx")
        || first_name_gender(word).is_none()
            && (noun_gender(word).is_some() || is_person_noun(word))
}

/// Whether a noun's commonest sense is a kind of person.
pub(crate) fn is_person_noun(word: &str) -> bool {
    noun_senses(word).next().is_some_and(|it| it.class().name() == "person")
}

/// The distinct names of a document.
#[derive(Debug, Default)]
pub(crate) struct NameTable {
    pub names: Vec<Name>,
    /// By mention: the index of its name.
    pub ids: Vec<Option<u32>>,
}

impl NameTable {
    pub fn new(document: &Document, mentions: &[Properties]) -> Self {
        let (mut names, mut known) = (Vec::new(), HashMap::new());
        let mut id = |name: Name| {
            *known.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        };
        let ids = mentions.iter().map(|it| Name::of(document, it).map(&mut id)).collect();
        Self { names, ids }
    }

    pub fn of(&self, mention: usize) -> Option<&Name> {
        Some(&self.names[self.ids[mention]? as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_compare_by_title_first_name_and_surname() {
        let name = |title: &str, words: &str| Name {
            title: title.into(),
            words: words.split(' ').map(Into::into).collect(),
        };
        let ada = name("", "ada lee");
        assert_eq!(ada.compare(&name("ms", "lee")), Likeness::Part);
        assert_eq!(ada.compare(&name("", "eva lee")), Likeness::OtherFirstName);
        assert_eq!(ada.compare(&name("", "a lee")), Likeness::Overlap);
        assert_eq!(ada.compare(&name("", "eva")), Likeness::Disjoint);
        assert_eq!(name("mr", "lee").compare(&name("mrs", "lee")), Likeness::OtherGender);
    }
}
