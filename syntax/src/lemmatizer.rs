//! Lemmas, by the edit that training saw most often for the word, or else for its longest ending.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use corefgym_corpus::Word;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::atom::{Atom, flag};
use crate::lexeme::fold;

const LONGEST_ENDING: usize = 6;

/// Turns a word into its lemma. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Edit {
    lowercase: bool,
    remove: String,
    append: String,
}

impl Edit {
    fn between(form: &str, lemma: &str) -> Self {
        let lowercase = !lemma.contains(char::is_uppercase);
        let form = recase(form, lowercase);
        let shared = form.chars().zip(lemma.chars()).take_while(|(a, b)| a == b);
        let stem: usize = shared.map(|(c, _)| c.len_utf8()).sum();
        Self { lowercase, remove: form[stem..].into(), append: lemma[stem..].into() }
    }

    fn apply(&self, form: &str) -> Option<String> {
        let mut lemma = recase(form, self.lowercase);
        lemma.truncate(lemma.strip_suffix(&self.remove)?.len());
        lemma.push_str(&self.append);
        (!lemma.is_empty()).then_some(lemma)
    }
}

fn recase(form: &str, lowercase: bool) -> String {
    if lowercase { form.chars().map(fold).collect() } else { form.into() }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lemmatizer {
    edits: Vec<Edit>,
    /// The edit for a context, wherever the more general contexts would give another.
    #[serde(serialize_with = "in_order")]
    rules: HashMap<u32, usize>,
}

/// Equal models must be stored as equal bytes.
fn in_order<S: Serializer>(rules: &HashMap<u32, usize>, serializer: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(rules).serialize(serializer)
}

impl Lemmatizer {
    pub fn lemma(&self, word: &Word) -> String {
        self.by_contexts(&word.form, &contexts(word))
    }

    fn by_contexts(&self, form: &str, contexts: &[u32]) -> String {
        let edits = contexts.iter().rev().filter_map(|key| self.edits.get(*self.rules.get(key)?));
        edits.filter_map(|edit| edit.apply(form)).next().unwrap_or_else(|| form.into())
    }

    pub fn train<'a>(words: impl Iterator<Item = &'a Word>) -> Self {
        let mut counts = BTreeMap::<_, (usize, &Word)>::new();
        for word in words.filter(|word| !word.lemma.is_empty()) {
            counts
                .entry((&word.form, &word.xpos, &word.upos, &word.lemma))
                .or_insert((0, word))
                .0 += 1;
        }
        let types = counts.into_values();
        let types: Vec<_> = types.map(|(count, word)| (count, word, contexts(word))).collect();
        let edits: Vec<_> =
            types.iter().map(|(_, word, _)| Edit::between(&word.form, &word.lemma)).collect();
        let distinct = Vec::from_iter(BTreeSet::from_iter(edits.iter().cloned()));
        let mut lemmatizer = Self { edits: distinct, rules: HashMap::new() };

        for order in 0..CONTEXTS {
            // For each context and edit: its votes, and how many of them the rules so far get wrong.
            let mut votes = BTreeMap::<u32, BTreeMap<usize, (usize, usize)>>::new();
            for ((count, word, contexts), edit) in types.iter().zip(&edits) {
                // Unknown words resemble rare ones, so endings count each word once. An edit that
                // removes more than the ending says nothing of other words that have it.
                let whole = order > LONGEST_ENDING;
                if whole || edit.remove.chars().count() <= order {
                    let number = lemmatizer.edits.partition_point(|other| other < edit);
                    let tally =
                        votes.entry(contexts[order]).or_default().entry(number).or_default();
                    let wrong =
                        lemmatizer.by_contexts(&word.form, &contexts[..order]) != word.lemma;
                    tally.0 += if whole { *count } else { 1 };
                    tally.1 += usize::from(wrong) * if whole { 2 } else { 1 };
                }
            }
            for (context, tallies) in votes {
                let winner = tallies.into_iter().min_by_key(|&(_, (votes, _))| Reverse(votes));
                if let Some((edit, (_, 2..))) = winner {
                    lemmatizer.rules.insert(context, edit);
                }
            }
        }
        lemmatizer
    }
}

const CONTEXTS: usize = LONGEST_ENDING + 3;

/// From general to particular: the tags with ever longer endings, with the word in lowercase, and
/// with the word as written.
fn contexts(word: &Word) -> [u32; CONTEXTS] {
    let capital = flag(word.form.starts_with(char::is_uppercase) && word.upos == "ADJ");
    let mut context = Atom::of(&word.xpos) & Atom::of(&word.upos) & capital;
    let mut letters = word.form.chars().rev().map(|c| Atom::number(fold(c) as usize));
    std::array::from_fn(|order| {
        context = match order {
            0 => context,
            1..=LONGEST_ENDING => context & letters.next().unwrap_or_default(),
            _ if order < CONTEXTS - 1 => {
                letters.by_ref().fold(context & Atom::NULL, |all, c| all & c)
            }
            _ => context & Atom::of(&word.form),
        };
        (context.0 >> 32) as u32
    })
}
