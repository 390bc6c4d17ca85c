//! The legal merges of a partition and their rows. Gold is out of its reach.

use std::sync::Arc;

use fearless_simd::Level;
use rand::{Rng, RngExt};

use crate::dense::{Dense, prefetch_rows};
use crate::instance::Visible;
use crate::partition::{Partition, Roots};
use crate::profiles::Profiles;
use crate::sparse::Sparse;
use crate::{Illegal, Pair, Row, Slot};

/// Of `dense` and `sparse`, only the one that the instance calls for is in use. The other keeps its
/// memory for later episodes.
#[derive(Clone)]
pub(crate) struct Dynamics {
    pub instance: Arc<Visible>,
    pub partition: Partition,
    pub dense: Dense,
    sparse: Sparse,
    profiles: Profiles,
    pub level: Level,
    /// A hash of the instance and the merges so far, by which a cache knows the state it is for.
    pub fingerprint: u64,
    pub last: Option<LastMerge>,
}

/// A legal merge, with the ids of its first and second cluster.
#[derive(Clone, Copy)]
pub(crate) struct Merge {
    pub slot: Slot,
    pub clusters: [u32; 2],
}

pub(crate) type Merges<'a> = Box<dyn Iterator<Item = Merge> + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct LastMerge {
    /// The ids: `first` is the new cluster's, and `second` is gone.
    pub ids: Pair,
    pub fingerprint_before: u64,
}

impl Dynamics {
    pub fn new(instance: &Arc<Visible>) -> Self {
        let mut dynamics = Self {
            instance: Arc::clone(instance),
            partition: Partition::default(),
            dense: Dense::default(),
            sparse: Sparse::default(),
            profiles: Profiles::default(),
            level: Level::new(),
            fingerprint: 0,
            last: None,
        };
        dynamics.reset(instance);
        dynamics
    }

    pub fn reset(&mut self, instance: &Arc<Visible>) {
        self.instance = Arc::clone(instance);
        self.partition.reset(instance.items as u32);
        match &instance.graph {
            Some(graph) => self.sparse.reset(graph, instance.items),
            None => self.dense.reset(instance.items),
        }
        (self.fingerprint, self.last) = (mix(instance.serial), None);
    }

    #[inline]
    pub fn merge_count(&self) -> usize {
        let clusters = self.partition.clusters as usize;
        match self.instance.graph {
            Some(_) => self.sparse.merge_count,
            None => clusters * clusters.saturating_sub(1) / 2,
        }
    }

    /// The slot of the merge of clusters `a` and `b`.
    #[inline]
    pub fn slot(&self, a: u32, b: u32) -> Result<Slot, Illegal> {
        if let Some(&id) = [a, b].iter().find(|&&id| !self.partition.is_id(id)) {
            return Err(Illegal::NoSuchCluster(id));
        }
        match &self.instance.graph {
            _ if a == b => Err(Illegal::SameCluster),
            Some(graph) => {
                let slot =
                    self.sparse.slot_between(graph, &self.partition, self.partition.roots(a, b));
                slot.map(Slot).ok_or(Illegal::NotCandidates)
            }
            None => Ok(self.dense_slot(a, b)),
        }
    }

    #[inline(always)]
    fn dense_slot(&self, a: u32, b: u32) -> Slot {
        Slot(a.min(b) * self.partition.items() + a.max(b))
    }

    /// The ids of the first and second cluster of the merge in a slot, if there is one.
    #[inline]
    pub fn clusters(&self, Slot(slot): Slot) -> Option<[u32; 2]> {
        let partition = &self.partition;
        match &self.instance.graph {
            Some(graph) => self.sparse.is_occupied(slot).then(|| {
                let edge = graph.edges[slot as usize];
                [partition.id(edge.first), partition.id(edge.second)]
            }),
            None => {
                let (a, b) = (slot.checked_div(partition.items())?, slot % partition.items());
                (a < b && partition.is_id(a) && partition.is_id(b)).then_some([a, b])
            }
        }
    }

    #[inline]
    pub fn merge_at(&self, slot: Slot) -> Option<Merge> {
        Some(Merge { slot, clusters: self.clusters(slot)? })
    }

    #[inline(always)]
    pub fn row(&self, Merge { slot, clusters }: Merge) -> Row<'_> {
        let instance = &*self.instance;
        let pair = match instance.graph {
            Some(_) => self.sparse.cell(instance, slot.0).row,
            None => self.dense.row(instance, clusters[0], clusters[1]),
        };
        let [first, second] = match self.has_profiles() {
            true => clusters.map(|id| self.profiles.cell(instance, &self.partition, id).row),
            false => [&[][..]; 2],
        };
        Row { schema: &instance.schema, parts: [pair, first, second], slot, clusters }
    }

    #[inline]
    pub fn has_profiles(&self) -> bool {
        !self.instance.schema.cluster.columns.is_empty()
    }

    #[inline(always)]
    fn dense_merge(&self, a: u32, b: u32) -> Merge {
        Merge { slot: self.dense_slot(a, b), clusters: [a.min(b), a.max(b)] }
    }

    fn sparse_merges<'a>(&'a self, slots: impl Iterator<Item = u32> + 'a) -> Merges<'a> {
        Box::new(slots.filter_map(|slot| self.merge_at(Slot(slot))))
    }

    /// The legal merges from slot `from` on, in order.
    pub fn merges(&self, from: Slot) -> Merges<'_> {
        if let Some(graph) = &self.instance.graph {
            return self.sparse_merges(from.0..graph.edges.len() as u32);
        }
        let items = self.partition.items().max(1);
        let (first, second) = (from.0 / items, from.0 % items);
        Box::new(self.dense.ids(first).flat_map(move |a| {
            let start = if a == first { second.max(a + 1) } else { a + 1 };
            self.dense.ids(start).map(move |b| self.dense_merge(a, b))
        }))
    }

    /// Visits all [merges](Self::merges), without a call for each.
    #[inline]
    pub fn for_each_merge(&self, mut visit: impl FnMut(Merge)) {
        if self.instance.graph.is_some() {
            return self.merges(Slot(0)).for_each(visit);
        }
        for a in self.dense.ids(0) {
            for b in self.dense.ids(a + 1) {
                visit(self.dense_merge(a, b));
            }
        }
    }

    /// The merges of cluster `id`.
    pub fn merges_of(&self, id: u32) -> Merges<'_> {
        if let Some(graph) = &self.instance.graph {
            return self.sparse_merges(self.sparse.slots_of(graph, &self.partition, id));
        }
        let others = self.dense.ids(0).filter(move |&other| other != id);
        Box::new(others.map(move |other| self.dense_merge(id, other)))
    }

    /// The merges whose rows the last one changed.
    pub fn changed(&self) -> Merges<'_> {
        match (self.last, &self.instance.graph) {
            (None, _) => Box::new(std::iter::empty()),
            (Some(_), Some(_)) => self.sparse_merges(self.sparse.changed.iter().copied()),
            (Some(last), None) => self.merges_of(last.ids.first),
        }
    }

    /// The slots that the last merge emptied, its own among them.
    pub fn vanished(&self) -> Box<dyn Iterator<Item = Slot> + '_> {
        match (self.last, &self.instance.graph) {
            (None, _) => Box::new(std::iter::empty()),
            (Some(_), Some(_)) => Box::new(self.sparse.vanished.iter().copied().map(Slot)),
            (Some(last), None) => Box::new(
                self.dense.ids(0).map(move |other| self.dense_slot(last.ids.second, other)),
            ),
        }
    }

    /// A uniform draw, by rejection, so that it depends on the state and not on how it was reached.
    /// There must be a merge to draw.
    #[inline]
    pub fn random_merge(&self, rng: &mut impl Rng) -> [u32; 2] {
        let Some(graph) = &self.instance.graph else {
            let mut draw = |unlike| loop {
                let item = rng.random_range(0..self.partition.items());
                if self.partition.is_id(item) && Some(item) != unlike {
                    break item;
                }
            };
            let (a, b) = {
                let a = draw(None);
                (a, draw(Some(a)))
            };
            return [a.min(b), a.max(b)];
        };
        loop {
            if let Some(clusters) =
                self.clusters(Slot(rng.random_range(0..graph.edges.len() as u32)))
            {
                return clusters;
            }
        }
    }

    /// Starts loading what a legal merge will read, so that other work can hide the wait.
    #[inline]
    pub fn prefetch(&self, ids: [u32; 2]) {
        if self.instance.graph.is_none() {
            ids.into_iter().for_each(|id| prefetch_rows(&self.instance, &self.partition, id));
        }
    }

    /// Takes a legal merge.
    pub fn merge(&mut self, ids: Pair) {
        let roots = self.partition.roots(ids.first, ids.second);
        let profile_differs = match self.has_profiles() {
            true => self.profiles.merge(self.level, &self.instance, &self.partition, roots),
            false => [false; 2],
        };
        match &self.instance.graph {
            Some(graph) => {
                self.sparse.merge(self.level, &self.instance, graph, &self.partition, roots);
                self.report_profile_changes(roots, profile_differs);
            }
            None => self.dense.merge(self.level, &self.instance, &self.partition, ids),
        }
        self.partition.merge(roots);
        self.last = Some(LastMerge { ids, fingerprint_before: self.fingerprint });
        self.fingerprint =
            mix(self.fingerprint ^ (u64::from(ids.first) << 32 | u64::from(ids.second)));
    }

    /// A side whose per-cluster columns changed has a new row for every one of its merges.
    fn report_profile_changes(&mut self, roots: Roots, differs: [bool; 2]) {
        let Some(graph) = self.instance.graph.as_ref().filter(|_| differs.contains(&true)) else {
            return;
        };
        let mut changed = std::mem::take(&mut self.sparse.changed);
        for (root, _) in
            [roots.larger, roots.smaller].into_iter().zip(differs).filter(|side| side.1)
        {
            changed.extend(self.sparse.slots_of(graph, &self.partition, root));
        }
        changed.sort_unstable();
        changed.dedup();
        self.sparse.changed = changed;
    }
}

/// SplitMix64's step: a bijection that scatters its input.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
