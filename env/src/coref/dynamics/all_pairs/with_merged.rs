//! A new cluster's cell with each other merged cluster.
//!
//! That cell is the sum of what each of the two joined clusters contributes. One that had several
//! members already has a cell with the other cluster, which is added whole. A singleton has none, so
//! its rows with the other cluster's members are added one by one.

use corefgym_common::dispatch;
use fearless_simd::Simd;

use super::{AllPairs, Merged, Union};
use crate::Partition;
use crate::instance::Observable;
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::cells::Writer;
use crate::vector_kernels::rows::layout::Shape;
use crate::vector_kernels::rows::sum::Addends;

impl AllPairs {
    /// Asks for the cells that a merge will read and write, which lie far apart.
    pub fn prefetch_merge(&self, instance: &Observable, ids: [u32; 2]) {
        let shape = instance.schema.pair.shape;
        self.by_size
            .iter()
            .for_each(|&id| prefetch(std::slice::from_ref(&self.merged[usize::from(id)])));
        if let Some(run) = self.spare_runs.peek() {
            run.prefetch(instance.run_bytes(), shape, self.by_size.len() + self.free_places.len());
        }
        for part in ids.iter().filter_map(|&id| self.merged[id as usize].as_ref()) {
            let others =
                self.by_size.iter().filter_map(|&id| self.merged[usize::from(id)].as_ref());
            for other in others.filter(|other| other.born != part.born) {
                part.cell_with(shape, other).counters.into_iter().for_each(prefetch);
            }
        }
    }
}

impl Merged {
    #[inline(always)]
    fn cell_with<'a>(&'a self, shape: Shape, other: &'a Self) -> Cell<'a> {
        let (newer, older) = if self.born > other.born { (self, other) } else { (other, self) };
        newer.run.get(shape, older.address, self.size * other.size)
    }
}

impl Union<'_> {
    #[inline]
    pub(super) fn with_merged(self, all_pairs: &AllPairs, run: &mut Writer<'_>) {
        let shape = self.instance.schema.pair.shape;
        dispatch!(self.isa, simd => {
            shape.with_constants(simd, #[inline(always)] |shape| self.fill(simd, shape, all_pairs, run));
        });
    }

    /// A loop for each case, so that none tests the kinds of its cells again.
    #[inline(always)]
    fn fill<S: Simd>(self, simd: S, shape: Shape, all_pairs: &AllPairs, run: &mut Writer<'_>) {
        let rows = |side: usize| self.instance.rows_of(self.ids[side]);
        match self.parts {
            [None, None] => self.sum_each(simd, shape, all_pairs, [], [rows(0), rows(1)], run),
            [Some(part), None] | [None, Some(part)] => {
                let alone = rows(usize::from(self.parts[0].is_some()));
                self.sum_each(simd, shape, all_pairs, [part], [alone], run);
            }
            [Some(first), Some(second)] => {
                self.sum_each(simd, shape, all_pairs, [first, second], [], run)
            }
        }
    }

    #[inline(always)]
    fn sum_each<S: Simd, const MERGED: usize, const ALONE: usize>(
        self,
        simd: S,
        shape: Shape,
        all_pairs: &AllPairs,
        merged: [&Merged; MERGED],
        alone: [&[u8]; ALONE],
        run: &mut Writer<'_>,
    ) {
        for &id in &all_pairs.by_size {
            let Some(other) = &all_pairs.merged[usize::from(id)] else { continue };
            let mut cells = [Cell { row: &[], counters: None, count: 0 }; MERGED];
            for (cell, part) in cells.iter_mut().zip(merged) {
                *cell = part.cell_with(shape, other);
            }
            let sum =
                Sum { cells, alone, partition: self.partition, id: id.into(), size: other.size };
            run.set_sum(simd, shape, other.address, sum);
        }
    }
}

/// Some cells, and some singletons' rows with each member of a cluster.
#[derive(Clone, Copy)]
struct Sum<'a, const MERGED: usize, const ALONE: usize> {
    cells: [Cell<'a>; MERGED],
    alone: [&'a [u8]; ALONE],
    partition: &'a Partition,
    id: u32,
    size: u32,
}

impl<const MERGED: usize, const ALONE: usize> Addends for Sum<'_, MERGED, ALONE> {
    #[inline(always)]
    fn count(self) -> u32 {
        self.cells.iter().map(|cell| cell.count).sum::<u32>() + ALONE as u32 * self.size
    }

    #[inline(always)]
    fn for_each(self, shape: Shape, mut visit: impl FnMut(Cell<'_>)) {
        for cell in &self.cells {
            visit(*cell);
        }
        if ALONE == 0 {
            return;
        }
        // A merged cluster has two members at least.
        let mut member = self.partition.next(self.id);
        for rows in &self.alone {
            visit(Cell::single(shape, rows, self.id));
            visit(Cell::single(shape, rows, member));
        }
        for _ in 2..self.size {
            member = self.partition.next(member);
            for rows in &self.alone {
                visit(Cell::single(shape, rows, member));
            }
        }
    }
}
