//! The Markov state, apart from the caches that make it fast.

use corefgym_metrics::Clustering;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::versioned::{self, FirstVersion};
use crate::{Error, Pair};

const VERSION: u32 = 2;

/// All that an episode has done to its instance.
///
/// States compare and hash equal whatever order their actions came in.
/// [`CorefEnv::restore`](crate::CorefEnv::restore) rebuilds an environment from one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The current clusters.
    pub clustering: Clustering,
    /// The steps taken.
    pub steps: u32,
    /// Whether the agent chose `Stop`.
    pub stopped: bool,
    /// The sorted pairs of clusters, by id, that may not merge.
    pub cannot_link: Vec<Pair>,
}

#[derive(Deserialize)]
struct Stored {
    version: u32,
    clustering: Clustering,
    steps: u32,
    stopped: bool,
}

impl FirstVersion for Stored {
    const NAME: &str = "state";
    const FIELDS: &[&str] = &["version", "clustering", "steps", "stopped", "added"];

    fn version(&self) -> u32 {
        self.version
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct(Stored::NAME, Stored::FIELDS.len())?;
        fields.serialize_field("version", &VERSION)?;
        fields.serialize_field("clustering", &self.clustering)?;
        fields.serialize_field("steps", &self.steps)?;
        fields.serialize_field("stopped", &self.stopped)?;
        fields.serialize_field("added", &self.cannot_link)?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (Stored { version, clustering, steps, stopped }, cannot_link) =
            versioned::read(deserializer)?;
        Error::require_version("state", version, VERSION).map_err(de::Error::custom)?;
        Ok(Self { clustering, steps, stopped, cannot_link })
    }
}

impl State {
    /// The merges that lead from singletons to its clusters, each of an item with its cluster's id.
    pub(crate) fn merges(&self) -> impl Iterator<Item = Pair> + '_ {
        let pairs = (0..).zip(self.clustering.ids()).map(|(item, &id)| Pair::new(id, item));
        pairs.filter(|pair| pair.first != pair.second)
    }

    /// Passes if it could be a state of `items` items.
    pub(crate) fn check(&self, items: usize) -> Result<(), Error> {
        let ids = self.clustering.ids();
        Error::require_length("items in the state", items, ids.len())?;
        let is_id = |id: u32| ids.get(id as usize) == Some(&id);
        let is_sound = |it: &Pair| it.first < it.second && is_id(it.first) && is_id(it.second);
        match self.cannot_link.iter().all(is_sound) {
            true => Ok(()),
            false => Err(Error::Stored {
                what: "state",
                problem: "a cannot-link pair is not the ids of two clusters",
            }),
        }
    }
}
