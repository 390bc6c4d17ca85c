//! Cells: aggregated rows, with the counters that let two of them merge without revisiting pairs.
//!
//! A cell of one pair is just its row. Up to 255 pairs it counts in bytes, and beyond that in
//! 32-bit words, so no count wraps. One generic kernel serves both widths.

use bytemuck::{Pod, pod_read_unaligned};
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, u8x16, u8x64, u32x16};

use crate::layout::{Shape, count_level};
use crate::pack::nearest;

/// The most pairs that byte counters hold.
const SMALL_LIMIT: u32 = u8::MAX as u32;

/// A borrowed cell.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub row: &'a [u8],
    /// `None` for a single pair.
    counters: Option<&'a [u8]>,
    pub count: u32,
}

impl<'a> Cell<'a> {
    /// The cell of the pair whose row is at `index` of `rows`.
    #[inline(always)]
    pub fn single(shape: Shape, rows: &'a [u8], index: usize) -> Self {
        Self { row: &rows[index * shape.stride()..][..shape.stride()], counters: None, count: 1 }
    }
}

/// Storage for cells of at least two pairs. The owner knows each one's count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    pub rows: Vec<u8>,
    small: Vec<u8>,
    /// Allocated only for the cells that need it.
    large: Vec<Vec<u8>>,
}

impl Cells {
    /// The bytes that a cell of few pairs takes.
    pub fn bytes_per_cell(shape: Shape) -> usize {
        shape.stride() + counter_bytes::<Small>(shape)
    }

    /// Makes room for at least `cells` cells.
    pub fn reserve(&mut self, shape: Shape, cells: usize) {
        for (bytes, size) in
            [(&mut self.rows, shape.stride()), (&mut self.small, counter_bytes::<Small>(shape))]
        {
            if bytes.len() < cells * size {
                bytes.resize(cells * size, 0);
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, shape: Shape, index: usize, count: u32) -> Cell<'_> {
        let size = counter_bytes::<Small>(shape);
        let counters = if count <= SMALL_LIMIT {
            &self.small[index * size..][..size]
        } else {
            &self.large[index]
        };
        Cell { counters: Some(counters), count, ..Cell::single(shape, &self.rows, index) }
    }

    /// Stores a copy of a cell of at least two pairs.
    pub fn set(&mut self, shape: Shape, index: usize, cell: Cell<'_>) {
        let counters = cell.counters.unwrap_or_default();
        self.rows[index * shape.stride()..][..shape.stride()].copy_from_slice(cell.row);
        let target = match cell.count {
            ..=SMALL_LIMIT => &mut self.small[index * counters.len()..][..counters.len()],
            _ => large_counters(&mut self.large, shape, index),
        };
        target.copy_from_slice(counters);
    }

    /// Stores the aggregate of the pairs of `x` and `y`.
    #[inline(always)]
    pub fn set_sum<S: Simd>(
        &mut self,
        simd: S,
        shape: Shape,
        index: usize,
        x: Cell<'_>,
        y: Cell<'_>,
    ) {
        if x.count + y.count > SMALL_LIMIT {
            return self.set_large_sum(simd, shape, index, x, y);
        }
        let size = counter_bytes::<Small>(shape);
        let row = &mut self.rows[index * shape.stride()..][..shape.stride()];
        add::<S, Small>(simd, shape, x, y, row, &mut self.small[index * size..][..size]);
    }

    #[inline(never)]
    fn set_large_sum<S: Simd>(
        &mut self,
        simd: S,
        shape: Shape,
        index: usize,
        x: Cell<'_>,
        y: Cell<'_>,
    ) {
        let widened = [x, y]
            .map(|cell| Some(widen(shape, cell.counters.filter(|_| cell.count <= SMALL_LIMIT)?)));
        let x = Cell { counters: widened[0].as_deref().or(x.counters), ..x };
        let y = Cell { counters: widened[1].as_deref().or(y.counters), ..y };
        let row = &mut self.rows[index * shape.stride()..][..shape.stride()];
        let counters = large_counters(&mut self.large, shape, index);
        simd.vectorize(
            #[inline(always)]
            || add::<S, Large>(simd, shape, x, y, row, counters),
        );
    }
}

fn large_counters(large: &mut Vec<Vec<u8>>, shape: Shape, index: usize) -> &mut [u8] {
    if large.len() <= index {
        large.resize(index + 1, Vec::new());
    }
    large[index].resize(counter_bytes::<Large>(shape), 0);
    &mut large[index]
}

fn widen(shape: Shape, small: &[u8]) -> Vec<u8> {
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

/// The integer types of a cell's counters.
trait Width {
    type Count: SimdIntElement;
    type Sum: Pod + From<u16> + std::ops::Add<Output = Self::Sum>;
    /// 64 bytes of counts.
    type Narrow<S: Simd>: SimdInt<S, Element = Self::Count>;
    /// 16 counts.
    type Wide<S: Simd>: SimdInt<S, Element = Self::Count>;

    fn count(count: u32) -> Self::Count;

    /// The nearest level to the mean, ties to even. Both widths' floats are precise enough for it.
    fn mean(sum: Self::Sum, count: u32) -> u16;
}

struct Small;
struct Large;

impl Width for Small {
    type Count = u8;
    type Sum = u32;
    type Narrow<S: Simd> = u8x64<S>;
    type Wide<S: Simd> = u8x16<S>;

    #[inline(always)]
    fn count(count: u32) -> u8 {
        count as u8
    }

    #[inline(always)]
    fn mean(sum: u32, count: u32) -> u16 {
        nearest(sum as i32 as f32 / count as i32 as f32)
    }
}

impl Width for Large {
    type Count = u32;
    type Sum = u64;
    type Narrow<S: Simd> = u32x16<S>;
    type Wide<S: Simd> = u32x16<S>;

    #[inline(always)]
    fn count(count: u32) -> u32 {
        count
    }

    #[inline(always)]
    fn mean(sum: u64, count: u32) -> u16 {
        (sum as i64 as f64 / f64::from(count)).round_ties_even() as u16
    }
}

#[inline(always)]
const fn vote_lanes(shape: Shape) -> usize {
    64 * shape.narrow_words() + 16 * shape.wide
}

#[inline(always)]
const fn counter_bytes<W: Width>(shape: Shape) -> usize {
    vote_lanes(shape) * size_of::<W::Count>() + shape.mean_words * size_of::<[W::Sum; 4]>()
}

/// Adds two cells' counters, and reads the new row off the totals.
#[inline(always)]
fn add<S: Simd, W: Width>(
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
        let (byte, at) = (
            shape.means_at() + 8 * word,
            vote_lanes(shape) * size + word * size_of::<[W::Sum; 4]>(),
        );
        let (from_x, from_y) = (sums::<W>(x, byte, at), sums::<W>(y, byte, at));
        let total: [W::Sum; 4] = std::array::from_fn(|lane| from_x[lane] + from_y[lane]);
        counters[at..][..size_of_val(&total)].copy_from_slice(bytemuck::bytes_of(&total));
        set_levels(row, byte, std::array::from_fn(|lane| W::mean(total[lane], count)));
    }

    for byte in (shape.extremes_at()..shape.stride()).step_by(8) {
        let (from_x, from_y) = (levels(x.row, byte), levels(y.row, byte));
        set_levels(row, byte, std::array::from_fn(|lane| from_x[lane].max(from_y[lane])));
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
        None => ones_at::<S, W, _>(simd, 1 << (cell.row[byte] & 15)),
    }
}

#[inline(always)]
fn sums<W: Width>(cell: Cell<'_>, byte: usize, at: usize) -> [W::Sum; 4] {
    match cell.counters {
        Some(counters) => pod_read_unaligned(&counters[at..][..size_of::<[W::Sum; 4]>()]),
        None => levels(cell.row, byte).map(W::Sum::from),
    }
}

#[inline(always)]
fn levels(row: &[u8], byte: usize) -> [u16; 4] {
    pod_read_unaligned::<[u16; 4]>(&row[byte..][..8]).map(u16::from_le)
}

#[inline(always)]
fn set_levels(row: &mut [u8], byte: usize, levels: [u16; 4]) {
    row[byte..][..8].copy_from_slice(bytemuck::bytes_of(&levels.map(u16::to_le)));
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
