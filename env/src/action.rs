//! Actions, and the names that merges go by.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What an agent does in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Action {
    /// Joins two clusters, named in either order by their ids. A cluster's id is its first item.
    Merge(u32, u32),
    /// Ends the episode.
    Stop,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Merge(a, b) => write!(f, "Merge({a}, {b})"),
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

/// A merge's place in the order of legal actions: that of the earliest candidate pair between its
/// two clusters.
///
/// The lower slot wins a tie. A merge keeps its slot while its row is unchanged, even when one of
/// its clusters takes a new id, so slots suit caches of action values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub(crate) u32);

impl Slot {
    /// An index below [`Instance::slot_count`](crate::Instance::slot_count).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
