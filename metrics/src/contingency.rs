//! The table of overlaps between key entities and response clusters.

use crate::{Blanc, Clustering, KeySums, Overlap, ResponseSums, Scores, Singletons, Tally, ceaf};

/// The number of mentions that one key entity and one response cluster share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The key entity's index.
    pub key: u32,
    /// The response cluster's index.
    pub response: u32,
    /// At least 1.
    pub shared: u32,
}

/// The sizes of both sides' clusters and their non-empty overlaps: all that a metric needs.
///
/// A mention that only one side has counts in its cluster's size and in no cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contingency {
    key_sizes: Vec<u32>,
    response_sizes: Vec<u32>,
    cells: Vec<Cell>,
}

impl Contingency {
    /// A table from cluster sizes, and the (key, response) clusters of each mention that both sides
    /// have. Clusters of size 0 are ignored, and those that the mentions name must have a size.
    pub fn new(
        key_sizes: Vec<u32>,
        response_sizes: Vec<u32>,
        shared_mentions: impl IntoIterator<Item = (u32, u32)>,
    ) -> Self {
        let mut mentions: Vec<(u32, u32)> = shared_mentions.into_iter().collect();
        mentions.sort_unstable();
        let cells = mentions
            .chunk_by(PartialEq::eq)
            .map(|run| Cell { key: run[0].0, response: run[0].1, shared: run.len() as u32 })
            .collect();
        Self { key_sizes, response_sizes, cells }
    }

    /// The table of two clusterings of the same items. If one is longer, the other lacks its last
    /// items.
    pub fn between(key: &Clustering, response: &Clustering) -> Self {
        let sizes = |clustering: &Clustering| {
            let mut sizes = vec![0; clustering.len()];
            clustering.ids().iter().for_each(|&id| sizes[id as usize] += 1);
            sizes
        };
        let shared = key.ids().iter().copied().zip(response.ids().iter().copied());
        Self::new(sizes(key), sizes(response), shared)
    }

    /// The table without the clusters of one mention, on either side.
    pub fn without_singletons(mut self) -> Self {
        for size in self.key_sizes.iter_mut().chain(&mut self.response_sizes) {
            if *size == 1 {
                *size = 0;
            }
        }
        self.cells.retain(|cell| {
            self.key_sizes[cell.key as usize] > 0 && self.response_sizes[cell.response as usize] > 0
        });
        self
    }

    /// The non-empty overlaps, sorted by key entity and then by response cluster.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The size of each key entity, with 0 at unused indices.
    pub fn key_sizes(&self) -> &[u32] {
        &self.key_sizes
    }

    /// The size of each response cluster, with 0 at unused indices.
    pub fn response_sizes(&self) -> &[u32] {
        &self.response_sizes
    }

    /// The totals from which MUC, B³, LEA and the link counts follow.
    pub fn sums(&self) -> (KeySums, ResponseSums) {
        let mut overlaps = vec![Overlap::default(); self.response_sizes.len()];
        for cell in &self.cells {
            overlaps[cell.response as usize] +=
                Overlap::new(cell.shared, self.key_sizes[cell.key as usize]);
        }
        let (mut key, mut response) = (KeySums::default(), ResponseSums::default());
        for &size in self.key_sizes.iter().filter(|&&size| size > 0) {
            key += KeySums::of_entity(size);
        }
        for (&size, overlap) in
            self.response_sizes.iter().zip(overlaps).filter(|(size, _)| **size > 0)
        {
            response += ResponseSums::of_cluster(size, overlap);
        }
        (key, response)
    }

    /// Every metric, with singletons dropped or kept.
    pub fn scores_with(self, singletons: Singletons) -> Scores {
        if singletons == Singletons::Drop { self.without_singletons() } else { self }.scores()
    }

    /// Every metric.
    pub fn scores(&self) -> Scores {
        let (key, response) = self.sums();
        let total = |sizes: &[u32]| sizes.iter().copied().map(f64::from).sum();
        let found = self.cells.iter().fold(0.0, |sum, cell| sum + f64::from(cell.shared));
        Scores {
            mentions: Tally::shared(found, total(&self.response_sizes), total(&self.key_sizes)),
            muc: response.muc(&key),
            b3: response.b3(&key),
            ceaf_m: ceaf::mention_based(self),
            ceaf_e: ceaf::entity_based(self),
            lea: response.lea(&key),
            blanc: Blanc::of(self),
        }
    }
}
