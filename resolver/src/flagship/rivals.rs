//! Mentions that cannot be one entity, whatever the agent's values say.
//!
//! They are *I* and *you* in one utterance, *he* and *she* in one sentence, and the two in *Peter
//! saw him*. An utterance is a quotation, or what one voice says within a sentence.

use corefgym_env::Action;
use corefgym_features::{Pronoun, Properties};
use hashbrown::{HashMap, HashSet};

use crate::cues::{Words, hash};

/// One side of a rivalry. The other has the opposite `is_second`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Side {
    scope: Scope,
    is_second: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    /// By its first *I* or *you*.
    Utterance(u32),
    Sentence(u32),
    /// By its verb.
    Clause(u32),
}

/// The sides that each cluster is on.
#[derive(Default)]
pub(crate) struct Rivals(HashMap<u32, HashSet<Side>>);

impl Rivals {
    pub(super) fn new(words: &Words, mentions: &[Properties]) -> Self {
        let (mut sides, mut speech) =
            (HashMap::<u32, HashSet<Side>>::new(), None::<(&Properties, u32)>);
        for mention in mentions {
            let scope = match mention.pronoun {
                Some(Pronoun::I | Pronoun::You) => {
                    let ongoing = speech.filter(|&(last, _)| continues(words, last, mention));
                    let first = ongoing.map_or(mention.index, |(_, first)| first);
                    speech = Some((mention, first));
                    Scope::Utterance(first)
                }
                Some(Pronoun::He | Pronoun::She) if !is_either(words, mention.span.head) => {
                    Scope::Sentence(mention.sentence)
                }
                _ => continue,
            };
            let is_second = matches!(mention.pronoun, Some(Pronoun::You | Pronoun::She));
            sides.insert(mention.index, HashSet::from([Side { scope, is_second }]));
        }
        for mention in mentions {
            if let Some(side) = side_in_clause(words, mention) {
                sides.entry(mention.index).or_default().insert(side);
            }
        }
        Self(sides)
    }

    /// Whether an action would put two rivals in one cluster.
    pub fn would_meet(&self, action: Action) -> bool {
        let Action::Merge(a, b) = action else { return false };
        self.0.get(&a).zip(self.0.get(&b)).is_some_and(|(a, b)| {
            let (fewer, more) = if a.len() < b.len() { (a, b) } else { (b, a) };
            fewer.iter().any(|&side| more.contains(&Side { is_second: !side.is_second, ..side }))
        })
    }

    /// Follows the merge of two clusters into the one called `merged`.
    pub fn merge(&mut self, clusters: [u32; 2], merged: u32) {
        let mut sides = clusters.map(|cluster| self.0.remove(&cluster).unwrap_or_default());
        sides.sort_by_key(HashSet::len);
        let [fewer, mut more] = sides;
        more.extend(fewer);
        if !more.is_empty() {
            self.0.insert(merged, more);
        }
    }
}

/// The side of a verb's subject, or of its object if that is *him*, *her*, *it* or *them*.
fn side_in_clause(words: &Words, mention: &Properties) -> Option<Side> {
    let head = &words[mention.span.head];
    let is_second = [hash("obj"), hash("iobj")].contains(&head.relation)
        && !mention.reflexive
        && matches!(
            mention.pronoun,
            Some(Pronoun::He | Pronoun::She | Pronoun::It | Pronoun::They)
        );
    let is_subject = head.relation == hash("nsubj");
    (is_second || is_subject).then_some(Side { scope: Scope::Clause(head.parent?), is_second })
}

/// Whether a mention is in the same utterance as an earlier one.
fn continues(words: &Words, earlier: &Properties, later: &Properties) -> bool {
    let is_mark = |word: u32| [hash("``"), hash("''")].contains(&words[word].xpos);
    let is_unbroken = || !(earlier.span.head..later.span.head).any(is_mark);
    earlier.voice == later.voice
        && (earlier.sentence == later.sentence
            || later.quoted && earlier.paragraph == later.paragraph && is_unbroken())
}

/// Whether a pronoun is part of *he or she*, *his/her* and the like, which are one person.
fn is_either(words: &Words, pronoun: u32) -> bool {
    [-1, 1]
        .into_iter()
        .any(|step| [hash("or"), hash("/")].contains(&words.beside(pronoun, step).form))
}
