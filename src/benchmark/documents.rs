//! The coreference tasks' instances, made from documents.

use serde::{Deserialize, Serialize};

use super::Error;
use crate::corpus::Document;
use crate::env::Instance;
use crate::resolver::{AgentKind, Config, Training};

/// What describes a pair of mentions in the coreference tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Features {
    /// The paper's features, on all pairs.
    #[default]
    Paper,
    /// Learned link scores, on sparse candidates. Those of a training document come from networks
    /// that were trained without it.
    Learned,
}

corefgym_common::by_name!(Features);

impl Features {
    /// The training and test instances of some documents' gold mentions.
    pub fn instances(
        self,
        train: &[Document],
        test: &[Document],
    ) -> Result<[Vec<Instance>; 2], Error> {
        let config = match self {
            Self::Paper => Config::new(AgentKind::Sarsa),
            Self::Learned => Config::new(AgentKind::FittedQ),
        };
        Ok(Training::new(config, train).dev(test).instances()?)
    }
}
