//! The Markov state, apart from the caches that make it fast.

use corefgym_metrics::Clustering;
use serde::{Deserialize, Serialize};

use crate::Error;

const VERSION: u32 = 1;

/// All that an episode has done to its instance, in O(n).
///
/// States compare and hash equal whatever order their merges came in.
/// [`CorefEnv::restore`](crate::CorefEnv::restore) rebuilds an environment from one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct State {
    /// The current clusters.
    pub clustering: Clustering,
    /// The steps taken.
    pub steps: u32,
    /// Whether the agent chose `Stop`.
    pub stopped: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    clustering: Clustering,
    steps: u32,
    stopped: bool,
}

impl From<State> for Stored {
    fn from(State { clustering, steps, stopped }: State) -> Self {
        Self { version: VERSION, clustering, steps, stopped }
    }
}

impl TryFrom<Stored> for State {
    type Error = Error;

    fn try_from(Stored { version, clustering, steps, stopped }: Stored) -> Result<Self, Error> {
        Error::require_version("state", version, VERSION)?;
        Ok(Self { clustering, steps, stopped })
    }
}
