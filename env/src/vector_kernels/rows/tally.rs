//! The kernel of a block: it aggregates equally many rows for each of sixteen merges.
//!
//! Votes are *bit-sliced*: vector b holds bit b of the count of every bit of a plane. They take as
//! many vectors as the count has bits, so none wraps.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u16x32, u32x16};

use crate::vector_kernels::rows::cell::SMALL_LIMIT;
use crate::vector_kernels::rows::counters::mean_of_many;
use crate::vector_kernels::rows::layout::{Kind, count_to_fixed};
use crate::vector_kernels::rows::pack::ROUNDER;
use crate::vector_kernels::rows::planes::{LANES, Planes};

/// The low bit of each column of three values.
const CODE_ONE: u32 = 0x5555_5555;

/// Where a mixed piece's wide code lies in its second plane.
const WIDE_SHIFT: u32 = 24;

/// A vector in memory.
pub(crate) type Lanes = [u32; LANES];

#[inline(always)]
const fn number_count(kind: Kind) -> usize {
    if let Kind::Means = kind { 8 } else { 4 }
}

/// The vectors of a stored tally that counts in `bits` bits.
#[inline(always)]
pub(crate) const fn stored_len(kind: Kind, bits: usize) -> usize {
    number_count(kind) + if let Kind::Mixed { .. } = kind { 3 * bits } else { 0 }
}

/// The totals of one piece of some rows, whose count fits in `BITS` bits.
///
/// Its methods take the piece's kind, since as a field that would no longer compile to a constant.
pub(crate) struct Tally<S: Simd, const BITS: usize> {
    /// For each bit of the two planes of narrow codes, and for each value of the wide code.
    votes: [[u32x16<S>; BITS]; 3],
    /// The sum of each mean, or each plane of extremes.
    numbers: [u32x16<S>; 8],
    zero: u32x16<S>,
}

impl<S: Simd, const BITS: usize> Tally<S, BITS> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = u32x16::splat(simd, 0);
        Self { votes: [[zero; BITS]; 3], numbers: [zero; 8], zero }
    }

    /// Adds a row in each lane.
    #[inline(always)]
    pub fn add(&mut self, kind: Kind, planes: Planes<S>) {
        if let Kind::Mixed { .. } = kind {
            let one_hot = (self.zero + 1) << (planes[1] >> WIDE_SHIFT & 15);
            for (votes, &(mut ones)) in self.votes.iter_mut().zip(&[planes[0], planes[1], one_hot])
            {
                for bits in votes {
                    (*bits, ones) = (*bits ^ ones, *bits & ones);
                }
            }
        }
        let means = &planes[2 * kind.mean_words().start..];
        for at in 0..number_count(kind) {
            match kind {
                Kind::Extremes { .. } => self.add_number(kind, at, planes[at]),
                _ => self.add_number(kind, at, means[at / 2] >> (16 * (at as u32 % 2)) & 0xffff),
            }
        }
    }

    /// Adds the tally at the front of `stored`, which has no more `bits` than this, and moves on.
    #[inline(always)]
    pub fn add_stored(&mut self, kind: Kind, stored: &mut &[Lanes], bits: usize) {
        let simd = self.zero.simd;
        let front;
        (front, *stored) = stored.split_at(stored_len(kind, bits));
        let (numbers, theirs) = front.split_at(number_count(kind));
        for (at, number) in numbers.iter().enumerate() {
            self.add_number(kind, at, u32x16::load_array_ref(simd, number));
        }
        if let Kind::Mixed { .. } = kind {
            for (at, votes) in self.votes.iter_mut().enumerate() {
                let (theirs, mut carry) = (&theirs[at * bits..][..bits], self.zero);
                for (bit, own) in votes.iter_mut().enumerate() {
                    let theirs =
                        u32x16::load_array_ref(simd, theirs.get(bit).unwrap_or(&[0; LANES]));
                    (*own, carry) = (*own ^ theirs ^ carry, majority(*own, theirs, carry));
                }
            }
        }
    }

    /// Writes it to the front of `stored`, and moves on.
    #[inline(always)]
    pub fn store(&self, kind: Kind, stored: &mut &mut [Lanes]) {
        let front;
        (front, *stored) = std::mem::take(stored).split_at_mut(stored_len(kind, BITS));
        let (numbers, votes) = front.split_at_mut(number_count(kind));
        for (number, stored) in self.numbers.iter().zip(numbers) {
            number.store_array(stored);
        }
        for (own, stored) in self.votes.iter().zip(votes.as_chunks_mut::<BITS>().0) {
            for (bits, stored) in own.iter().zip(stored) {
                bits.store_array(stored);
            }
        }
    }

    #[inline(always)]
    fn add_number(&mut self, kind: Kind, at: usize, number: u32x16<S>) {
        let own = self.numbers[at];
        self.numbers[at] = match kind {
            Kind::Extremes { .. } => {
                own.bitcast::<u16x32<S>>().max(number.bitcast::<u16x32<S>>()).bitcast()
            }
            _ => own + number,
        };
    }

    /// The aggregate of the `count` rows of each lane.
    #[inline(always)]
    pub fn read_off(&self, kind: Kind, count: u32) -> Planes<S> {
        match kind {
            Kind::Mixed { ternary_bits } => {
                let wide = self.wide_winner() << WIDE_SHIFT;
                let ternary = !u32::MAX.unbounded_shl(ternary_bits as u32);
                let first = self.narrow_winners(0, ternary, count);
                let second = self.narrow_winners(1, 0, count) & !(u32::MAX << WIDE_SHIFT) | wide;
                [first, second, self.means(0, count), self.means(2, count)]
            }
            Kind::Means => [
                self.means(0, count),
                self.means(2, count),
                self.means(4, count),
                self.means(6, count),
            ],
            Kind::Extremes { counts } => {
                let mut planes =
                    [self.numbers[0], self.numbers[1], self.numbers[2], self.numbers[3]];
                for (at, plane) in planes.iter_mut().enumerate() {
                    let counted =
                        !u32::MAX.unbounded_shl(16 * counts.saturating_sub(2 * at) as u32);
                    *plane =
                        *plane & !counted | (u32::from(count_to_fixed(count)) * 0x1_0001) & counted;
                }
                planes
            }
        }
    }

    /// The bits whose code wins its column. Those in `ternary` go in pairs, for codes 1 and 2.
    /// Code 0 has the votes that are left, and the lower code takes a tie.
    #[inline(always)]
    fn narrow_winners(&self, plane: usize, ternary: u32, count: u32) -> u32x16<S> {
        // A code beats code 0 if twice its votes and the other code's exceed the count.
        let [mut doubled, mut carry, mut beats_zero] = [self.zero; 3];
        let mut beats_other = self.zero | CODE_ONE;
        for (bit, &own) in self.votes[plane].iter().enumerate() {
            let other = own >> 1 & (CODE_ONE & ternary) | own << 1 & (!CODE_ONE & ternary);
            let count = self.zero | (count >> bit & 1).wrapping_neg();
            beats_zero = exceeds(doubled ^ other ^ carry, count, beats_zero);
            beats_other = exceeds(own, other, beats_other);
            (carry, doubled) = (majority(doubled, other, carry), own);
        }
        (beats_zero | doubled | carry) & (beats_other | !ternary)
    }

    /// The code with the most votes, and the lowest on a tie.
    #[inline(always)]
    fn wide_winner(&self) -> u32x16<S> {
        let mut top_k = !self.zero;
        for &bits in self.votes[2].iter().rev() {
            top_k = (top_k & bits).simd_eq(0).select(top_k, top_k & bits);
        }
        (float(top_k & (self.zero - top_k)).bitcast::<u32x16<S>>() >> 23) - 127
    }

    /// A plane of the nearest fixed-point numbers to two means, ties to even.
    #[inline(always)]
    fn means(&self, first: usize, count: u32) -> u32x16<S> {
        let mut means = [self.numbers[first], self.numbers[first + 1]];
        for mean in &mut means {
            let sums = *mean;
            *mean = match BITS > 8 && count > SMALL_LIMIT {
                true => {
                    u32x16::from_fn(sums.simd, |lane| mean_of_many(sums[lane].into(), count).into())
                }
                false => (float(sums) / count as f32 + ROUNDER).bitcast(),
            };
        }
        means[0] & 0xffff | means[1] << 16
    }
}

/// One step of comparing bit-sliced numbers, in which `below` is the verdict of the lower bits.
#[inline(always)]
fn exceeds<S: Simd>(a: u32x16<S>, b: u32x16<S>, below: u32x16<S>) -> u32x16<S> {
    majority(a, !b, below)
}

#[inline(always)]
fn majority<S: Simd>(a: u32x16<S>, b: u32x16<S>, c: u32x16<S>) -> u32x16<S> {
    a & b | c & (a | b)
}

#[inline(always)]
fn float<S: Simd>(numbers: u32x16<S>) -> f32x16<S> {
    numbers.bitcast::<i32x16<S>>().to_float()
}
