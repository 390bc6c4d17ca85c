//! What can go wrong with a configuration, a training run or a model.

use std::path::PathBuf;

use corefgym_common::{BadParameter, FileProblem};

/// Why a model could not be configured, trained, loaded or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Training(#[from] corefgym_agents::TrainingError),

    #[error(transparent)]
    Env(#[from] corefgym_env::Error),

    #[error(transparent)]
    Features(#[from] corefgym_features::FeatureError),

    #[error("{document} has no coreference annotation to learn from or to tune on")]
    Unannotated { document: String },

    #[error("{document} has {found} {what}, and the limit is {limit}: split it")]
    TooLarge { document: String, what: &'static str, found: usize, limit: usize },

    #[error(
        "{documents} documents with {mentions} mentions need {shortage}: use fewer or shorter \
         documents, or fewer candidate pairs, as in features.candidates.sparse"
    )]
    Memory { documents: usize, mentions: usize, shortage: corefgym_common::memory::Shortage },

    #[error(transparent)]
    Syntax(#[from] corefgym_syntax::Error),

    #[error(
        "the model was trained on gold mentions, and cannot find its own: train it on predicted ones"
    )]
    NoDetector,

    #[error(
        "hints and auxiliary documents are read only with learned inputs and predicted mentions"
    )]
    UnusedHints,

    #[error("aliases and names to keep apart need a model with learned inputs")]
    UnusedNames,

    #[error("the hint {document} has no syntax: parse it first")]
    UnparsedHint { document: String },

    #[error("the mention vectors {problem}")]
    Vectors { problem: String },

    #[error(transparent)]
    Encoder(corefgym_neural::EncoderError),

    #[error("{name} is a pretrained encoder, which needs the cargo feature `encoder`")]
    NoEncoders { name: String },

    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: FileProblem },

    #[error(transparent)]
    Bytes(#[from] FileProblem),
}

impl From<BadParameter> for Error {
    fn from(error: BadParameter) -> Self {
        Self::Env(error.into())
    }
}

impl From<corefgym_neural::Error> for Error {
    fn from(error: corefgym_neural::Error) -> Self {
        match error {
            corefgym_neural::Error::Env(cause) => Self::Env(cause),
            corefgym_neural::Error::Features(cause) => Self::Features(cause),
            corefgym_neural::Error::Vectors { problem } => Self::Vectors { problem },
        }
    }
}
