//! What can go wrong with a configuration, a training run or a stored policy.

use std::path::PathBuf;

use corefgym_common::{BadParameter, FileProblem};

use crate::{AgentKind, Error};

/// Why a built-in agent could not be configured, trained, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum TrainingError {
    #[error(transparent)]
    Env(#[from] Error),

    #[error(transparent)]
    Toml(#[from] toml::de::Error),

    #[error(
        "the configuration has format version {found}, and this release reads up to {supported}"
    )]
    ConfigVersion { found: u32, supported: u32 },

    #[error("`{setting}` would have no effect, as it is read only {read}: remove it")]
    IgnoredSetting { setting: &'static str, read: &'static str },

    #[error("{agent} cannot learn from this reward: {reason}")]
    UnusableReward { agent: AgentKind, reason: &'static str },

    #[error("{agent} learns from the gold clusters of merging mentions, which this task lacks")]
    NeedsGoldClusters { agent: AgentKind },

    #[error(
        "no training episode took a step: the documents have no links, or env.cluster_fraction \
         ends each one at once"
    )]
    NoSteps,

    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: FileProblem },
}

impl From<BadParameter> for TrainingError {
    fn from(error: BadParameter) -> Self {
        Self::Env(error.into())
    }
}
