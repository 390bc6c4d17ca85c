//! The kernel of one cell: it adds up other cells' counters, and reads a row off the totals.
//! One generic version serves small and large counters, and every instruction set.

use bytemuck::pod_read_unaligned;
use fearless_simd::prelude::*;
use fearless_simd::u16x8;

use crate::vector_kernels::memory::{increase, load};
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::counters::{
    Large, MIXED, Part, Width, counters_at, piece_bytes, sums_at,
};
use crate::vector_kernels::rows::layout::{Kind, PIECE, Piece, Shape, WIDE_BYTE, count_to_fixed};

/// Cells to add.
pub(crate) trait Addends: Copy {
    /// The pairs of them all.
    fn count(self) -> u32;

    fn for_each(self, shape: Shape, visit: impl FnMut(Cell<'_>));
}

impl Addends for [Cell<'_>; 2] {
    #[inline(always)]
    fn count(self) -> u32 {
        self[0].count + self[1].count
    }

    #[inline(always)]
    fn for_each(self, _: Shape, mut visit: impl FnMut(Cell<'_>)) {
        visit(self[0]);
        visit(self[1]);
    }
}

/// Adds up some cells' counters, and reads the new row off the totals.
#[inline(always)]
pub(crate) fn add<S: Simd, W: Width>(
    simd: S,
    shape: Shape,
    cells: impl Addends,
    row: &mut [u8],
    counters: &mut [u8],
) {
    shape.for_each_piece(
        #[inline(always)]
        |at, kind| {
            // Totals that are local stay in registers.
            let (mut totals, mut piece) = ([0; piece_bytes::<Large>(MIXED)], [0; PIECE]);
            let totals = &mut totals[..piece_bytes::<W>(kind)];
            cells.for_each(
                shape,
                #[inline(always)]
                |cell| {
                    let part = Part::of::<W>(cell, shape, at, kind);
                    accumulate::<S, W>(simd, part, &mut piece, totals);
                },
            );
            let out = &mut row.as_chunks_mut().0[at];
            if let Kind::Extremes { .. } = kind {
                *out = piece;
            }
            read_off::<S, W>(simd, kind, cells.count(), totals, out);
            counters[counters_at::<W>(shape, at)..][..totals.len()].copy_from_slice(totals);
        },
    );
}

#[inline(always)]
fn accumulate<S: Simd, W: Width>(simd: S, part: Part<'_>, extremes: &mut Piece, totals: &mut [u8]) {
    let size = size_of::<W::Count>();
    if let Kind::Mixed { .. } = part.kind {
        for vector in 0..size {
            increase(
                &mut totals[64 * vector..],
                narrow_votes::<S, W>(simd, part, 64 * vector / size),
            );
        }
        increase(&mut totals[64 * size..], wide_votes::<S, W>(simd, part));
    }
    for word in part.kind.mean_words() {
        W::add_numbers(simd, part, word, &mut totals[sums_at::<W>(part.kind, word)..]);
    }
    if let Kind::Extremes { .. } = part.kind {
        let greatest =
            load::<S, u16x8<S>>(simd, extremes).max(load::<S, u16x8<S>>(simd, part.piece));
        greatest.to_bytes().store_array(extremes);
    }
}

#[inline(always)]
fn read_off<S: Simd, W: Width>(simd: S, kind: Kind, count: u32, totals: &[u8], piece: &mut Piece) {
    let size = size_of::<W::Count>();
    if let Kind::Mixed { ternary_bits } = kind {
        let mut winners = 0;
        for vector in 0..size {
            let (bit, votes) = (64 * vector / size, load(simd, &totals[64 * vector..]));
            winners |=
                narrow_winners::<S, W>(simd, votes, count, ternary_bits.saturating_sub(bit)) << bit;
        }
        piece[..8].copy_from_slice(&winners.to_le_bytes());
        piece[WIDE_BYTE] = W::commonest::<S>(load(simd, &totals[64 * size..]));
    }
    for word in kind.mean_words() {
        let means = W::means(simd, &totals[sums_at::<W>(kind, word)..], count);
        piece[8 * word..][..8].copy_from_slice(&means);
    }
    if let Kind::Extremes { counts } = kind {
        piece.as_chunks_mut().0[..counts].fill(count_to_fixed(count).to_le_bytes());
    }
}

/// For each bit from `bit` on, how many of the part's pairs have it set.
#[inline(always)]
fn narrow_votes<S: Simd, W: Width>(simd: S, part: Part<'_>, bit: usize) -> W::Narrow<S> {
    match part.counters {
        Some(counters) => W::votes(simd, counters, part.count, bit),
        None => ones_at::<S, W, _>(simd, pod_read_unaligned::<u64>(&part.piece[..8]) >> bit),
    }
}

/// The bits whose code wins its column. A lane counts the votes for code 1 or, beside it in the
/// first `paired` lanes, for code 2. Code 0 has the rest, and the lower code takes a tie.
#[inline(always)]
fn narrow_winners<S: Simd, W: Width>(
    simd: S,
    votes: W::Narrow<S>,
    count: u32,
    paired: usize,
) -> u64 {
    let size = size_of::<W::Count>() as u8;
    let neighbours = votes.swizzle_dyn_within_blocks(<W::Narrow<S> as Bytes>::Bytes::from_fn(
        simd,
        #[inline(always)]
        |byte| (byte % 16) as u8 ^ size,
    ));
    let is_paired = <W::Narrow<S> as SimdBase<S>>::Mask::from_bitmask(
        simd,
        !u64::MAX.unbounded_shl(paired as u32),
    );
    let other_votes = is_paired.select(neighbours, W::Narrow::splat(simd, W::count(0)));
    let for_zero = W::Narrow::splat(simd, W::count(count)) - votes - other_votes;
    let is_code_one = ones_at::<S, W, W::Narrow<S>>(simd, 0x5555_5555_5555_5555);
    votes.simd_gt(for_zero.max(other_votes.saturating_sub(is_code_one))).to_bitmask()
}

#[inline(always)]
fn wide_votes<S: Simd, W: Width>(simd: S, part: Part<'_>) -> W::Wide<S> {
    let code = usize::from(part.piece[WIDE_BYTE] & 15);
    match part.counters {
        Some(counters) => W::votes(simd, counters, part.count, 64),
        None => W::Wide::from_slice(simd, &W::ONE_HOT[15 - code..][..16]),
    }
}

#[inline(always)]
fn ones_at<S: Simd, W: Width, V: SimdInt<S, Element = W::Count>>(simd: S, lanes: u64) -> V {
    V::Mask::from_bitmask(simd, lanes)
        .select(V::splat(simd, W::count(1)), V::splat(simd, W::count(0)))
}
