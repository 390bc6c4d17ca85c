//! The kernel of a merge: it adds two cells' counters, and reads the new row off the totals.
//! One generic version serves narrow and wide counters, and every instruction set.

use bytemuck::pod_read_unaligned;
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, f32x4, i32x4, u8x16, u8x64, u16x8, u32x4, u32x16, u64x2};

use crate::cells::Cell;
use crate::layout::{Shape, count_level};
use crate::pack::ROUNDER;

/// The integer types of a cell's counters.
pub(crate) trait Width {
    type Count: SimdIntElement + 'static;
    /// Four sums of levels.
    type Sums;
    /// 64 bytes of counts.
    type Narrow<S: Simd>: SimdInt<S, Element = Self::Count>;
    /// 16 counts.
    type Wide<S: Simd>: SimdInt<S, Element = Self::Count>;

    /// A 1 among zeros, from which any one-hot vector of 16 is one load.
    const ONE_HOT: &[Self::Count; 31];

    fn count(count: u32) -> Self::Count;

    /// Stores the sums of one word of levels, and returns the nearest levels to their means, ties
    /// to even. Both widths' floats are precise enough for that.
    fn means<S: Simd>(
        simd: S,
        x: Addend<'_>,
        y: Addend<'_>,
        count: u32,
        sums: &mut [u8],
    ) -> [u8; 8];
}

/// One cell's share of a word of means.
#[derive(Clone, Copy)]
pub(crate) enum Addend<'a> {
    Levels([u8; 8]),
    Sums(&'a [u8]),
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
    fn means<S: Simd>(
        simd: S,
        x: Addend<'_>,
        y: Addend<'_>,
        count: u32,
        sums: &mut [u8],
    ) -> [u8; 8] {
        let total = small_sums(simd, x) + small_sums(simd, y);
        store(total, sums);
        let means = total.bitcast::<i32x4<S>>().to_float::<f32x4<S>>() / count as f32 + ROUNDER;
        let low_halves =
            u8x16::load_array(simd, [0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0]);
        means.swizzle_dyn_within_blocks(low_halves).bitcast::<u64x2<S>>()[0].to_le_bytes()
    }
}

#[inline(always)]
fn small_sums<S: Simd>(simd: S, addend: Addend<'_>) -> u32x4<S> {
    match addend {
        Addend::Levels(levels) => {
            u64x2::load_array(simd, [u64::from_le_bytes(levels), 0]).bitcast::<u16x8<S>>().widen().0
        }
        Addend::Sums(sums) => load(simd, sums),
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
    fn means<S: Simd>(_: S, x: Addend<'_>, y: Addend<'_>, count: u32, sums: &mut [u8]) -> [u8; 8] {
        let (x, y, mut total, mut means) = (large_sums(x), large_sums(y), [0; 4], [0; 4]);
        for lane in 0..4 {
            total[lane] = x[lane] + y[lane];
            // As `ROUNDER`, for doubles.
            means[lane] =
                (total[lane] as i64 as f64 / f64::from(count) + 2f64.powi(52)).to_bits() as u16;
        }
        sums.copy_from_slice(bytemuck::bytes_of(&total));
        bytemuck::cast(means)
    }
}

#[inline(always)]
fn large_sums(addend: Addend<'_>) -> [u64; 4] {
    match addend {
        Addend::Levels(levels) => bytemuck::cast::<_, [u16; 4]>(levels).map(u64::from),
        Addend::Sums(sums) => pod_read_unaligned(sums),
    }
}

#[inline(always)]
const fn vote_lanes(shape: Shape) -> usize {
    64 * shape.narrow_words() + 16 * shape.wide
}

#[inline(always)]
pub(crate) const fn counter_bytes<W: Width>(shape: Shape) -> usize {
    vote_lanes(shape) * size_of::<W::Count>() + shape.mean_words * size_of::<W::Sums>()
}

/// Adds two cells' counters, and reads the new row off the totals.
#[inline(always)]
pub(crate) fn add<S: Simd, W: Width>(
    simd: S,
    shape: Shape,
    x: Cell<'_>,
    y: Cell<'_>,
    row: &mut [u8],
    counters: &mut [u8],
) {
    let count = x.count + y.count;
    let size = size_of::<W::Count>();

    for word in 0..shape.narrow_words() {
        let mut winners = 0;
        for lane in (0..64).step_by(64 / size) {
            let (bit, at) = (64 * word + lane, (64 * word + lane) * size);
            let votes = narrow_votes::<S, W>(simd, x, bit) + narrow_votes::<S, W>(simd, y, bit);
            store(votes, &mut counters[at..]);
            winners |=
                narrow_winners::<S, W>(simd, votes, count, shape.ternary_bits.saturating_sub(bit))
                    << lane;
        }
        // The last word may spill over wide codes, which are written next.
        row[8 * word..][..8].copy_from_slice(&winners.to_le_bytes());
    }

    for column in 0..shape.wide {
        let (byte, at) =
            (shape.narrow_bytes + column, (64 * shape.narrow_words() + 16 * column) * size);
        let votes = wide_votes::<S, W>(simd, x, byte, at) + wide_votes::<S, W>(simd, y, byte, at);
        store(votes, &mut counters[at..]);
        row[byte] = match (x.counters, y.counters) {
            (None, None) => x.row[byte].min(y.row[byte]),
            _ => votes
                .simd_eq(W::Wide::splat(simd, votes.reduce_max()))
                .to_bitmask()
                .trailing_zeros() as u8,
        };
    }

    for word in 0..shape.mean_words {
        let (byte, at) =
            (shape.means_at() + 8 * word, vote_lanes(shape) * size + word * size_of::<W::Sums>());
        let sums = at..at + size_of::<W::Sums>();
        let means = W::means(
            simd,
            addend(x, byte, sums.clone()),
            addend(y, byte, sums.clone()),
            count,
            &mut counters[sums],
        );
        row[byte..byte + 8].copy_from_slice(&means);
    }

    for byte in (shape.extremes_at()..shape.stride()).step_by(8) {
        let [from_x, from_y]: [[u16; 4]; 2] =
            [x, y].map(|cell| pod_read_unaligned(&cell.row[byte..byte + 8]));
        let extremes: [u16; 4] = std::array::from_fn(|lane| from_x[lane].max(from_y[lane]));
        row[byte..byte + 8].copy_from_slice(bytemuck::bytes_of(&extremes));
    }
    for column in 0..shape.counts {
        row[shape.extremes_at() + 2 * column..][..2]
            .copy_from_slice(&count_level(count).to_le_bytes());
    }
}

/// For each bit from `bit` on, how many of the cell's pairs have it set.
#[inline(always)]
fn narrow_votes<S: Simd, W: Width>(simd: S, cell: Cell<'_>, bit: usize) -> W::Narrow<S> {
    match cell.counters {
        Some(counters) => load(simd, &counters[bit * size_of::<W::Count>()..]),
        None => {
            let word = u64::from_le_bytes(pod_read_unaligned(&cell.row[bit / 64 * 8..][..8]));
            ones_at::<S, W, _>(simd, word >> (bit % 64))
        }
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
    let rivals = is_paired.select(neighbours, W::Narrow::splat(simd, W::count(0)));
    let for_zero = W::Narrow::splat(simd, W::count(count)) - votes - rivals;
    let is_code_one = ones_at::<S, W, W::Narrow<S>>(simd, 0x5555_5555_5555_5555);
    votes.simd_gt(for_zero.max(rivals.saturating_sub(is_code_one))).to_bitmask()
}

#[inline(always)]
fn wide_votes<S: Simd, W: Width>(simd: S, cell: Cell<'_>, byte: usize, at: usize) -> W::Wide<S> {
    match cell.counters {
        Some(counters) => load(simd, &counters[at..]),
        None => {
            W::Wide::from_slice(simd, &W::ONE_HOT[15 - usize::from(cell.row[byte] & 15)..][..16])
        }
    }
}

#[inline(always)]
fn addend(cell: Cell<'_>, byte: usize, sums: std::ops::Range<usize>) -> Addend<'_> {
    match cell.counters {
        Some(counters) => Addend::Sums(&counters[sums]),
        None => Addend::Levels(pod_read_unaligned(&cell.row[byte..byte + 8])),
    }
}

#[inline(always)]
fn ones_at<S: Simd, W: Width, V: SimdInt<S, Element = W::Count>>(simd: S, lanes: u64) -> V {
    V::Mask::from_bitmask(simd, lanes)
        .select(V::splat(simd, W::count(1)), V::splat(simd, W::count(0)))
}

#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, bytes: &[u8]) -> V {
    V::from_bytes(V::Bytes::from_slice(simd, &bytes[..V::Bytes::LEN]))
}

#[inline(always)]
fn store<S: Simd, V: SimdBase<S>>(vector: V, bytes: &mut [u8]) {
    vector.to_bytes().store_slice(&mut bytes[..V::Bytes::LEN]);
}

/// A cell's byte counters as large ones.
pub(crate) fn widen(shape: Shape, small: &[u8]) -> Vec<u8> {
    let (votes, sums) = small.split_at(vote_lanes(shape));
    let mut large = vec![0; counter_bytes::<Large>(shape)];
    let (large_votes, large_sums) = large.split_at_mut(4 * votes.len());
    for (to, &from) in large_votes.as_chunks_mut().0.iter_mut().zip(votes) {
        *to = u32::from(from).to_ne_bytes();
    }
    for (to, &from) in large_sums.as_chunks_mut().0.iter_mut().zip(sums.as_chunks().0) {
        *to = u64::from(u32::from_ne_bytes(from)).to_ne_bytes();
    }
    large
}
