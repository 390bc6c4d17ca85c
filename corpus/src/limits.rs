//! How large an input may be.

use std::fmt;

use crate::Problem;

/// A bound on the size of an input. It displays as its number and what that counts.
///
/// The bounds keep the time for one file about linear, and its memory under 2 GB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in a file.
    FileBytes,
    /// Bytes in a plain text.
    TextBytes,
    /// Bytes in a line of a corpus.
    LineBytes,
    /// Bytes in the name of a document or speaker, which some formats repeat for every word.
    NameBytes,
    /// Documents in a file.
    Documents,
    /// Words in a file, counting empty nodes, multiword tokens and word pieces.
    FileWords,
    /// Words in a document or plain text, counted in the same way.
    DocumentWords,
    /// Mentions in a file, counting malformed ones.
    Mentions,
    /// Mentions over one word, which scoring may have to compare in pairs.
    Depth,
    /// Pieces of a discontinuous mention.
    Pieces,
    /// Empty nodes in a sentence, which scoring compares in pairs.
    EmptyNodes,
}

impl Limit {
    /// The greatest size allowed.
    pub const fn most(self) -> usize {
        self.definition().0
    }

    const fn definition(self) -> (usize, &'static str) {
        match self {
            Self::FileBytes => (500_000_000, "bytes in a file"),
            Self::TextBytes => (50_000_000, "bytes in a text"),
            Self::LineBytes => (50_000_000, "bytes in a line"),
            Self::NameBytes => (1_000, "bytes in the name of a document or speaker"),
            Self::Documents => (500_000, "documents in a file"),
            Self::FileWords => (3_000_000, "words in a file"),
            Self::DocumentWords => (2_000_000, "words in a document"),
            Self::Mentions => (1_000_000, "mentions in a file"),
            Self::Depth => (1_000, "mentions over one word"),
            Self::Pieces => (100, "pieces in a mention"),
            Self::EmptyNodes => (1_000, "empty nodes in a sentence"),
        }
    }

    pub(crate) fn check(self, size: usize) -> Result<(), Problem> {
        if size <= self.most() { Ok(()) } else { Err(Problem::Limit(self)) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most, what) = self.definition();
        write!(f, "{most} {what}")
    }
}
