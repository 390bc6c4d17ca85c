//! Estimates of memory, by which work that would not fit is refused before it starts.

use super::all_pairs::AllPairs;
use crate::Schema;
use crate::vector_kernels::rows::counters::{Small, counter_bytes};

impl Schema {
    /// About the bytes of an instance with these columns. `pairs` is the number of its sparse
    /// candidates, or `None` for all pairs.
    pub fn instance_bytes(&self, items: usize, pairs: Option<usize>) -> u64 {
        // Beside its row, a sparse pair is in the list of edges and in those of its two items.
        let per_pair = self.pair.shape.stride() + pairs.map_or(0, |_| 24);
        bytes(items, 48 + self.cluster.shape.stride(), pairs, per_pair)
    }

    /// About the bytes that a long episode on that instance adds.
    pub fn episode_bytes(&self, items: usize, pairs: Option<usize>) -> u64 {
        let shape = self.pair.shape;
        let per_pair = match pairs {
            None => AllPairs::most_bytes(shape),
            // A slot, and for some pairs a merged row with its counters.
            Some(_) => 48 + 3 * (shape.stride() + counter_bytes::<Small>(shape)) / 4,
        };
        bytes(items, 96 + self.cluster.shape.stride(), pairs, per_pair)
    }

    /// The most bytes that the rows of all pairs take, in an instance and one episode on it.
    pub(crate) fn all_pairs_bytes(&self, items: usize) -> u64 {
        bytes(items, 0, None, self.pair.shape.stride() + AllPairs::most_bytes(self.pair.shape))
    }
}

fn bytes(items: usize, per_item: usize, pairs: Option<usize>, per_pair: usize) -> u64 {
    // All pairs are kept as a full square. The cast from a float saturates.
    let rows = pairs.map_or((items as f64).powi(2), |pairs| pairs as f64);
    (items as f64 * per_item as f64 + rows * per_pair as f64) as u64
}
