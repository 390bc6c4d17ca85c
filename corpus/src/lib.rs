//! Coreference corpora: documents, a reader and a writer for each format, and scoring.
//!
//! [`read`] gives [`Document`]s from any format, [`write()`] puts them in another, and [`score`]
//! compares two sets of them. [`Document::gold`] and [`Document::regrouped`] lead to a
//! [`Clustering`](corefgym_metrics::Clustering) of the mentions and back.
//!
//! ```
//! use corefgym_corpus::{Reader, Scoring, score};
//! use corefgym_metrics::Clustering;
//!
//! let line = r#"{"sentences": [["Ann", "fed", "her", "cat"]], "clusters": [[[0, 0], [2, 2]]]}"#;
//! let key = Reader::default().parse(line, "example.jsonl")?.documents;
//! let (mentions, _gold) = key[0].gold();
//! let response = key[0].regrouped(&mentions, &Clustering::from_labels(["Ann", "Ann"]));
//! assert_eq!(score(&key, &[response], Scoring::default())?.total.conll(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod data;
mod document;
mod entities;
mod error;
mod files;
mod formats;
mod limits;
mod links;
mod lock;
mod mention;
mod printable;
mod reader;
mod replace;
mod scoring;
mod source;
mod writer;

pub use corefgym_common::replace_file;
pub use document::{Document, EmptyNode, MultiwordToken, Origin, Sentence, Word};
pub use error::{Error, Problem, Warning};
pub use files::{extension, is_gzip, is_stdin, read_bytes, read_stream, shown_path, stem};
pub use formats::Format;
pub use formats::jsonlines::{Clusters, check_one_key};
pub use limits::Limit;
pub use links::{Link, LinkKind};
pub use lock::Lock;
pub use mention::{Mention, Node, Shape};
pub use printable::printable;
pub use reader::{Corpus, Reader, read, read_all};
pub use replace::{check_model_name, check_output, write_file};
pub use scoring::{Like, Matching, Mismatch, Report, Scoring, Singletons, score};
pub use source::{Source, is_markdown};
pub use writer::{Losses, check_file_limits, write};
