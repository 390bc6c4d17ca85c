//! Where each column lives in a packed row.
//!
//! A row is made of 16-byte *pieces* of three kinds, so that kernels need know only those.
//!
//! | Kind | Bytes | Hold |
//! |---|---|---|
//! | mixed | 0 to 6 | *narrow* codes: 2 bits for a column of 3 values, then 1 for a column of 2 |
//! | | 7 | a *wide* code, for a column of 4 to 16 values |
//! | | 8 to 15 | four means, as 16-bit fixed-point numbers |
//! | means | all | eight more |
//! | extremes | all | eight numbers: counts, then maxima and complemented minima |
//!
//! The paper's features make one mixed piece. No code straddles a nibble, which is what lets table
//! look-ups score a row.

use fearless_simd::Simd;

use crate::vector_kernels::specializes;
use std::ops::Range;

use crate::{Aggregate, Column, Domain};

/// The fixed-point form of a numeric column's maximum.
pub(crate) const FIXED_ONE: u16 = u16::MAX;

/// The bytes of a piece.
pub(crate) const PIECE: usize = 16;

pub(crate) type Piece = [u8; PIECE];

/// The byte of a mixed piece's wide code. Its narrow codes come before.
pub(crate) const WIDE_BYTE: usize = 7;

/// Columns of three values keep to a piece's first four bytes.
const TERNARY_PER_PIECE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Mixed { ternary_bits: usize },
    Means,
    Extremes { counts: usize },
}

impl Kind {
    /// Which of the piece's two 8-byte words hold means.
    #[inline(always)]
    pub const fn mean_words(self) -> Range<usize> {
        match self {
            Self::Mixed { .. } => 1..2,
            Self::Means => 0..2,
            Self::Extremes { .. } => 0..0,
        }
    }
}

/// The pieces of each kind in a row, which lie in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub mixed: usize,
    pub means: usize,
    pub extremes: usize,
    /// The columns of three values.
    ternary: usize,
    /// The columns that are counts.
    counts: usize,
}

impl Shape {
    #[inline(always)]
    pub const fn pieces(self) -> usize {
        self.mixed + self.means + self.extremes
    }

    /// Bytes in a row.
    #[inline(always)]
    pub const fn stride(self) -> usize {
        PIECE * self.pieces()
    }

    /// Calls `work` with each piece's index and kind. It is compiled once for each kind.
    #[inline(always)]
    pub fn for_each_piece(self, mut work: impl FnMut(usize, Kind)) {
        let share =
            |total: usize, each: usize, at: usize| total.saturating_sub(each * at).min(each);
        for at in 0..self.mixed {
            work(at, Kind::Mixed { ternary_bits: 2 * share(self.ternary, TERNARY_PER_PIECE, at) });
        }
        for at in 0..self.means {
            work(self.mixed + at, Kind::Means);
        }
        for at in 0..self.extremes {
            work(
                self.mixed + self.means + at,
                Kind::Extremes { counts: share(self.counts, 8, at) },
            );
        }
    }

    /// Calls `work` with the shape. It is compiled once more for a row of one mixed piece.
    #[inline(always)]
    pub fn with_constants<S: Simd, T>(self, _: S, mut work: impl FnMut(Self) -> T) -> T {
        if const { specializes::<S>() } && (self.mixed, self.pieces()) == (1, 1) {
            work(Self { mixed: 1, means: 0, extremes: 0, ..self })
        } else {
            work(self)
        }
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
    /// Reads the value from a row.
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
    let [ternary, binary, wide, means, counts, extremes] = [
        Section::Ternary,
        Section::Binary,
        Section::Wide,
        Section::Mean,
        Section::Count,
        Section::Extreme,
    ]
    .map(total);
    let mixed = (2 * ternary + binary)
        .div_ceil(8 * WIDE_BYTE)
        .max(ternary.div_ceil(TERNARY_PER_PIECE))
        .max(wide);
    let mut shape = Shape {
        mixed,
        means: means.saturating_sub(4 * mixed).div_ceil(8),
        extremes: (counts + extremes).div_ceil(8),
        ternary,
        counts,
    };
    // Even a constant is read from a row.
    shape.means += usize::from(!columns.is_empty() && shape.pieces() == 0);

    // The first bits of the places in each section, in `Section`'s order.
    let mut free: [Vec<usize>; 7] = Default::default();
    shape.for_each_piece(|at, kind| {
        let mut offer = |section: Section, bits: Range<usize>, size| {
            free[section as usize].extend(bits.step_by(size).map(|bit| 8 * PIECE * at + bit));
        };
        offer(Section::Mean, 64 * kind.mean_words().start..64 * kind.mean_words().end, 16);
        if let Kind::Mixed { ternary_bits } = kind {
            offer(Section::Ternary, 0..ternary_bits, 2);
            offer(Section::Binary, ternary_bits..8 * WIDE_BYTE, 1);
            offer(Section::Wide, 8 * WIDE_BYTE..64, 8);
        }
        if let Kind::Extremes { counts } = kind {
            offer(Section::Count, 0..16 * counts, 16);
            offer(Section::Extreme, 16 * counts..8 * PIECE, 16);
        }
    });
    let mut free = free.map(Vec::into_iter);
    let places = columns.iter().map(|column| {
        let (section, values) = section(column);
        let mask = match section {
            Section::Constant => return vec![Place { bit: 0, mask: 0, flip: 0 }],
            Section::Ternary => 0b11,
            Section::Binary => 0b1,
            Section::Wide => 0b1111,
            Section::Mean | Section::Count | Section::Extreme => FIXED_ONE,
        };
        let flip = if column.aggregate == Aggregate::Min { FIXED_ONE } else { 0 };
        free[section as usize].by_ref().take(values).map(|bit| Place { bit, mask, flip }).collect()
    });
    (shape, places.collect())
}

/// A count in fixed point: 4096 to each doubling, in four steps. It is read off the float's exponent and
/// first two mantissa bits, and so is the same on every platform.
#[inline(always)]
pub(crate) fn count_to_fixed(count: u32) -> u16 {
    let quarter_doublings = ((count as f32).to_bits() - 1f32.to_bits()) >> 21;
    (quarter_doublings << 10).min(u32::from(FIXED_ONE)) as u16
}
