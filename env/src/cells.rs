//! Cells: aggregated rows, with the counters that let two of them merge without revisiting pairs.
//!
//! A cell of one pair is just its row. Up to 255 pairs it counts in bytes, and beyond that in
//! 32-bit words, so no count wraps.

use fearless_simd::Simd;

use crate::layout::Shape;
use crate::memory::{Aligned, empty};
use crate::sum::{Large, Small, add, counter_bytes, widen};

/// The most pairs that byte counters hold.
pub(crate) const SMALL_LIMIT: u32 = u8::MAX as u32;

/// A borrowed cell.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub row: &'a [u8],
    /// `None` for a single pair.
    pub counters: Option<&'a [u8]>,
    pub count: u32,
}

impl<'a> Cell<'a> {
    /// The cell of the pair whose row is at `index` of `rows`.
    #[inline(always)]
    pub fn single(shape: Shape, rows: &'a [u8], index: u32) -> Self {
        Self { row: &rows[span(index, shape.stride())], counters: None, count: 1 }
    }
}

#[inline(always)]
fn span(index: u32, size: usize) -> std::ops::Range<usize> {
    index as usize * size..(index as usize + 1) * size
}

/// Storage for cells of at least two pairs. The owner knows each one's count.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    rows: Aligned<u8>,
    small: Aligned<u8>,
    /// Allocated only for the cells that need it.
    large: Vec<Vec<u8>>,
}

/// Views of [`Cells`], whose slices a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rows: &'a [u8],
    small: &'a [u8],
    large: &'a [Vec<u8>],
}

pub(crate) struct Writer<'a> {
    rows: &'a mut [u8],
    small: &'a mut [u8],
    large: &'a mut Vec<Vec<u8>>,
}

impl Default for Cells {
    fn default() -> Self {
        Self { rows: empty(), small: empty(), large: Vec::new() }
    }
}

impl Cells {
    /// The bytes that a cell of few pairs takes.
    pub fn bytes_per_cell(shape: Shape) -> usize {
        shape.stride() + counter_bytes::<Small>(shape)
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader<'_> {
        Reader { rows: &self.rows, small: &self.small, large: &self.large }
    }

    /// A writer with room for at least `cells` cells.
    #[inline(always)]
    pub fn writer(&mut self, shape: Shape, cells: usize) -> Writer<'_> {
        for (bytes, size) in
            [(&mut self.rows, shape.stride()), (&mut self.small, counter_bytes::<Small>(shape))]
        {
            if bytes.len() < cells * size {
                bytes.resize(cells * size, 0);
            }
        }
        Writer { rows: &mut self.rows, small: &mut self.small, large: &mut self.large }
    }
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn get(self, shape: Shape, index: u32, count: u32) -> Cell<'a> {
        let counters = match count {
            ..=SMALL_LIMIT => &self.small[span(index, counter_bytes::<Small>(shape))],
            _ => &self.large[index as usize][..counter_bytes::<Large>(shape)],
        };
        Cell { counters: Some(counters), count, ..Cell::single(shape, self.rows, index) }
    }
}

impl Writer<'_> {
    /// Stores a copy of a cell of at least two pairs.
    pub fn set(&mut self, shape: Shape, index: u32, cell: Cell<'_>) {
        self.rows[span(index, shape.stride())].copy_from_slice(cell.row);
        let counters = match cell.count {
            ..=SMALL_LIMIT => &mut self.small[span(index, counter_bytes::<Small>(shape))],
            _ => large_counters(self.large, shape, index),
        };
        counters.copy_from_slice(cell.counters.unwrap_or_default());
    }

    /// Stores the aggregate of the pairs of `x` and `y`.
    #[inline(always)]
    pub fn set_sum<S: Simd>(
        &mut self,
        simd: S,
        shape: Shape,
        index: u32,
        x: Cell<'_>,
        y: Cell<'_>,
    ) {
        let row = &mut self.rows[span(index, shape.stride())];
        // Testing the parts too lets the compiler drop their large forms from this path.
        if x.count <= SMALL_LIMIT && y.count <= SMALL_LIMIT && x.count + y.count <= SMALL_LIMIT {
            let counters = &mut self.small[span(index, counter_bytes::<Small>(shape))];
            return add::<S, Small>(simd, shape, x, y, row, counters);
        }
        let mut widened = [Vec::new(), Vec::new()];
        let [for_x, for_y] = &mut widened;
        let (x, y) = (with_large_counters(shape, x, for_x), with_large_counters(shape, y, for_y));
        add::<S, Large>(simd, shape, x, y, row, large_counters(self.large, shape, index));
    }
}

#[inline(always)]
fn with_large_counters<'a>(shape: Shape, cell: Cell<'a>, buffer: &'a mut Vec<u8>) -> Cell<'a> {
    match cell.counters {
        Some(small) if cell.count <= SMALL_LIMIT => {
            *buffer = widen(shape, small);
            Cell { counters: Some(&buffer[..counter_bytes::<Large>(shape)]), ..cell }
        }
        _ => cell,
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
