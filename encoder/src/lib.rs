//! A pretrained BERT or RoBERTa model on the CPU, as a source of features for coreference.
//!
//! A [`Loader`] finds a model on the Hugging Face hub or on disk, and checks it. The [`Pretrained`]
//! encoder that it returns reads a document in overlapping [`Window`]s, and gives each word a vector.
//!
//! ```no_run
//! use corefgym_encoder::Loader;
//! use corefgym_neural::{Encoder, EncoderConfig};
//!
//! let encoder = Loader::default().open(&EncoderConfig::new("FacebookAI/roberta-base"))?;
//! let document = &corefgym_corpus::read("gum/dev")?.documents[0];
//! assert_eq!(encoder.encode(document)?.word_vector(0).len(), 768);
//! # Ok::<(), corefgym_neural::EncoderError>(())
//! ```

mod cache;
mod error;
mod heads;
mod hub;
mod linear;
mod loader;
mod pretrained;
mod tensors;
mod transformer;
mod windows;

pub use error::Error;
pub use heads::word_numbers;
pub use linear::Precision;
pub use loader::{Loader, Observer, Progress};
pub use pretrained::Pretrained;
pub use windows::Window;
