//! The part of an instance that an agent may see.

use std::sync::Arc;

use super::graph::Graph;
use crate::vector_kernels::memory::Aligned;
use crate::vector_kernels::rows::planes::LANES;
use crate::{Row, Schema, Slot};

/// All that observations are made from. The gold clusters are kept apart from it.
pub(crate) struct Observable {
    /// Tells instances apart for caches.
    pub serial: u64,
    pub schema: Arc<Schema>,
    pub items: usize,
    /// `None` for all pairs.
    pub graph: Option<Graph>,
    /// A row for each slot. For all pairs this is the full square, so that an item's pairs are
    /// contiguous, padded to whole blocks for the scorer.
    pub pair_rows: Aligned<u8>,
    pub item_rows: Aligned<u8>,
    pub labels: Vec<String>,
}

impl Observable {
    /// The rows from one item's to the next in the square of all pairs.
    #[inline(always)]
    pub fn pitch(&self) -> usize {
        pitch(self.items)
    }

    /// The bytes from one item's rows to the next in the square of all pairs.
    #[inline(always)]
    pub fn run_bytes(&self) -> usize {
        self.pitch() * self.schema.pair.shape.stride()
    }

    /// An item's row with each other, under all pairs.
    #[inline(always)]
    pub fn rows_of(&self, item: u32) -> &[u8] {
        &self.pair_rows[item as usize * self.run_bytes()..][..self.run_bytes()]
    }

    /// An item's per-cluster columns.
    #[inline(always)]
    pub fn item_row(&self, item: u32) -> &[u8] {
        let stride = self.schema.cluster.shape.stride();
        &self.item_rows[item as usize * stride..][..stride]
    }

    /// The row of two single items, whose pair's row is at `index`.
    #[inline(always)]
    pub fn pair_row(&self, index: usize, items: [u32; 2]) -> Row<'_> {
        let stride = self.schema.pair.shape.stride();
        let pair = &self.pair_rows[index * stride..][..stride];
        let parts = [pair, self.item_row(items[0]), self.item_row(items[1])];
        Row { schema: &self.schema, parts, slot: Slot(index as u32), clusters: items }
    }

    pub fn slot_count(&self) -> usize {
        self.graph.as_ref().map_or(self.items * self.items, |graph| graph.edges.len())
    }
}

#[inline(always)]
pub(super) fn pitch(items: usize) -> usize {
    items.next_multiple_of(LANES)
}
