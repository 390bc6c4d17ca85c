//! Coreference corpora: documents, a reader and a writer for each format, and scoring.

pub mod data;
mod document;
mod entities;
mod error;
mod formats;
mod links;
mod mention;
mod reader;
mod scoring;
mod writer;

pub use document::{Document, EmptyNode, MultiwordToken, Origin, Sentence, Word};
pub use error::{Error, Problem, Warning};
pub use formats::Format;
pub use links::{Link, LinkKind};
pub use mention::{Mention, Node, Shape};
pub use reader::{Corpus, Reader, read, read_all};
pub use scoring::{Like, Matching, Mismatch, Report, Scoring, Singletons, score};
pub use writer::{Losses, write};
