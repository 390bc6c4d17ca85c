//! The cells of clusters that candidate edges join.
//!
//! A merge lives in the slot of its earliest edge. Joining two clusters visits only the smaller
//! one's edges, so an episode costs O(edges × log n) even when one entity is huge.

use std::hash::{BuildHasher, Hasher};

use corefgym_common::simd::InstructionSet;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::Pair;
use crate::coref::dynamics::partition::{Partition, Roots};
use crate::instance::Observable;
use crate::instance::graph::Graph;
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::cells::Cells;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sparse {
    slots: Vec<Occupant>,
    /// The slot of each pair of roots, unless both are singletons, whose slot is their edge.
    by_roots: HashMap<Pair, u32, Nearby>,
    cells: Cells,
    allocated: u32,
    free: Vec<u32>,
    scratch: Cells,
    /// The slots that a merge is about to combine.
    pending: Vec<[u32; 2]>,
    pub merge_count: usize,
    /// The slots that the last merge changed or emptied.
    pub changed: Vec<u32>,
    pub vanished: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Occupant {
    /// 0 if the slot is empty, and 1 while the instance's row serves.
    edges: u32,
    cell: u32,
}

/// Hashes a pair of items so that pairs near each other in the document land near each other in the
/// table. A merge then touches a few cache lines of it, however long the document.
#[derive(Clone, Copy, Debug, Default)]
struct Nearby {
    /// Each sum of two items has 2 to this power buckets: enough for the graph's edges.
    spread: u32,
    sum: u64,
    mixed: u64,
}

impl BuildHasher for Nearby {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for Nearby {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, item: u32) {
        self.sum += u64::from(item);
        self.mixed = (self.mixed ^ u64::from(item)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// The low bits choose the bucket, and the top seven tell its entries apart.
    #[inline]
    fn finish(&self) -> u64 {
        let within = (self.mixed >> 32) & ((1 << self.spread) - 1);
        (self.mixed & (0xfe << 56)) | (self.sum << self.spread) | within
    }
}

impl Sparse {
    pub fn reset(&mut self, graph: &Graph, items: usize) {
        self.slots.clear();
        self.slots.resize(graph.edges.len(), Occupant { edges: 1, cell: 0 });
        let spread = (2 * graph.edges.len() / (3 * items.max(1))).next_power_of_two().ilog2();
        if self.by_roots.hasher().spread != spread {
            self.by_roots = HashMap::with_hasher(Nearby { spread, ..Nearby::default() });
        }
        self.by_roots.clear();
        self.free.clear();
        (self.allocated, self.merge_count) = (0, graph.edges.len());
    }

    #[inline]
    pub fn is_occupied(&self, slot: u32) -> bool {
        self.slots.get(slot as usize).is_some_and(|occupant| occupant.edges > 0)
    }

    #[inline(always)]
    pub fn cell<'a>(&'a self, instance: &'a Observable, slot: u32) -> Cell<'a> {
        let shape = instance.schema.pair.shape;
        match self.slots[slot as usize] {
            Occupant { edges: 1, .. } => Cell::single(shape, &instance.pair_rows, slot),
            Occupant { edges, cell } => self.cells.get(shape, cell.into(), edges),
        }
    }

    pub fn slot_between(&self, graph: &Graph, partition: &Partition, roots: Roots) -> Option<u32> {
        match partition.size(roots.larger) {
            1 => graph.edge_between(roots.larger, roots.smaller),
            _ => self.by_roots.get(&Pair::new(roots.larger, roots.smaller)).copied(),
        }
    }

    /// The slots of the merges of an item's cluster.
    pub fn slots_of<'a>(
        &'a self,
        graph: &'a Graph,
        partition: &'a Partition,
        item: u32,
    ) -> impl Iterator<Item = u32> + 'a {
        let edges = partition.members(item).flat_map(|member| graph.incident(member));
        edges.map(|&(_, edge)| edge).filter(|&edge| self.is_occupied(edge))
    }

    /// Merges two clusters of `partition`, which does not know of it yet.
    pub fn merge(
        &mut self,
        isa: InstructionSet,
        instance: &Observable,
        graph: &Graph,
        partition: &Partition,
        roots: Roots,
    ) {
        self.changed.clear();
        self.vanished.clear();
        let edges = || partition.members(roots.smaller).flat_map(|member| graph.incident(member));
        let stride = instance.schema.pair.shape.stride();
        for &(_, slot) in edges() {
            prefetch(std::slice::from_ref(&self.slots[slot as usize]));
            prefetch(&instance.pair_rows[slot as usize * stride..][..stride.min(1)]);
        }
        if partition.size(roots.larger) == 1 {
            for &(neighbour, edge) in graph.incident(roots.larger) {
                if partition.size(neighbour) == 1 {
                    self.by_roots.insert(Pair::new(roots.larger, neighbour), edge);
                }
            }
        }
        for &(neighbour, slot) in edges() {
            if !self.is_occupied(slot) {
                continue;
            }
            let other = partition.root(neighbour);
            if other == roots.larger || partition.size(other) + partition.size(roots.smaller) > 2 {
                self.by_roots.remove(&Pair::new(roots.smaller, other));
            }
            if other == roots.larger {
                self.vacate(slot);
                continue;
            }
            match self.by_roots.entry(Pair::new(roots.larger, other)) {
                Entry::Vacant(entry) => drop(entry.insert(slot)),
                Entry::Occupied(mut entry) => {
                    let (kept, gone) = (slot.min(*entry.get()), slot.max(*entry.get()));
                    entry.insert(kept);
                    self.pending.push([kept, gone]);
                    for cell in [kept, gone].map(|slot| self.cell(instance, slot)) {
                        prefetch(cell.row);
                        cell.counters.into_iter().for_each(prefetch);
                    }
                }
            }
        }
        // In a long document these cells lie far apart, and by now they have loaded.
        while let Some([kept, gone]) = self.pending.pop() {
            self.combine(isa, instance, kept, gone);
        }
        self.merge_count -= self.vanished.len();
    }

    fn combine(&mut self, isa: InstructionSet, instance: &Observable, kept: u32, gone: u32) {
        let shape = instance.schema.pair.shape;
        let mut scratch = std::mem::take(&mut self.scratch);
        let sum = scratch.sum(isa, shape, [kept, gone].map(|slot| self.cell(instance, slot)));

        self.vacate(gone);
        let cell = match self.slots[kept as usize] {
            Occupant { edges: 1, .. } => self.free.pop().unwrap_or_else(|| {
                self.allocated += 1;
                self.allocated - 1
            }),
            occupant => occupant.cell,
        };
        self.cells.set(shape, cell, sum);
        self.slots[kept as usize] = Occupant { edges: sum.count, cell };
        self.scratch = scratch;
        self.changed.push(kept);
    }

    fn vacate(&mut self, slot: u32) {
        let occupant = &mut self.slots[slot as usize];
        if std::mem::take(&mut occupant.edges) > 1 {
            self.free.push(occupant.cell);
        }
        self.vanished.push(slot);
    }
}
