//! Scores over pairs of mentions.

use crate::{Ratio, Tally};

/// The number of pairs among `size` things.
pub(crate) fn pairs(size: u32) -> f64 {
    (u64::from(size) * u64::from(size.saturating_sub(1)) / 2) as f64
}

/// Counts of links: pairs of mentions that share a cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Links {
    /// Links on both sides.
    pub shared: f64,
    /// Links in the key.
    pub key: f64,
    /// Links in the response.
    pub response: f64,
    /// All pairs of mentions, linked or not.
    pub pairs: f64,
}

impl Links {
    /// Pairwise precision and recall.
    pub fn tally(&self) -> Tally {
        Tally::shared(self.shared, self.response, self.key)
    }

    /// The share of pairs on which the sides agree, or 1 if there are no pairs.
    pub fn rand_index(&self) -> f64 {
        1.0 - Ratio::new(self.disagreements(), self.pairs).value()
    }

    /// The Rand index corrected for chance (Hubert and Arabie), or 1 if the sides agree.
    pub fn adjusted_rand_index(&self) -> f64 {
        if self.disagreements() == 0.0 {
            return 1.0;
        }
        let by_chance = Ratio::new(self.key * self.response, self.pairs).value();
        Ratio::new(self.shared - by_chance, (self.key + self.response) / 2.0 - by_chance).value()
    }

    fn disagreements(&self) -> f64 {
        self.key + self.response - 2.0 * self.shared
    }
}
