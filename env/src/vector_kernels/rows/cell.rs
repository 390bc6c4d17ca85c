//! A cell is an aggregated row, with the counters that let two rows merge without revisiting pairs.
//!
//! A cell of one pair is just its row. Up to 255 pairs it counts in bytes, and beyond that in
//! 32-bit words, so no count wraps.

use super::layout::Shape;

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
pub(super) fn span(index: u32, size: usize) -> std::ops::Range<usize> {
    index as usize * size..(index as usize + 1) * size
}
