//! English text to sentences, tags and Universal Dependencies trees.
//!
//! ```
//! use corefgym_syntax::Parser;
//!
//! let text = "Ada didn't stay. Her train left early.";
//! let parsed = Parser::english().parse_text(text)?;
//! assert_eq!(parsed.document.sentences.len(), 2);
//!
//! let her = &parsed.document.words[5];
//! assert_eq!(&text[parsed.offsets[5].clone()], "Her");
//! assert_eq!((&*her.xpos, &*her.deprel, her.parent), ("PRP$", "nmod:poss", Some(6)));
//! # Ok::<(), corefgym_syntax::Error>(())
//! ```
//!
//! [`Parser::parse`] also reads a text's markup and speakers, and [`Parser::annotate`] parses a
//! document that already has words. [`Training`] makes a parser from any treebank, and [`Accuracy`]
//! scores one.

#![forbid(unsafe_code)]

mod accuracy;
mod atom;
mod clusters;
mod easy_first;
mod error;
mod input;
mod language;
mod learner;
mod lemmatizer;
mod lexeme;
mod parser;
mod splitter;
mod structure;
mod tagger;
mod tagset;
mod text;
mod tokenizer;
mod training;
mod treebank;

pub use accuracy::Accuracy;
pub use clusters::word_cluster;
pub use easy_first::Templates;
pub use error::Error;
pub use input::{OtherLanguages, Text};
pub use language::other_language;
pub use parser::Parser;
pub use structure::Role;
pub use text::ParsedText;
pub use training::Training;
