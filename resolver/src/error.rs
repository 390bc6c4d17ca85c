//! What can go wrong with a configuration, a training run or a model.

use std::path::PathBuf;

/// Why a model could not be configured, trained, loaded or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Toml(#[from] toml::de::Error),

    #[error(
        "the configuration has format version {found}, and this release reads up to {supported}"
    )]
    ConfigVersion { found: u32, supported: u32 },

    #[error("`{setting}` would have no effect, as it is read only {read}: remove it")]
    IgnoredSetting { setting: &'static str, read: &'static str },

    #[error(transparent)]
    Env(#[from] corefgym_env::Error),

    #[error(transparent)]
    Features(#[from] corefgym_features::FeatureError),

    #[error(transparent)]
    Agent(#[from] corefgym_agents::Error),

    #[error("{document} has no coreference annotation to learn from or to tune on")]
    Unannotated { document: String },

    #[error("{document} has {found} {what}, and the limit is {limit}: split it")]
    TooLarge { document: String, what: &'static str, found: usize, limit: usize },

    #[error(
        "{documents} documents with {mentions} mentions need {shortage}: use fewer or shorter \
         documents, or fewer candidate pairs, as in features.candidates.sparse"
    )]
    Memory { documents: usize, mentions: usize, shortage: corefgym_memory::Shortage },

    #[error(transparent)]
    Syntax(#[from] corefgym_syntax::Error),

    #[error(
        "the model was trained on gold mentions, and cannot find its own: train it on predicted ones"
    )]
    NoDetector,

    #[error(
        "no training episode took a step: the documents have no links, or env.cluster_fraction \
         ends each one at once"
    )]
    NoSteps,

    #[error("hints are read only with learned inputs and predicted mentions")]
    UnusedHints,

    #[error("the hint {document} has no syntax: parse it first")]
    UnparsedHint { document: String },

    #[error("the mention vectors {problem}")]
    Vectors { problem: String },

    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: FileProblem },

    #[error(transparent)]
    Bytes(#[from] FileProblem),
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

/// Why a stored model or checkpoint cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum FileProblem {
    #[error(transparent)]
    Io(#[from] std::io::Error),

    #[error("this is not a corefgym {kind}")]
    Foreign { kind: &'static str },

    #[error("the {kind} has format version {found}, and this release reads up to {supported}")]
    Version { kind: &'static str, found: u32, supported: u32 },

    #[error("the {kind} is cut off: it has {found} of its {expected} bytes")]
    CutOff { kind: &'static str, found: u64, expected: u64 },

    #[error(
        "the checkpoint is from a run with other settings or documents: delete it to start afresh"
    )]
    OtherRun,

    #[error("the {kind} is damaged: {cause}")]
    Damaged { kind: &'static str, cause: String },
}
