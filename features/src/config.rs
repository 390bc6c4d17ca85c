//! The choice of features and candidates, which a model records.

use serde::{Deserialize, Serialize};

use crate::{CandidateRule, paper};

/// Which features to compute, and for which pairs. The default is the paper's 55, on all pairs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeatureConfig {
    /// The version of this format and of the features' definitions.
    pub version: u32,
    /// The features' names, in the order of the schema's columns.
    pub features: Vec<String>,
    /// The pairs that may merge.
    pub candidates: CandidateRule,
}

impl FeatureConfig {
    /// The version that this build reads and writes.
    pub const VERSION: u32 = 1;

    /// These features, on all pairs.
    pub fn of(features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let features = features.into_iter().map(Into::into).collect();
        Self { version: Self::VERSION, features, candidates: CandidateRule::All }
    }
}

impl Default for FeatureConfig {
    fn default() -> Self {
        Self::of(paper::features().iter().map(|feature| feature.column().name))
    }
}
