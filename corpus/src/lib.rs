//! Coreference corpora: documents, a reader and a writer for each format, and scoring.

mod document;
mod entities;
mod error;
mod formats;
mod mention;
mod reader;

pub use document::{Document, EmptyNode, MultiwordToken, Origin, Sentence, Word};
pub use error::{Error, Problem, Warning};
pub use formats::Format;
pub use mention::{Mention, Node, Shape};
pub use reader::{Corpus, Reader, read, read_all};
