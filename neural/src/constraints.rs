//! Mentions that cannot be one entity, whatever the agent's values say.
//!
//! They are *I* and *you* in one utterance, *he* and *she* in one sentence, the two in *Peter saw
//! him*, and people whose names share no word. An utterance is a quotation, or what one voice says
//! within a sentence.

use std::hash::Hash;

use corefgym_env::Action;
use corefgym_features::{Pronoun, Properties, SemanticType};
use hashbrown::{HashMap, HashSet};

use crate::sparse::{Words, hash};

/// One side of a constraint. The other has the opposite `is_second`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Side {
    scope: Scope,
    is_second: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    /// By its first *I* or *you*.
    Utterance(u32),
    Sentence(u32),
    /// By its verb.
    Clause(u32),
}

/// The pairs of clusters that must stay apart.
#[derive(Debug, Default)]
pub struct Constraints {
    /// The sides that each cluster is on.
    sides: ByCluster<Side>,
    /// The words of the personal names in each cluster.
    names: ByCluster<u32>,
}

/// A set for each cluster whose set is not empty.
#[derive(Debug)]
struct ByCluster<T>(HashMap<u32, HashSet<T>>);

impl Constraints {
    pub(crate) fn new(words: &Words, mentions: &[Properties]) -> Self {
        let (mut constraints, mut speech) = (Self::default(), None::<(&Properties, u32)>);
        for mention in mentions {
            let scope = match mention.pronoun {
                Some(Pronoun::I | Pronoun::You) => {
                    let ongoing = speech.filter(|&(last, _)| continues(words, last, mention));
                    let first = ongoing.map_or(mention.index, |(_, first)| first);
                    speech = Some((mention, first));
                    Some(Scope::Utterance(first))
                }
                Some(Pronoun::He | Pronoun::She) if !is_either(words, mention.span.head) => {
                    Some(Scope::Sentence(mention.sentence))
                }
                _ => None,
            };
            let is_second = matches!(mention.pronoun, Some(Pronoun::You | Pronoun::She));
            let sides =
                [scope.map(|scope| Side { scope, is_second }), side_in_clause(words, mention)];
            constraints.sides.add(mention.index, sides.into_iter().flatten());
            if names_a_person(mention) {
                constraints.names.add(mention.index, mention.name_words.as_slice().iter().copied());
            }
        }
        constraints
    }

    /// Whether an action would break a constraint.
    pub fn forbids(&self, action: Action) -> bool {
        let Action::Merge(a, b) = action else { return false };
        let are_opposed = |[fewer, more]: [&HashSet<Side>; 2]| {
            fewer.iter().any(|&side| more.contains(&Side { is_second: !side.is_second, ..side }))
        };
        self.sides.of_both([a, b]).is_some_and(are_opposed)
            || self.names.of_both([a, b]).is_some_and(|[fewer, more]| fewer.is_disjoint(more))
    }

    /// Follows the merge of two clusters into the one called `merged`.
    pub fn merge(&mut self, clusters: [u32; 2], merged: u32) {
        self.sides.merge(clusters, merged);
        self.names.merge(clusters, merged);
    }
}

impl<T> Default for ByCluster<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Eq + Hash> ByCluster<T> {
    fn add(&mut self, cluster: u32, items: impl Iterator<Item = T>) {
        for item in items {
            self.0.entry(cluster).or_default().insert(item);
        }
    }

    /// The smaller set and the larger, unless either is empty.
    fn of_both(&self, [a, b]: [u32; 2]) -> Option<[&HashSet<T>; 2]> {
        let (a, b) = (self.0.get(&a)?, self.0.get(&b)?);
        Some(if a.len() < b.len() { [a, b] } else { [b, a] })
    }

    fn merge(&mut self, clusters: [u32; 2], merged: u32) {
        let mut sets = clusters.map(|cluster| self.0.remove(&cluster).unwrap_or_default());
        sets.sort_by_key(HashSet::len);
        let [fewer, mut more] = sets;
        more.extend(fewer);
        if !more.is_empty() {
            self.0.insert(merged, more);
        }
    }
}

/// An apposition or a predicate does not count, since that is how a text gives a second name.
fn names_a_person(mention: &Properties) -> bool {
    mention.semantic_type == SemanticType::Person
        && !mention.conjunction
        && mention.apposed_to.or(mention.predicate_of).is_none()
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
