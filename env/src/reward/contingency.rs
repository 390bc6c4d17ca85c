//! The contingency table of the current clusters against the gold ones, kept up under merges.
//!
//! A merge costs O(k log k) in the entities that its smaller side touches.

use std::sync::{Arc, OnceLock};

use corefgym_metrics::{KeySums, Overlap, ResponseSums};
use smallvec::SmallVec;

use crate::Singletons;
use crate::coref::dynamics::partition::{Partition, Roots};
use crate::instance::gold::Gold;

/// `(entity, shared items)`, by entity.
pub(crate) type Shares = SmallVec<(u32, u32), 4>;

#[derive(Clone)]
pub(crate) struct IncrementalContingency {
    pub gold: Arc<Gold>,
    singletons: Singletons,
    pub key: KeySums,
    pub totals: ResponseSums,
    /// CEAF-e's total similarity. Only a reward that asks for it pays for it.
    pub aligned: OnceLock<f64>,
    /// By root. A singleton's entry is stale, and is worked out on demand, so a reset is O(1).
    counts_by_root: Vec<ClusterCounts>,
}

#[derive(Clone, Default)]
struct ClusterCounts {
    shares: Shares,
    overlap: Overlap,
}

/// What a merge would do to the table.
#[derive(Clone, Copy)]
pub(crate) struct MergeEffect {
    pub roots: Roots,
    pub right_pairs: u64,
    pub totals: ResponseSums,
    overlap: Overlap,
}

impl IncrementalContingency {
    /// Starts an episode, reusing the memory of an `old` one.
    pub fn new(gold: &Arc<Gold>, singletons: Singletons, items: usize, old: Option<Self>) -> Self {
        let (key, totals) = gold.start(singletons);
        let mut counts_by_root = old.map(|old| old.counts_by_root).unwrap_or_default();
        counts_by_root.resize(items, ClusterCounts::default());
        Self {
            gold: Arc::clone(gold),
            singletons,
            key,
            totals,
            aligned: OnceLock::new(),
            counts_by_root,
        }
    }

    /// Whether a cluster or an entity of this size is scored.
    #[inline]
    pub fn counts(&self, size: u32) -> bool {
        size > 1 || self.singletons == Singletons::Keep
    }

    /// The entities of the cluster at `root`, with the items of each that it has.
    #[inline]
    pub fn shares(
        &self,
        partition: &Partition,
        root: u32,
    ) -> impl Iterator<Item = (u32, u32)> + '_ {
        let is_singleton = partition.size(root) == 1;
        let stored =
            if is_singleton { &[][..] } else { &self.counts_by_root[root as usize].shares };
        stored.iter().copied().chain(is_singleton.then(|| (self.gold.entity(root), 1)))
    }

    /// The entity that has every item of the cluster at `root`, if one does.
    #[inline]
    pub fn sole_entity(&self, partition: &Partition, root: u32) -> Option<u32> {
        let (entity, shared) = self.shares(partition, root).next()?;
        (shared == partition.size(root)).then_some(entity)
    }

    #[inline]
    fn shared(&self, partition: &Partition, root: u32, entity: u32) -> u32 {
        if partition.size(root) == 1 {
            return u32::from(self.gold.entity(root) == entity);
        }
        let shares = &self.counts_by_root[root as usize].shares;
        shares.binary_search_by_key(&entity, |share| share.0).map_or(0, |at| shares[at].1)
    }

    #[inline]
    fn cell(&self, entity: u32, shared: u32) -> Overlap {
        let size = self.gold.sizes[entity as usize];
        if self.counts(size) { Overlap::new(shared, size) } else { Overlap::default() }
    }

    #[inline]
    pub fn preview(&self, partition: &Partition, roots: Roots) -> MergeEffect {
        let (mut totals, mut overlap, mut merged_size) = (self.totals, Overlap::default(), 0);
        for root in [roots.larger, roots.smaller] {
            let size = partition.size(root);
            let own = if size == 1 {
                self.cell(self.gold.entity(root), 1)
            } else {
                self.counts_by_root[root as usize].overlap
            };
            if self.counts(size) {
                totals -= ResponseSums::of_cluster(size, own);
            }
            overlap += own;
            merged_size += size;
        }
        let mut right_pairs = 0;
        for (entity, in_smaller) in self.shares(partition, roots.smaller) {
            let in_larger = self.shared(partition, roots.larger, entity);
            if in_larger > 0 {
                right_pairs += u64::from(in_smaller) * u64::from(in_larger);
                overlap += self.cell(entity, in_smaller + in_larger);
                overlap -= self.cell(entity, in_smaller);
                overlap -= self.cell(entity, in_larger);
            }
        }
        totals += ResponseSums::of_cluster(merged_size, overlap);
        MergeEffect { roots, right_pairs, totals, overlap }
    }

    /// Records a merge that `partition` does not know of yet.
    #[inline]
    pub fn record(&mut self, partition: &Partition, effect: &MergeEffect, aligned: Option<f64>) {
        let Roots { larger, smaller } = effect.roots;
        let mut shares = std::mem::take(&mut self.counts_by_root[larger as usize].shares);
        if partition.size(larger) == 1 {
            shares.clear();
            shares.push((self.gold.entity(larger), 1));
        }
        self.shares(partition, smaller).for_each(|share| add_share(&mut shares, share));
        self.counts_by_root[larger as usize] = ClusterCounts { shares, overlap: effect.overlap };
        self.totals = effect.totals;
        self.aligned = aligned.map_or_else(OnceLock::new, OnceLock::from);
    }
}

#[inline]
pub(crate) fn add_share(shares: &mut Shares, (entity, items): (u32, u32)) {
    match shares.binary_search_by_key(&entity, |share| share.0) {
        Ok(at) => shares[at].1 += items,
        Err(at) => shares.insert(at, (entity, items)),
    }
}
