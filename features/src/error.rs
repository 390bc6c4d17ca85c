//! What can go wrong between a document and an instance.

use crate::Span;

/// Why features could not be chosen or computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FeatureError {
    /// A configuration names a feature that is neither built in nor supplied.
    #[error("unknown feature `{name}`; the features are {}", known.join(", "))]
    UnknownFeature {
        /// The name asked for.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// A configuration names `DocNo`, `ID1` or `ID2`.
    #[error("`{0}` only names a pair of mentions, and cannot be a learner's feature")]
    Bookkeeping(String),
    /// A configuration names a feature twice, or a new feature takes a name in use.
    #[error("feature `{0}` is given twice")]
    DuplicateFeature(String),
    /// A configuration names no feature.
    #[error("the configuration names no feature")]
    NoFeatures,
    /// A configuration was written for other definitions of the features.
    #[error("the feature configuration has version {found}, and this build reads {supported}")]
    Version {
        /// The configuration's version.
        found: u32,
        /// This build's version.
        supported: u32,
    },
    /// The chosen columns make no valid schema.
    #[error(transparent)]
    Schema(corefgym_env::Error),
    /// A sentence has no tags or no dependency tree.
    #[error(
        "{document}: sentence {} lacks UPOS tags or a dependency tree, which the features need; \
         parse the document first",
        sentence + 1
    )]
    NoSyntax {
        /// The document's place and name.
        document: String,
        /// The sentence, from 0.
        sentence: u32,
    },
    /// The sentences do not cover the words in order, or a parent is in another sentence.
    #[error("{document}: word {word} is outside its sentence, or its parent is")]
    MalformedDocument {
        /// The document's place and name.
        document: String,
        /// The word, from 0.
        word: u32,
    },
    /// A mention runs past the document, or does not contain its head.
    #[error(
        "{document}: the mention at words {}..{} runs past the text or lacks its head, word {}",
        span.start, span.end, span.head
    )]
    BadSpan {
        /// The document's place and name.
        document: String,
        /// The mention.
        span: Span,
    },
    /// A mention starts before the one that precedes it in the list.
    #[error("{document}: the mention at words {}..{} is out of order", span.start, span.end)]
    UnorderedSpan {
        /// The document's place and name.
        document: String,
        /// The mention.
        span: Span,
    },
    /// The matrices of all pairs would pass the memory limit.
    #[error(
        "{document}: all pairs of {mentions} mentions need {bytes} bytes; the limit is {limit}"
    )]
    TooLarge {
        /// The document's place and name.
        document: String,
        /// How many mentions it has.
        mentions: usize,
        /// The size of the matrices.
        bytes: u64,
        /// The limit, in bytes.
        limit: u64,
    },
    /// The system refused the memory for the matrices of all pairs.
    #[error("{document}: out of memory for the {bytes} bytes of all pairs; try fewer threads")]
    OutOfMemory {
        /// The document's place and name.
        document: String,
        /// The size of the matrices.
        bytes: u64,
    },
    /// The environment refused the instance, for its size or for a feature's value.
    #[error("{document}: {cause}")]
    Instance {
        /// The document's place and name.
        document: String,
        /// The environment's reason.
        cause: corefgym_env::Error,
    },
}

/// How an error names a document: `file:line: name`, or the name alone.
pub(crate) fn locate(document: &corefgym_corpus::Document) -> String {
    match &document.origin {
        Some(origin) => format!("{origin}: {}", document.name()),
        None => document.name().into_owned(),
    }
}
