//! What can be wrong with a corpus.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Limit, printable};

/// Why a corpus cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read a file or folder.
    #[error("cannot read {}: {cause}", shown(path))]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// A compressed file cannot be unpacked.
    #[error("{}: the gzip data is damaged or cut off: {cause}", shown(path))]
    Gzip {
        /// The file.
        path: PathBuf,
        /// The decoder's error.
        cause: io::Error,
    },
    /// A file breaks the rules of its format, or passes a [`Limit`] at some line.
    #[error("{}:{line}: {}", shown(path), printable(problem, &[]))]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        problem: Problem,
    },
    /// A file has too many bytes to be read at all.
    #[error("{}: {}", shown(path), Problem::Limit(*limit))]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The limit that it passes.
        limit: Limit,
    },
    /// A file or folder holds no document.
    #[error("{} holds no documents", shown(.0))]
    NoDocuments(PathBuf),
}

const CHOOSING: &str = "--clusters KEY (--key-clusters for the key of `score`), or in Python with \
    read(path, clusters=KEY)";

/// What is wrong with a line of a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Problem {
    #[error("the text is not valid {0}; save the file as UTF-8")]
    Encoding(&'static str),
    #[error("there is a NUL character; is the file binary, or UTF-16 without a byte-order mark?")]
    Nul,
    #[error("over the limit of {0}")]
    Limit(Limit),
    #[error("lines end in a lone carriage return; save the file with LF or CRLF")]
    LineEnds,
    #[error("this is not CoNLL-U, CoNLL-2012, jsonlines or MUC SGML")]
    UnknownFormat,
    #[error("document {name} was already read at {first}")]
    DuplicateDocument { name: String, first: String },
    #[error("expected 10 tab-separated columns, found {0}")]
    ConlluColumns(usize),
    #[error("expected at least {expected} columns, found {found}")]
    TooFewColumns { expected: usize, found: usize },
    #[error("expected {expected}, found {found:?}")]
    Unexpected { expected: &'static str, found: String },
    #[error("ID {found:?} is out of sequence after word {after}")]
    WordId { found: String, after: u32 },
    #[error("HEAD {0:?} is not another word of this sentence")]
    Parent(String),
    #[error("this word is its own ancestor")]
    Cycle,
    #[error("the sentence that starts here has no words")]
    EmptySentence,
    #[error("the document that starts here is never ended; is the file cut off?")]
    UnendedDocument,
    #[error("malformed bracket in {0:?}")]
    Bracket(String),
    #[error("mention of entity {0} opened here is never closed")]
    Unclosed(String),
    #[error("mention of entity {0} closed here was never opened")]
    Unopened(String),
    #[error("discontinuous mention of entity {0} lacks a piece")]
    MissingPiece(String),
    #[error("head {0:?} is not a position in its mention")]
    MentionHead(String),
    #[error("mention of entity {0} opened here crosses a sentence boundary")]
    CrossesSentence(String),
    #[error("one span is in entities {0} and {1}")]
    SharedSpan(String, String),
    #[error("mention [{start}, {end}] is not a span of the document's {length} tokens")]
    Span { start: u32, end: u32, length: usize },
    #[error("mention {0} has no words")]
    EmptyMention(String),
    #[error("{0}")]
    Json(String),
    #[error(
        "cannot tell which clusters are meant, as the document has {0:?}: choose with {CHOOSING}"
    )]
    AmbiguousClusters(Vec<String>),
    #[error(
        "the document has no {wanted:?}, or it is null; it has {found:?}: give it one, which may be \
         [], or choose with {CHOOSING}"
    )]
    MissingClusters { wanted: String, found: Vec<String> },
    #[error("REF={reference:?} matches no ID in document {document}")]
    DanglingReference { reference: String, document: String },
    #[error("ID={0:?} is used twice")]
    DuplicateId(String),
    #[error("MIN={0:?} is not in its mention, and is ignored")]
    MinimalSpan(String),
    #[error("mention {0} is outside the text, and is left out")]
    OutsideText(String),
    #[error("skipped, as its extension is not that of a corpus file")]
    SkippedFile,
}

/// A flaw that did not stop a file from being read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, unless the whole file is meant.
    pub line: Option<usize>,
    /// What is wrong there.
    pub problem: Problem,
    /// Whether a lenient reader dropped a mention or link for it.
    pub dropped: bool,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let outcome = if self.dropped { " (dropped)" } else { "" };
        write!(f, "{}{line}: {}{outcome}", shown(&self.path), printable(&self.problem, &[]))
    }
}

impl Problem {
    pub(crate) fn unexpected(expected: &'static str, found: &str) -> Self {
        Self::Unexpected { expected, found: excerpt(found) }
    }

    pub(crate) fn bracket(cell: &str) -> Self {
        Self::Bracket(excerpt(cell))
    }
}

fn shown(path: &Path) -> String {
    printable(path.display(), &[])
}

fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}
