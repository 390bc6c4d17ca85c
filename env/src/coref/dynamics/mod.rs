//! The legal merges of a partition and their rows. Gold is out of its reach.

mod all_pairs;
mod cannot_link;
mod cluster_rows;
mod footprint;
pub(crate) mod partition;
mod sparse;

use std::sync::Arc;

use corefgym_common::simd::{InstructionSet, instruction_set};
use rand::{Rng, RngExt};

pub(crate) use self::all_pairs::Run;
use self::all_pairs::{AllPairs, prefetch_rows};
pub(crate) use self::cannot_link::CannotLink;
use crate::coref::dynamics::cluster_rows::ClusterRows;
use crate::coref::dynamics::partition::{Partition, Roots};
use crate::coref::dynamics::sparse::Sparse;
use crate::instance::Observable;
use crate::{Action, Illegal, Pair, Row, Slot};

/// Of `all_pairs` and `sparse`, only the one that the instance calls for is in use. The other keeps its
/// memory for later episodes.
#[derive(Clone)]
pub(crate) struct Dynamics {
    pub instance: Arc<Observable>,
    pub partition: Partition,
    pub all_pairs: AllPairs,
    sparse: Sparse,
    cluster_rows: ClusterRows,
    pub cannot_link: CannotLink,
    /// The merges that the candidates allow, but a constraint rules out.
    blocked: usize,
    /// The slots of such merges that involved the last step's clusters: before it, and after it.
    blocked_slots: [Vec<Slot>; 2],
    pub isa: InstructionSet,
    /// A hash of the instance and the steps so far, by which a cache knows the state it is for.
    pub fingerprint: u64,
    pub last: Option<LastStep>,
}

/// A legal merge, with the ids of its first and second cluster.
#[derive(Clone, Copy)]
pub(crate) struct Merge {
    pub slot: Slot,
    pub clusters: [u32; 2],
}

impl Merge {
    #[inline]
    pub fn action(self) -> Action {
        Action::Merge(self.clusters[0], self.clusters[1])
    }
}

pub(crate) type Merges<'a> = Box<dyn Iterator<Item = Merge> + 'a>;

#[derive(Clone, Copy)]
pub(crate) struct LastStep {
    /// After a merge, `first` is the new cluster's id and `second` is gone.
    pub ids: Pair,
    /// If not, it was a rejection.
    pub is_merge: bool,
    pub fingerprint_before: u64,
}

impl Dynamics {
    pub fn new(instance: &Arc<Observable>) -> Self {
        let mut dynamics = Self {
            instance: Arc::clone(instance),
            partition: Partition::default(),
            all_pairs: AllPairs::default(),
            sparse: Sparse::default(),
            cluster_rows: ClusterRows::default(),
            cannot_link: CannotLink::default(),
            blocked: 0,
            blocked_slots: Default::default(),
            isa: instruction_set(),
            fingerprint: 0,
            last: None,
        };
        dynamics.reset(instance);
        dynamics
    }

    pub fn reset(&mut self, instance: &Arc<Observable>) {
        self.instance = Arc::clone(instance);
        self.partition.reset(instance.items as u32);
        match &instance.graph {
            Some(graph) => self.sparse.reset(graph, instance.items),
            None => self.all_pairs.reset(instance.items),
        }
        self.cannot_link.clear();
        (self.fingerprint, self.last, self.blocked) = (mix(instance.serial), None, 0);
    }

    #[inline]
    pub fn merge_count(&self) -> usize {
        let clusters = self.partition.cluster_count() as usize;
        let candidates = match self.instance.graph {
            Some(_) => self.sparse.merge_count,
            None => clusters * clusters.saturating_sub(1) / 2,
        };
        candidates - self.blocked
    }

    /// Whether no merge would be legal once clusters `a` and `b` have merged.
    #[inline]
    pub fn is_last_merge(&self, a: u32, b: u32) -> bool {
        let (of_a, of_b) = (self.cannot_link.of(a), self.cannot_link.of(b));
        // Each side loses its merges with the clusters that the other may not join.
        let lost = |id: u32, partners: &[u32]| {
            partners.iter().filter(|&&other| self.slot(id, other).is_ok()).count()
        };
        let count = self.merge_count();
        count <= 1 + of_a.len() + of_b.len()
            && count == lost(a, &[b]) + lost(a, of_b) + lost(b, of_a)
    }

    /// The slot of the merge of clusters `a` and `b`, if that is legal.
    #[inline]
    pub fn slot(&self, a: u32, b: u32) -> Result<Slot, Illegal> {
        self.partition.check_ids(a, b)?;
        if self.cannot_link.contains(a, b) {
            return Err(Illegal::CannotLink);
        }
        self.candidate_slot(a, b).ok_or(Illegal::NotCandidates)
    }

    /// The slot of two different clusters that a candidate pair joins, whatever the constraints.
    #[inline]
    fn candidate_slot(&self, a: u32, b: u32) -> Option<Slot> {
        let Some(graph) = &self.instance.graph else { return Some(self.all_pairs_slot(a, b)) };
        self.sparse.slot_between(graph, &self.partition, self.partition.roots(a, b)).map(Slot)
    }

    #[inline(always)]
    fn all_pairs_slot(&self, a: u32, b: u32) -> Slot {
        Slot(a.min(b) * self.partition.items() + a.max(b))
    }

    /// The ids of the first and second cluster of the merge in a slot, if there is one.
    #[inline]
    pub fn clusters(&self, Slot(slot): Slot) -> Option<[u32; 2]> {
        let partition = &self.partition;
        let clusters = match &self.instance.graph {
            Some(graph) => self.sparse.is_occupied(slot).then(|| {
                let edge = graph.edges[slot as usize];
                [partition.id(edge.first), partition.id(edge.second)]
            }),
            None => {
                let (a, b) = (slot.checked_div(partition.items())?, slot % partition.items());
                (a < b && partition.is_id(a) && partition.is_id(b)).then_some([a, b])
            }
        };
        clusters.filter(|&[a, b]| !self.cannot_link.contains(a, b))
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
            None => self.all_pairs.row(instance, clusters[0], clusters[1]),
        };
        let [first, second] = match self.has_cluster_columns() {
            true => clusters.map(|id| self.cluster_rows.cell(instance, &self.partition, id).row),
            false => [&[][..]; 2],
        };
        Row { schema: &instance.schema, parts: [pair, first, second], slot, clusters }
    }

    #[inline]
    pub fn has_cluster_columns(&self) -> bool {
        !self.instance.schema.cluster.columns.is_empty()
    }

    #[inline(always)]
    fn all_pairs_merge(&self, a: u32, b: u32) -> Merge {
        Merge { slot: self.all_pairs_slot(a, b), clusters: [a.min(b), a.max(b)] }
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
        Box::new(self.all_pairs.ids(first).flat_map(move |a| {
            let start = if a == first { second.max(a + 1) } else { a + 1 };
            let others =
                self.all_pairs.ids(start).filter(move |&b| !self.cannot_link.contains(a, b));
            others.map(move |b| self.all_pairs_merge(a, b))
        }))
    }

    /// Visits all [merges](Self::merges), without a call for each.
    #[inline]
    pub fn for_each_merge(&self, mut visit: impl FnMut(Merge)) {
        if self.instance.graph.is_some() || !self.cannot_link.is_empty() {
            return self.merges(Slot(0)).for_each(visit);
        }
        for a in self.all_pairs.ids(0) {
            for b in self.all_pairs.ids(a + 1) {
                visit(self.all_pairs_merge(a, b));
            }
        }
    }

    /// The merges of cluster `id`.
    pub fn merges_of(&self, id: u32) -> Merges<'_> {
        if let Some(graph) = &self.instance.graph {
            return self.sparse_merges(self.sparse.slots_of(graph, &self.partition, id));
        }
        let others = self
            .all_pairs
            .ids(0)
            .filter(move |&other| other != id && !self.cannot_link.contains(id, other));
        Box::new(others.map(move |other| self.all_pairs_merge(id, other)))
    }

    /// The merges whose rows the last step changed.
    pub fn changed(&self) -> Merges<'_> {
        match (self.last, &self.instance.graph) {
            (None | Some(LastStep { is_merge: false, .. }), _) => Box::new(std::iter::empty()),
            (Some(_), Some(_)) => self.sparse_merges(self.sparse.changed.iter().copied()),
            (Some(last), None) => self.merges_of(last.ids.first),
        }
    }

    /// The slots that the last step emptied, its own among them.
    pub fn vanished(&self) -> Box<dyn Iterator<Item = Slot> + '_> {
        let emptied: Box<dyn Iterator<Item = Slot>> = match (self.last, &self.instance.graph) {
            (None, _) => return Box::new(std::iter::empty()),
            (Some(LastStep { ids, is_merge: false, .. }), _) => {
                return Box::new(self.candidate_slot(ids.first, ids.second).into_iter());
            }
            (Some(_), Some(_)) => Box::new(self.sparse.vanished.iter().copied().map(Slot)),
            (Some(last), None) => Box::new(
                self.all_pairs.ids(0).map(move |other| self.all_pairs_slot(last.ids.second, other)),
            ),
        };
        if self.cannot_link.is_empty() {
            return emptied;
        }
        let [before, after] = &self.blocked_slots;
        let slots = emptied.chain(after.iter().copied());
        Box::new(slots.filter(|slot| before.binary_search(slot).is_err()))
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
            loop {
                let a = draw(None);
                let b = draw(Some(a));
                if !self.cannot_link.contains(a, b) {
                    return [a.min(b), a.max(b)];
                }
            }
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

    /// Rules out the merge of two different clusters.
    pub fn reject(&mut self, ids: Pair) {
        self.blocked += usize::from(self.slot(ids.first, ids.second).is_ok());
        self.cannot_link.insert(ids);
        self.record(ids, false);
    }

    /// Merges two clusters that no constraint keeps apart. They need not be candidates.
    pub fn merge(&mut self, ids: Pair) {
        if self.cannot_link.is_empty() {
            return self.merge_rows(ids);
        }
        let before = self.blocked_slots_of(&[ids.first, ids.second]);
        self.merge_rows(ids);
        self.cannot_link.merge(ids);
        let after = self.blocked_slots_of(&[ids.first]);
        self.blocked = self.blocked - before.len() + after.len();
        self.blocked_slots = [before, after];
    }

    /// The sorted slots of the merges of these clusters that a constraint rules out.
    fn blocked_slots_of(&self, ids: &[u32]) -> Vec<Slot> {
        let blocked = |&id: &u32| {
            self.cannot_link.of(id).iter().filter_map(move |&other| self.candidate_slot(id, other))
        };
        let mut slots = Vec::from_iter(ids.iter().flat_map(blocked));
        slots.sort_unstable();
        slots
    }

    fn merge_rows(&mut self, ids: Pair) {
        let roots = self.partition.roots(ids.first, ids.second);
        let row_differs = match self.has_cluster_columns() {
            true => self.cluster_rows.merge(self.isa, &self.instance, &self.partition, roots),
            false => [false; 2],
        };
        match &self.instance.graph {
            Some(graph) => {
                self.sparse.merge(self.isa, &self.instance, graph, &self.partition, roots);
                self.report_cluster_row_changes(roots, row_differs);
            }
            None => self.all_pairs.merge(self.isa, &self.instance, &self.partition, ids),
        }
        self.partition.merge(roots);
        self.record(ids, true);
    }

    #[inline]
    fn record(&mut self, ids: Pair, is_merge: bool) {
        self.last = Some(LastStep { ids, is_merge, fingerprint_before: self.fingerprint });
        // Ids are below 2^31, which leaves the top bit free.
        let step = u64::from(!is_merge) << 63 | u64::from(ids.first) << 32 | u64::from(ids.second);
        self.fingerprint = mix(self.fingerprint ^ step);
    }

    /// A side whose per-cluster columns changed has a new row for every one of its merges.
    fn report_cluster_row_changes(&mut self, roots: Roots, differs: [bool; 2]) {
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
