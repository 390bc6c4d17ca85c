//! Scoring a response against a key: pair the documents, pair their mentions, and count.

mod alignment;
mod counting;
mod extent;
mod pairing;
mod side;

use std::fmt;
use std::str::FromStr;

use corefgym_metrics::Scores;
pub use corefgym_metrics::Singletons;
use rayon::prelude::*;
use serde::Serialize;

pub use self::pairing::Mismatch;
use self::side::Side;
use crate::Document;

/// Defines an option's values with the names that the command line and JSON use.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant),+
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $text),+ })
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of: {}", [$($text),+].join(", "))),
                }
            }
        }
    };
}

choice! {
    /// When a response mention counts as a key mention.
    Matching {
        /// It has the same words.
        Exact = "exact",
        /// It lies inside the key mention and holds its head.
        Partial = "partial",
        /// It has the same head.
        Head = "head",
    }
}

choice! {
    /// A reference scorer whose quirks to follow.
    Like {
        /// scorer.pl 8.01, of the CoNLL-2012 shared task.
        Conll2012 = "conll2012",
        /// corefud-scorer, of the CRAC shared tasks.
        Corefud = "corefud",
    }
}

/// How to score. The default is exact matching without singletons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Scoring {
    /// How mentions match.
    #[serde(rename = "match")]
    pub matching: Matching,
    /// Whether singletons count.
    pub singletons: Singletons,
    /// Whose quirks to follow, if anyone's.
    pub like: Option<Like>,
}

/// The result of scoring.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The settings.
    pub scoring: Scoring,
    /// The corpus score, for which counts are summed over documents and then divided.
    pub total: Scores,
    /// Each document's scores, in the key's order.
    pub documents: Vec<Scores>,
    /// Each document's name, in the same order.
    pub names: Vec<String>,
    /// What was amiss but could be scored, for the caller to show.
    pub warnings: Vec<Mismatch>,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { matching: Matching::Exact, singletons: Singletons::Drop, like: None }
    }
}

impl Scoring {
    /// A reference scorer's defaults and quirks.
    pub fn like(scorer: Like) -> Self {
        let (matching, singletons) = match scorer {
            Like::Conll2012 => (Matching::Exact, Singletons::Keep),
            Like::Corefud => (Matching::Head, Singletons::Drop),
        };
        Self { matching, singletons, like: Some(scorer) }
    }
}

impl fmt::Display for Scoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "match: {}, singletons: {}", self.matching, self.singletons)?;
        self.like.map_or(Ok(()), |like| write!(f, ", like: {like}"))
    }
}

impl Mismatch {
    /// The warning that explains these scores, if they come from a key without links.
    pub fn of_key_without_links(scores: &Scores) -> Option<Self> {
        (scores.muc.recall.denominator == 0.0).then_some(Self::NoLinks)
    }
}

/// Scores a response against a key. Documents pair by name, in any order.
pub fn score(
    key: &[Document],
    response: &[Document],
    scoring: Scoring,
) -> Result<Report, Mismatch> {
    if !key.iter().any(Document::has_coreference) {
        return Err(Mismatch::UnannotatedKey);
    }
    let mut warnings = Vec::new();
    let partners = pairing::pair(key, response, scoring.like, &mut warnings)?;
    if response.iter().all(|document| document.mentions.is_empty()) {
        warnings.push(Mismatch::EmptyResponse);
    }
    let has_heads =
        |it: &Document| it.has_syntax() || it.mentions.iter().any(|it| !it.head_inferred);
    if scoring.matching != Matching::Exact && !key.iter().chain(response).any(has_heads) {
        warnings.push(Mismatch::NoHeads);
    }
    let missing = Document::default();
    let documents: Vec<Scores> = (key.par_iter().zip(partners))
        .map(|(key, response)| score_document(key, response.unwrap_or(&missing), scoring))
        .collect();
    let names = key.iter().map(|document| document.name().into()).collect();
    let total: Scores = documents.iter().copied().sum();
    warnings.extend(Mismatch::of_key_without_links(&total));
    Ok(Report { scoring, total, documents, names, warnings })
}

fn score_document(key: &Document, response: &Document, scoring: Scoring) -> Scores {
    let (key, response) = (Side::new(key, response, scoring), Side::new(response, key, scoring));
    let pairs = alignment::align(&key.mentions, &response.mentions, scoring.matching);
    counting::count(key, response, &pairs, scoring.like)
}
