//! The per-cluster columns of each cluster.

use corefgym_common::simd::InstructionSet;

use crate::coref::dynamics::partition::{Partition, Roots};
use crate::instance::Observable;
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::cells::Cells;

/// Cells of items rather than pairs, by root.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClusterRows {
    cells: Cells,
    scratch: Cells,
}

impl ClusterRows {
    /// The cell of an item's cluster.
    #[inline]
    pub fn cell<'a>(
        &'a self,
        instance: &'a Observable,
        partition: &Partition,
        item: u32,
    ) -> Cell<'a> {
        let shape = instance.schema.cluster.shape;
        match partition.size(item) {
            1 => Cell::single(shape, &instance.item_rows, item),
            size => self.cells.get(shape, partition.root(item).into(), size),
        }
    }

    /// Merges two clusters of `partition`, which does not know of it yet, and tells whether the new
    /// row differs from the larger one's and from the smaller one's.
    pub fn merge(
        &mut self,
        isa: InstructionSet,
        instance: &Observable,
        partition: &Partition,
        roots: Roots,
    ) -> [bool; 2] {
        let shape = instance.schema.cluster.shape;
        let mut scratch = std::mem::take(&mut self.scratch);
        let [x, y] = [roots.larger, roots.smaller].map(|root| self.cell(instance, partition, root));
        let sum = scratch.sum(isa, shape, [x, y]);
        let differs = [x.row != sum.row, y.row != sum.row];
        self.cells.set(shape, roots.larger, sum);
        self.scratch = scratch;
        differs
    }
}
