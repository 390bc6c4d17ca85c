//! The tags and relations of a treebank, and what the feature templates need to know of each.

use serde::{Deserialize, Serialize};

use crate::atom::Atom;
use crate::learner::Outcome;

/// The most XPOS and UPOS values together, which is the most classes of a perceptron.
pub const MAX_TAG_VALUES: usize = corefgym_learn::perceptron::MAX_CLASSES;
/// The most relations: each is two classes of the parser, which has three more.
pub const MAX_RELATIONS: usize = 126;

/// An XPOS and a UPOS that occur together.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct Tag {
    pub xpos: String,
    pub upos: String,
    /// ρ: XPOS, or UPOS in a treebank without it.
    pub fine: Atom,
    /// ϱ: the first two letters of ρ, or all of a possessive tag.
    pub coarse: Atom,
    pub universal: Atom,
    pub kind: Kind,
}

/// The classes of words that templates single out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Verb,
    Nominal,
    Preposition,
    Conjunction,
    WhWord,
    Other,
}

impl From<[String; 2]> for Tag {
    fn from([xpos, upos]: [String; 2]) -> Self {
        let fine = if matches!(&*xpos, "" | "_") { &upos } else { &xpos };
        let whole = fine.ends_with('$') || *fine == upos;
        let coarse: String = fine.chars().take(if whole { usize::MAX } else { 2 }).collect();
        let kind = match (&*xpos, &*upos) {
            ("WP" | "WP$" | "WDT" | "WRB", _) => Kind::WhWord,
            ("RP", _) => Kind::Other,
            ("IN", _) | (_, "ADP" | "SCONJ") => Kind::Preposition,
            (_, "CCONJ") => Kind::Conjunction,
            (_, "VERB" | "AUX") => Kind::Verb,
            (_, "NOUN" | "PROPN" | "ADJ") => Kind::Nominal,
            _ => Kind::Other,
        };
        let (fine, coarse, universal) = (Atom::of(fine), Atom::of(&coarse), Atom::of(&upos));
        Self { xpos, upos, fine, coarse, universal, kind }
    }
}

impl From<Tag> for [String; 2] {
    fn from(tag: Tag) -> Self {
        [tag.xpos, tag.upos]
    }
}

/// A dependency relation, with its subtype.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Relation {
    pub name: String,
    pub atom: Atom,
    pub role: Role,
}

/// The classes of relations that templates single out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Marker,
    Conjunction,
    Determiner,
    Possessor,
    Subject,
    Argument,
    Adverb,
    Auxiliary,
    Punctuation,
    Other,
}

impl From<String> for Relation {
    fn from(name: String) -> Self {
        let role = match universal(&name) {
            _ if name == "nmod:poss" => Role::Possessor,
            "case" | "mark" => Role::Marker,
            "cc" => Role::Conjunction,
            "det" => Role::Determiner,
            "nsubj" => Role::Subject,
            "obj" | "iobj" | "obl" | "nmod" => Role::Argument,
            "advmod" => Role::Adverb,
            "aux" | "cop" => Role::Auxiliary,
            "punct" => Role::Punctuation,
            _ => Role::Other,
        };
        Self { atom: Atom::of(&name), name, role }
    }
}

impl From<Relation> for String {
    fn from(relation: Relation) -> Self {
        relation.name
    }
}

/// A relation without its subtype.
pub fn universal(relation: &str) -> &str {
    relation.split_once(':').map_or(relation, |(base, _)| base)
}

/// Numbers the distinct first and second parts of some outcomes, and counts the classes so made.
pub fn outcomes<'a>(parts: impl Iterator<Item = [&'a str; 2]>) -> (Vec<Outcome>, usize) {
    let mut classes = hashbrown::HashMap::new();
    let mut class = |side: usize, value: &'a str| {
        let next = classes.len() as u8;
        *classes.entry((side, value)).or_insert(next)
    };
    let outcomes = parts.map(|[first, second]| [class(0, first), class(1, second)]).collect();
    (outcomes, classes.len())
}
