//! The two widths of a cell's counters, and where those of each piece lie.

use bytemuck::pod_read_unaligned;
use fearless_simd::prelude::*;
use fearless_simd::{
    SimdIntElement, f32x4, i32x4, u8x16, u8x64, u16x8, u32x4, u32x16, u64x2, u64x4,
};

use crate::vector_kernels::memory::{increase, load};
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::cell::SMALL_LIMIT;
use crate::vector_kernels::rows::layout::{Kind, Piece, Shape};
use crate::vector_kernels::rows::pack::ROUNDER;

/// The integer types of a cell's counters.
pub(crate) trait Width {
    type Count: SimdIntElement + 'static;
    /// Four sums of numbers.
    type Sums;
    /// 64 bytes of counts.
    type Narrow<S: Simd>: SimdInt<S, Element = Self::Count>;
    /// 16 counts.
    type Wide<S: Simd>: SimdInt<S, Element = Self::Count>;

    /// A 1 among zeros, from which any one-hot vector of 16 is one load.
    const ONE_HOT: &[Self::Count; 31];

    fn count(count: u32) -> Self::Count;

    /// The counts from `lane` on of a cell of `count` pairs, whose counters may be narrower.
    fn votes<S: Simd, V: SimdInt<S, Element = Self::Count>>(
        simd: S,
        counters: &[u8],
        count: u32,
        lane: usize,
    ) -> V;

    /// The code with the most votes, and the lowest on a tie.
    #[inline(always)]
    fn commonest<S: Simd>(votes: Self::Wide<S>) -> u8 {
        votes.simd_eq(votes.reduce_max()).to_bitmask().trailing_zeros() as u8
    }

    /// Adds one word of a part's means to `sums`.
    fn add_numbers<S: Simd>(simd: S, part: Part<'_>, word: usize, sums: &mut [u8]);

    /// The nearest fixed-point numbers to the means, ties to even. Both widths' floats are precise enough.
    fn means<S: Simd>(simd: S, sums: &[u8], count: u32) -> [u8; 8];
}

pub(crate) struct Small;
pub(crate) struct Large;

impl Width for Small {
    type Count = u8;
    type Sums = [u32; 4];
    type Narrow<S: Simd> = u8x64<S>;
    type Wide<S: Simd> = u8x16<S>;

    const ONE_HOT: &[u8; 31] = &{
        let mut window = [0; 31];
        window[15] = 1;
        window
    };

    #[inline(always)]
    fn count(count: u32) -> u8 {
        count as u8
    }

    #[inline(always)]
    fn votes<S: Simd, V: SimdInt<S, Element = u8>>(
        simd: S,
        counters: &[u8],
        _: u32,
        lane: usize,
    ) -> V {
        load(simd, &counters[lane..])
    }

    /// x86 finds the least of eight 16-bit keys in one instruction.
    #[inline(always)]
    fn commonest<S: Simd>(votes: u8x16<S>) -> u8 {
        let (low, high) = u8x16::from_fn(votes.simd, |code| code as u8).interleave(!votes);
        let keys = low.bitcast::<u16x8<S>>().min(high.bitcast::<u16x8<S>>());
        #[cfg(target_arch = "x86_64")]
        if let Some(sse) = votes.simd.level().as_sse4_2() {
            return least(sse, keys.to_array()) as u8;
        }
        keys.reduce_min() as u8
    }

    #[inline(always)]
    fn add_numbers<S: Simd>(simd: S, part: Part<'_>, word: usize, sums: &mut [u8]) {
        increase(sums, small_sums(simd, part, word));
    }

    #[inline(always)]
    fn means<S: Simd>(simd: S, sums: &[u8], count: u32) -> [u8; 8] {
        let means = load::<S, i32x4<S>>(simd, sums).to_float::<f32x4<S>>() / count as f32 + ROUNDER;
        let low_halves =
            u8x16::load_array(simd, [0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0]);
        means.swizzle_dyn_within_blocks(low_halves).bitcast::<u64x2<S>>()[0].to_le_bytes()
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn least(_token: Sse4_2, keys: [u16; 8]) -> u16 {
        use core::arch::x86_64::{_mm_cvtsi128_si32, _mm_minpos_epu16};
        _mm_cvtsi128_si32(_mm_minpos_epu16(bytemuck::cast(keys))) as u16
    }
);

#[inline(always)]
fn small_sums<S: Simd>(simd: S, part: Part<'_>, word: usize) -> u32x4<S> {
    match part.counters {
        Some(counters) => load(simd, &counters[sums_at::<Small>(part.kind, word)..]),
        None => {
            let numbers = pod_read_unaligned(&part.piece[8 * word..][..8]);
            u64x2::load_array(simd, [numbers, 0]).bitcast::<u16x8<S>>().widen().0
        }
    }
}

impl Width for Large {
    type Count = u32;
    type Sums = [u64; 4];
    type Narrow<S: Simd> = u32x16<S>;
    type Wide<S: Simd> = u32x16<S>;

    const ONE_HOT: &[u32; 31] = &{
        let mut window = [0; 31];
        window[15] = 1;
        window
    };

    #[inline(always)]
    fn count(count: u32) -> u32 {
        count
    }

    #[inline(always)]
    fn votes<S: Simd, V: SimdInt<S, Element = u32>>(
        simd: S,
        counters: &[u8],
        count: u32,
        lane: usize,
    ) -> V {
        if count > SMALL_LIMIT {
            return load(simd, &counters[4 * lane..]);
        }
        let bytes = &counters[lane..][..V::LEN];
        V::from_fn(
            simd,
            #[inline(always)]
            |lane| bytes[lane].into(),
        )
    }

    #[inline(always)]
    fn add_numbers<S: Simd>(simd: S, part: Part<'_>, word: usize, sums: &mut [u8]) {
        let own = match part.counters.filter(|_| part.count > SMALL_LIMIT) {
            Some(counters) => load(simd, &counters[sums_at::<Self>(part.kind, word)..]),
            None => u64x4::load_array(simd, small_sums(simd, part, word).to_array().map(u64::from)),
        };
        increase(sums, own);
    }

    #[inline(always)]
    fn means<S: Simd>(simd: S, sums: &[u8], count: u32) -> [u8; 8] {
        let sums = load::<S, u64x4<S>>(simd, sums);
        bytemuck::cast::<[u16; 4], _>(std::array::from_fn(|lane| mean_of_many(sums[lane], count)))
    }
}

/// The nearest fixed-point number to a mean, ties to even.
#[inline(always)]
pub(crate) fn mean_of_many(sum: u64, count: u32) -> u16 {
    // As `ROUNDER`, for doubles.
    (sum as i64 as f64 / f64::from(count) + 2f64.powi(52)).to_bits() as u16
}

/// A mixed piece's counters start with a count for each of 64 narrow bits and 16 wide values.
const VOTES: usize = 64 + 16;

pub(crate) const MIXED: Kind = Kind::Mixed { ternary_bits: 0 };

/// Where the sums of one word of means lie in a piece's counters.
#[inline(always)]
pub(crate) const fn sums_at<W: Width>(kind: Kind, word: usize) -> usize {
    let votes = if let Kind::Mixed { .. } = kind { VOTES } else { 0 };
    votes * size_of::<W::Count>() + (word - kind.mean_words().start) * size_of::<W::Sums>()
}

#[inline(always)]
pub(crate) const fn piece_bytes<W: Width>(kind: Kind) -> usize {
    sums_at::<W>(kind, kind.mean_words().end)
}

/// Where piece `at`'s counters start in a cell's. Extremes have none.
#[inline(always)]
pub(crate) fn counters_at<W: Width>(shape: Shape, at: usize) -> usize {
    let means = at.saturating_sub(shape.mixed).min(shape.means);
    at.min(shape.mixed) * piece_bytes::<W>(MIXED) + means * piece_bytes::<W>(Kind::Means)
}

#[inline(always)]
pub(crate) fn counter_bytes<W: Width>(shape: Shape) -> usize {
    counters_at::<W>(shape, shape.pieces())
}

/// One piece of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub kind: Kind,
    pub piece: &'a Piece,
    pub counters: Option<&'a [u8]>,
    pub count: u32,
}

impl<'a> Part<'a> {
    /// Piece `at` of a cell that is to be added in counters of width `W`.
    #[inline(always)]
    pub fn of<W: Width>(cell: Cell<'a>, shape: Shape, at: usize, kind: Kind) -> Self {
        let Cell { row, counters, count } = cell;
        let start = match size_of::<W::Count>() > 1 && count > SMALL_LIMIT {
            true => counters_at::<Large>(shape, at),
            false => counters_at::<Small>(shape, at),
        };
        let counters = counters.map(|all| &all[start..]);
        Self { kind, piece: &row.as_chunks().0[at], counters, count }
    }
}
