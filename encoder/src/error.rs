//! What can go wrong in loading or running an encoder.

use std::io;
use std::path::PathBuf;

use corefgym_corpus::data::FetchError;

/// Why an encoder could not be loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error("{name} is not a folder, nor a model's name such as FacebookAI/roberta-base")]
    Name { name: String },

    #[error(
        "{cause}. The encoder needs config.json, tokenizer.json and model.safetensors from {url}. \
         Without a connection, copy them into {}",
        folder.display()
    )]
    Download { url: String, folder: PathBuf, cause: Box<FetchError> },

    #[error("the encoder's {name} must be {allowed}")]
    Setting { name: &'static str, allowed: String },

    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },

    #[error("{file}: {problem}")]
    File { file: String, problem: String },

    #[error(
        "{file} is damaged, or is not of the encoder that the model was trained with: its SHA-256 is \
         {found}, not {expected}"
    )]
    Checksum { file: String, found: String, expected: String },

    #[error("the encoder's tokenizer cannot read {word:?}: {cause}")]
    Word { word: String, cause: tokenizers::Error },
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn file(file: impl ToString, problem: impl ToString) -> Self {
        Self::File { file: file.to_string(), problem: problem.to_string() }
    }
}
