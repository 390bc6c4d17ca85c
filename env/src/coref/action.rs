//! The actions of the merging tasks.

use std::fmt;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

/// What an agent does in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    /// Joins two clusters, named in either order by their ids. A cluster's id is its first item.
    Merge(u32, u32),
    /// Ends the episode.
    Stop,
    /// Rules out the merge of two clusters for good. The clusters that they grow into inherit that.
    Reject(u32, u32),
}

impl Action {
    /// The two clusters of a merge or a rejection.
    #[inline]
    pub fn clusters(self) -> Option<[u32; 2]> {
        match self {
            Self::Merge(a, b) | Self::Reject(a, b) => Some([a, b]),
            Self::Stop => None,
        }
    }

    /// The rejection of a merge. Any other action stays as it is.
    #[inline]
    #[must_use]
    pub fn rejected(self) -> Self {
        self.clusters().map_or(self, |[a, b]| Self::Reject(a, b))
    }

    /// Turns a uniform draw among merges into one among merges and their rejections.
    #[inline]
    pub(crate) fn rejected_at_random(self, can_reject: bool, rng: &mut impl Rng) -> Self {
        if can_reject && rng.random() { self.rejected() } else { self }
    }
}

/// Some merges, then their rejections, then `Stop`, as far as each is allowed.
pub(crate) fn with_reject_and_stop(
    mut actions: Vec<Action>,
    reject: bool,
    stop: bool,
) -> Vec<Action> {
    let stop = stop && !actions.is_empty();
    if reject {
        let rejections = Vec::from_iter(actions.iter().map(|merge| merge.rejected()));
        actions.extend(rejections);
    }
    actions.extend(stop.then_some(Action::Stop));
    actions
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Merge(a, b) => write!(f, "Merge({a}, {b})"),
            Self::Reject(a, b) => write!(f, "Reject({a}, {b})"),
            Self::Stop => f.write_str("Stop"),
        }
    }
}

/// Two items, the earlier one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pair {
    /// The earlier item.
    pub first: u32,
    /// The later item.
    pub second: u32,
}

impl Pair {
    /// The pair of `a` and `b`, in whichever order they come.
    #[inline]
    pub fn new(a: u32, b: u32) -> Self {
        Self { first: a.min(b), second: a.max(b) }
    }
}
