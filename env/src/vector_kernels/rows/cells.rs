//! Storage for [cells](super::cell).

use super::cell::{Cell, SMALL_LIMIT, span};
use corefgym_common::dispatch;
use corefgym_common::simd::InstructionSet;
use fearless_simd::Simd;

use crate::vector_kernels::memory::{Buffer, prefetch};
use crate::vector_kernels::rows::counters::{Large, Small, counter_bytes};
use crate::vector_kernels::rows::layout::Shape;
use crate::vector_kernels::rows::sum::{Addends, add};

/// Storage for cells of at least two pairs. The owner knows each one's count, and where its row and
/// its counters are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    pub rows: Buffer,
    small: Buffer,
    /// Allocated only for the cells that need it.
    large: Vec<Vec<u8>>,
}

/// The index of a cell's row, and that of its counters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub row: u32,
    pub counters: u32,
}

impl From<u32> for Address {
    #[inline(always)]
    fn from(index: u32) -> Self {
        Self { row: index, counters: index }
    }
}

/// A view of [`Cells`], whose slices a loop can keep in registers.
pub(crate) struct Writer<'a> {
    pub rows: &'a mut [u8],
    small: &'a mut [u8],
    large: &'a mut Vec<Vec<u8>>,
}

impl Cells {
    #[inline(always)]
    pub fn get(&self, shape: Shape, at: Address, count: u32) -> Cell<'_> {
        let counters = match count {
            ..=SMALL_LIMIT => &self.small[span(at.counters, counter_bytes::<Small>(shape))],
            _ => &self.large[at.counters as usize][..counter_bytes::<Large>(shape)],
        };
        Cell { counters: Some(counters), count, ..Cell::single(shape, &self.rows, at.row) }
    }

    pub fn prefetch(&self, row_bytes: usize, shape: Shape, counters: usize) {
        prefetch(&self.rows[..row_bytes.min(self.rows.len())]);
        prefetch(&self.small[..(counters * counter_bytes::<Small>(shape)).min(self.small.len())]);
    }

    /// A writer with room for the cells before `end`.
    #[inline(always)]
    pub fn writer(&mut self, shape: Shape, end: Address) -> Writer<'_> {
        Writer {
            rows: self.rows.at_least(end.row as usize * shape.stride()),
            small: self.small.at_least(end.counters as usize * counter_bytes::<Small>(shape)),
            large: &mut self.large,
        }
    }

    /// The aggregate of two cells, which it keeps as its first.
    pub fn sum(&mut self, isa: InstructionSet, shape: Shape, cells: [Cell<'_>; 2]) -> Cell<'_> {
        dispatch!(isa, simd => {
            self.writer(shape, 1.into()).set_sum(simd, shape, 0.into(), cells);
        });
        self.get(shape, 0.into(), cells.count())
    }

    /// Stores a copy of a cell of at least two pairs.
    pub fn set(&mut self, shape: Shape, index: u32, cell: Cell<'_>) {
        let Writer { rows, small, large } = self.writer(shape, (index + 1).into());
        rows[span(index, shape.stride())].copy_from_slice(cell.row);
        let counters = match cell.count {
            ..=SMALL_LIMIT => &mut small[span(index, counter_bytes::<Small>(shape))],
            _ => large_counters(large, shape, index),
        };
        counters.copy_from_slice(cell.counters.unwrap_or_default());
    }
}

impl Writer<'_> {
    /// Stores the aggregate of some cells.
    #[inline(always)]
    pub fn set_sum<S: Simd>(&mut self, simd: S, shape: Shape, at: Address, cells: impl Addends) {
        let row = &mut self.rows[span(at.row, shape.stride())];
        if cells.count() <= SMALL_LIMIT {
            let counters = &mut self.small[span(at.counters, counter_bytes::<Small>(shape))];
            add::<S, Small>(simd, shape, cells, row, counters);
        } else {
            add::<S, Large>(
                simd,
                shape,
                cells,
                row,
                large_counters(self.large, shape, at.counters),
            );
        }
    }
}

#[inline(always)]
fn large_counters(large: &mut Vec<Vec<u8>>, shape: Shape, index: u32) -> &mut [u8] {
    let (index, size) = (index as usize, counter_bytes::<Large>(shape));
    if large.get(index).is_none_or(|counters| counters.len() < size) {
        large.resize(large.len().max(index + 1), Vec::new());
        large[index].resize(size, 0);
    }
    &mut large[index][..size]
}
