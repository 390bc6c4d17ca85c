//! Where each column lives in a packed row.
//!
//! | Section | Holds | Counters of a merged cell |
//! |---|---|---|
//! | narrow | 2 bits for each column of 3 values, then 1 for each of 2 | one for each bit |
//! | wide | a byte for each column of 4 to 16 values | 16 for each column |
//! | means | 16-bit levels | a sum for each |
//! | extremes | 16-bit levels: maxima, complemented minima and counts | none |
//!
//! The codes, the means and the extremes each fill whole 8-byte words, and no code straddles a
//! nibble, which is what lets table look-ups score a row.

use crate::{Aggregate, Column, Domain};

/// The fixed-point level of a numeric column's maximum.
pub(crate) const TOP_LEVEL: u16 = u16::MAX;

/// The sizes of a row's sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub ternary_bits: usize,
    pub narrow_bytes: usize,
    pub wide: usize,
    pub mean_words: usize,
    pub extreme_words: usize,
    /// Counts are the first extremes.
    pub counts: usize,
}

impl Shape {
    /// The paper's features. The kernels are compiled once more with these sizes as constants.
    pub const PAPER: Self = Self {
        ternary_bits: 14,
        narrow_bytes: 7,
        wide: 1,
        mean_words: 1,
        extreme_words: 0,
        counts: 0,
    };

    #[inline(always)]
    pub const fn narrow_words(self) -> usize {
        self.narrow_bytes.div_ceil(8)
    }

    #[inline(always)]
    pub const fn means_at(self) -> usize {
        (self.narrow_bytes + self.wide).next_multiple_of(8)
    }

    #[inline(always)]
    pub const fn extremes_at(self) -> usize {
        self.means_at() + 8 * self.mean_words
    }

    /// Bytes in a row.
    #[inline(always)]
    pub const fn stride(self) -> usize {
        self.extremes_at() + 8 * self.extreme_words
    }
}

/// The bits of one stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub bit: usize,
    pub mask: u16,
    /// Minima are stored complemented, so that one kernel takes both maxima and minima.
    pub flip: u16,
}

impl Place {
    /// Reads the value from a row that has a byte to spare after any code.
    #[inline(always)]
    pub fn read(self, row: &[u8]) -> u16 {
        let byte = self.bit / 8;
        ((u16::from_le_bytes([row[byte], row[byte + 1]]) >> (self.bit % 8)) & self.mask) ^ self.flip
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Constant,
    Ternary,
    Binary,
    Wide,
    Mean,
    Count,
    Extreme,
}

/// A column's section, and the number of values that it stores there.
fn section(column: &Column) -> (Section, usize) {
    match (&column.domain, column.aggregate) {
        (Domain::Nominal(values), Aggregate::Shares) => (Section::Mean, values.len()),
        (Domain::Nominal(values), _) => match values.len() {
            1 => (Section::Constant, 1),
            2 => (Section::Binary, 1),
            3 => (Section::Ternary, 1),
            _ => (Section::Wide, 1),
        },
        (Domain::Count, _) => (Section::Count, 1),
        (_, Aggregate::Mean) => (Section::Mean, 1),
        _ => (Section::Extreme, 1),
    }
}

/// The shape of a row of these columns, and the places of each one's values.
pub(crate) fn lay_out(columns: &[&Column]) -> (Shape, Vec<Vec<Place>>) {
    let total = |wanted| -> usize {
        columns.iter().map(|column| section(column)).filter(|s| s.0 == wanted).map(|s| s.1).sum()
    };
    let ternary_bits = 2 * total(Section::Ternary);
    let mut shape = Shape {
        ternary_bits,
        narrow_bytes: (ternary_bits + total(Section::Binary)).div_ceil(8),
        wide: total(Section::Wide),
        mean_words: total(Section::Mean).div_ceil(4),
        extreme_words: (total(Section::Count) + total(Section::Extreme)).div_ceil(4),
        counts: total(Section::Count),
    };
    // `Place::read` takes two bytes, so a row must not be empty or end with a code.
    if !columns.is_empty() && shape.stride() <= shape.narrow_bytes + shape.wide {
        shape.extreme_words = 1;
    }

    // The next free bit, the bits that a value takes, and its mask, in `Section`'s order.
    let mut cursors = [
        (0, 0, 0),
        (0, 2, 0b11),
        (ternary_bits, 1, 0b1),
        (8 * shape.narrow_bytes, 8, 0b1111),
        (8 * shape.means_at(), 16, TOP_LEVEL),
        (8 * shape.extremes_at(), 16, TOP_LEVEL),
        (8 * shape.extremes_at() + 16 * shape.counts, 16, TOP_LEVEL),
    ];
    let places = columns.iter().map(|column| {
        let (section, values) = section(column);
        let (next, bits, mask) = &mut cursors[section as usize];
        let flip = if column.aggregate == Aggregate::Min { TOP_LEVEL } else { 0 };
        let places = (0..values)
            .map(|value| Place { bit: *next + value * *bits, mask: *mask, flip })
            .collect();
        *next += values * *bits;
        places
    });
    (shape, places.collect())
}

/// A count's level: 4096 to each doubling, in four steps. It is read off the float's exponent and
/// first two mantissa bits, and so is the same on every platform.
#[inline(always)]
pub(crate) fn count_level(count: u32) -> u16 {
    let quarter_doublings = ((count as f32).to_bits() - 1f32.to_bits()) >> 21;
    (quarter_doublings << 10).min(u32::from(TOP_LEVEL)) as u16
}
