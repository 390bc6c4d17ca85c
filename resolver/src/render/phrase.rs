//! The words that stand for an entity when a pronoun is replaced.

use std::ops::Range;

use corefgym_corpus::{Document, Word};

/// A phrase of more words than this is used only if the entity has no shorter one.
const LONG: usize = 8;

/// A noun phrase, as words of a document.
pub(super) struct Phrase {
    pub words: Range<u32>,
    is_name: bool,
}

impl Phrase {
    /// An entity's first name, or else its first other noun phrase.
    pub fn choose(document: &Document, mentions: &[Range<u32>]) -> Option<Self> {
        (mentions.iter().filter_map(|words| Self::of(document, words.clone())))
            .min_by_key(|phrase| (phrase.words.len() > LONG, !phrase.is_name, phrase.words.start))
    }

    /// A mention without the clauses, asides and possessive ending after its head.
    fn of(document: &Document, words: Range<u32>) -> Option<Self> {
        let word = |index: u32| &document.words[index as usize];
        let head = document.head_of(words.clone());
        let is_name = word(head).upos == "PROPN";
        // "She is a doctor" must not become "The doctor is a doctor".
        let is_predicate = (words.start.saturating_sub(3)..words.start)
            .any(|index| word(index).deprel == "cop" && word(index).parent == Some(head));
        if !is_name && (word(head).upos != "NOUN" || is_predicate) {
            return None;
        }

        let is_aside = |index: u32| {
            let ancestors = std::iter::successors(Some(index), |&index| word(index).parent);
            ancestors.take_while(|index| (head + 1..words.end).contains(index)).any(|index| {
                let relation = word(index).deprel.split(':').next();
                matches!(relation, Some("acl" | "advcl" | "appos" | "parataxis"))
                    || word(index).form == "("
            })
        };
        let mut end = (head + 1..words.end).find(|&index| is_aside(index)).unwrap_or(words.end);
        let dangles = |word: &Word| word.xpos == "POS" || [",", ":", "."].contains(&&*word.xpos);
        while end > head + 1 && dangles(word(end - 1)) {
            end -= 1;
        }
        Some(Self { words: words.start..end, is_name })
    }

    /// Its first word as it would stand inside a sentence, about an entity that is now known.
    pub fn opening(&self, document: &Document) -> String {
        let first = self.words.start;
        let Word { form, lemma, upos, .. } = &document.words[first as usize];
        let opens_sentence = document.sentences[document.sentence_of(first)].words.start == first
            || document.words[first as usize - 1].upos == "PUNCT";
        let keeps_capital = upos == "PROPN"
            || lemma.starts_with(char::is_uppercase)
            || form.chars().skip(1).any(char::is_uppercase);
        if upos == "DET" && !self.is_name && ["a", "an"].contains(&&*form.to_lowercase()) {
            "the".into()
        } else if opens_sentence && !keeps_capital {
            form.to_lowercase().into()
        } else {
            form.to_string()
        }
    }
}
