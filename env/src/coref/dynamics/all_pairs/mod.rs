//! The rows of every pair of clusters.
//!
//! Two singletons' row is the instance's, so a reset copies nothing. A merge writes one new *run*:
//! the new cluster's row with every other, indexed by id. A pair's row is in the run of whichever
//! cluster is newer, so a run never changes once written, and clones share it.
//!
//! Its rows with singletons come [sixteen at a time](with_items). Those with merged clusters come
//! [one by one](with_merged), with counters for later merges to add. A merge costs O(n).

mod with_items;
mod with_merged;

use std::sync::Arc;

use corefgym_common::simd::InstructionSet;

pub(crate) use self::with_items::prefetch_rows;
use super::CannotLink;
use crate::Pair;
use crate::Partition;
use crate::instance::Observable;
use crate::vector_kernels::bits::set_bits;
use crate::vector_kernels::memory::{Buffer, Spare};
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::cells::Address;
use crate::vector_kernels::rows::cells::Cells;
use crate::vector_kernels::rows::counters::{Small, counter_bytes};
use crate::vector_kernels::rows::layout::Shape;
use crate::vector_kernels::rows::planes::LANES;

#[derive(Clone, Debug, Default)]
pub(crate) struct AllPairs {
    /// A bit for each item that is still alone.
    singletons: Vec<u64>,
    /// A bit for each cluster's id.
    clusters: Vec<u64>,
    /// By id.
    merged: Vec<Option<Merged>>,
    /// The ids of merged clusters, oldest first.
    by_age: Vec<u16>,
    /// The same, largest first, which makes loops over their members predictable.
    by_size: Vec<u16>,
    /// Places for counters that clusters have given up.
    free_places: Vec<u32>,
    merges: u32,
    spare_runs: Spare<Cells>,
    spare_totals: Spare<Buffer>,
}

#[derive(Clone, Debug)]
struct Merged {
    size: u32,
    born: u32,
    /// Where newer clusters' runs hold their cell with it.
    address: Address,
    run: Arc<Cells>,
    /// Only a large cluster has them.
    totals: Option<Arc<Buffer>>,
}

/// One cluster's rows with other clusters, indexed by their ids.
pub(crate) struct Run<'a> {
    pub owner: u32,
    pub rows: &'a [u8],
    /// A bit for each id whose row here is current.
    pub current: &'a [u64],
    /// No lower id is current.
    pub from: u32,
    /// Its length, in blocks of rows.
    pub blocks: usize,
}

impl AllPairs {
    /// The most bytes that an episode needs, over the square of its items. At worst all items are
    /// in pairs, each of which has a row with every item and counters with every pair.
    pub fn most_bytes(shape: Shape) -> usize {
        shape.stride() / 2 + counter_bytes::<Small>(shape) / 4 + with_items::most_bytes(shape)
    }

    pub fn reset(&mut self, items: usize) {
        while let Some(id) = self.by_age.pop() {
            let cluster = self.merged[usize::from(id)].take();
            self.recycle(cluster);
        }
        self.by_size.clear();
        self.free_places.clear();
        self.merged.resize(items, None);
        self.singletons.clear();
        self.singletons.extend(
            (0..items).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(items)),
        );
        self.clusters.clone_from(&self.singletons);
        self.merges = 0;
    }

    /// The ids of the clusters from item `from` on.
    #[inline]
    pub fn ids(&self, from: u32) -> impl Iterator<Item = u32> + '_ {
        let words = self.clusters.get(from as usize / 64..).unwrap_or_default();
        set_bits(words).map(move |bit| from / 64 * 64 + bit).filter(move |&id| id >= from)
    }

    /// The row of clusters `a` and `b`.
    #[inline]
    pub fn row<'a>(&'a self, instance: &'a Observable, a: u32, b: u32) -> &'a [u8] {
        let born = |id: u32| self.merged[id as usize].as_ref().map_or(0, |cluster| cluster.born);
        let (newer, older) = if born(a) >= born(b) { (a, b) } else { (b, a) };
        Cell::single(instance.schema.pair.shape, self.rows_of(instance, newer), older).row
    }

    #[inline(always)]
    pub fn rows_of<'a>(&'a self, instance: &'a Observable, id: u32) -> &'a [u8] {
        match &self.merged[id as usize] {
            Some(cluster) => &cluster.run.rows,
            None => &instance.pair_rows[id as usize * instance.run_bytes()..],
        }
    }

    /// Visits every `step`th of some runs that between them hold each legal merge's row once. The first
    /// is the newest cluster's.
    #[inline(always)]
    pub fn for_each_run(
        &self,
        instance: &Observable,
        cannot_link: &CannotLink,
        step: usize,
        current: &mut Vec<u64>,
        mut visit: impl FnMut(Run<'_>),
    ) {
        current.clone_from(&self.clusters);
        let (merged, alone) = (
            self.by_age.iter().rev().map(|&id| (id.into(), 0)),
            set_bits(&self.singletons).map(|id| (id, id)),
        );
        let (mut skip, mut allowed) = (0, Vec::new());
        for (owner, from) in merged.chain(alone) {
            current[owner as usize / 64] ^= 1 << (owner % 64);
            if skip == 0 {
                let partners = cannot_link.of(owner);
                if !partners.is_empty() {
                    allowed.clone_from(current);
                    partners.iter().for_each(|id| allowed[*id as usize / 64] &= !(1 << (id % 64)));
                }
                visit(Run {
                    owner,
                    rows: self.rows_of(instance, owner),
                    current: if partners.is_empty() { current } else { &allowed },
                    from,
                    blocks: instance.pitch() / LANES,
                });
                if step == usize::MAX {
                    return;
                }
                skip = step;
            }
            skip -= 1;
        }
    }

    /// Merges two clusters of `partition`, which does not know of it yet.
    pub fn merge(
        &mut self,
        isa: InstructionSet,
        instance: &Observable,
        partition: &Partition,
        ids: Pair,
    ) {
        let ids @ [kept, gone] = [ids.first, ids.second];
        let parts = [self.remove(kept), self.remove(gone)];
        self.clusters[gone as usize / 64] &= !(1 << (gone % 64));
        let (shape, size) =
            (instance.schema.pair.shape, partition.size(kept) + partition.size(gone));
        let union = Union { isa, instance, partition, ids, parts: &parts, size };

        let places = (self.by_age.len() + self.free_places.len()) as u32;
        let mut run = self.spare_runs.take();
        let end = Address { row: instance.pitch() as u32, counters: places };
        let mut writer = Arc::make_mut(&mut run).writer(shape, end);
        let totals = union.with_items(writer.rows, &mut self.spare_totals);
        union.with_merged(self, &mut writer);

        self.merges += 1;
        let address = Address { row: kept, counters: self.free_places.pop().unwrap_or(places) };
        self.merged[kept as usize] = Some(Merged { size, born: self.merges, address, run, totals });
        self.by_age.push(kept as u16);
        let at = match size {
            2 => self.by_size.len(),
            _ => self.by_size.partition_point(|&id| partition.size(id.into()) >= size),
        };
        self.by_size.insert(at, kept as u16);
        parts.into_iter().for_each(|part| self.recycle(part));
    }

    /// Takes a cluster out of every list but that of the ids.
    #[inline]
    fn remove(&mut self, id: u32) -> Option<Merged> {
        self.singletons[id as usize / 64] &= !(1 << (id % 64));
        let cluster = self.merged[id as usize].take()?;
        for ids in [&mut self.by_age, &mut self.by_size] {
            ids.iter().position(|&other| u32::from(other) == id).map(|at| ids.remove(at));
        }
        self.free_places.push(cluster.address.counters);
        Some(cluster)
    }

    #[inline]
    fn recycle(&mut self, cluster: Option<Merged>) {
        if let Some(Merged { run, totals, .. }) = cluster {
            self.spare_runs.give(run);
            totals.into_iter().for_each(|totals| self.spare_totals.give(totals));
        }
    }
}

/// Two clusters that are becoming one.
#[derive(Clone, Copy)]
struct Union<'a> {
    isa: InstructionSet,
    instance: &'a Observable,
    partition: &'a Partition,
    ids: [u32; 2],
    /// `None` for a singleton.
    parts: &'a [Option<Merged>; 2],
    size: u32,
}
