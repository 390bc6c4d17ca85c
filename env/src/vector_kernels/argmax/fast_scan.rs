//! A bound on 32 rows' scores at once, in bytes, as in FAISS's fast scan.
//!
//! AVX2 takes several instructions to look up a table of 16 floats, and one for a table of 16 bytes. So
//! each nibble looks up how far it falls short of its best value, rounded down to a byte. Few rows
//! fall short by so little that they may reach the cutoff, and only those are scored exactly.

use core::arch::x86_64::*;

use bytemuck::cast;
use fearless_simd::Avx2;

use crate::vector_kernels::rows::layout::{FIXED_ONE, Piece};
use crate::vector_kernels::rows::planes::LANES;

/// The nibbles of codes in a mixed piece.
pub(super) const NIBBLES: usize = 15;

/// The shortfall of a row that scores the first cutoff. Sums saturate a little above it.
const FIRST_LIMIT: f32 = 250.0;

/// The bound of one weight vector, for rows of one mixed piece.
#[derive(Clone, Debug)]
pub(crate) struct FastScan {
    /// Each nibble's shortfall, in both halves of a register.
    tables: [__m256i; NIBBLES],
    /// Each number's shortfall is its distance from its best end, which a flip gives, times a factor.
    flips: __m256i,
    factors: __m256i,
    /// No score is higher, rounding included.
    top: f32,
    /// Steps of shortfall for each unit of score.
    scale: f32,
}

impl FastScan {
    /// A row scores `base`, plus an entry of each table, plus each number times its slope, give or take
    /// `rounding`. It is `None` if there is no finite range from the `cutoff` to the top to divide.
    #[inline(always)]
    pub fn new(
        base: f32,
        tables: [&[f32; 16]; NIBBLES],
        slopes: [f32; 4],
        rounding: f32,
        cutoff: f32,
    ) -> Option<Self> {
        let bests = tables.map(|table| table.iter().fold(f32::MIN, |best, &it| best.max(it)));
        let gains = slopes.map(|slope| slope.max(0.0) * f32::from(FIXED_ONE));
        let top = base + bests.iter().chain(&gains).sum::<f32>() + rounding;
        let scale = Some(FIRST_LIMIT / (top - cutoff)).filter(|it| it.is_normal() && *it > 0.0)?;
        let shortfalls = |at: usize| tables[at].map(|it| ((bests[at] - it) * scale) as u8);
        // A product must stay positive as a signed number. A smaller factor only loosens the bound.
        let factor = |slope: f32| ((slope.abs() * scale * 65536.0) as u16).min(i16::MAX as u16);
        Some(Self {
            tables: std::array::from_fn(|at| cast([shortfalls(at); 2])),
            flips: cast([slopes.map(|slope| if slope > 0.0 { FIXED_ONE } else { 0 }); 4]),
            factors: cast([slopes.map(factor); 4]),
            top,
            scale,
        })
    }

    /// The most that a row can fall short by, and score at least `cutoff`. That must not be lower
    /// than the first cutoff.
    #[inline(always)]
    pub fn limit(&self, cutoff: f32) -> u8 {
        ((self.top - cutoff) * self.scale + 1.0) as u8
    }

    /// A bit for each row of two blocks that may be within the `limit`.
    #[inline(always)]
    pub fn within(&self, avx2: Avx2, blocks: [&[Piece; LANES]; 2], limit: u8) -> u32 {
        within(avx2, self, blocks, limit)
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    fn within(_token: Avx2, scan: &FastScan, blocks: [&[Piece; LANES]; 2], limit: u8) -> u32 {
        // A register holds an even row in its low half, and the next in its high half.
        let rows = |at: usize| cast::<_, __m256i>(blocks[at / 8].as_chunks::<2>().0[at % 8]);

        // The numbers are multiplied where they lie, and then each row's four are added up.
        let numbers = |at: usize| {
            let numbers = _mm256_unpackhi_epi64(rows(at), rows(at + 1));
            _mm256_mulhi_epu16(_mm256_xor_si256(numbers, scan.flips), scan.factors)
        };
        let add_pairs = |a, b| _mm256_maddubs_epi16(_mm256_packus_epi16(a, b), _mm256_set1_epi8(1));
        let of_four = |at: usize| add_pairs(numbers(at), numbers(at + 2));
        let of_eight = |at: usize| add_pairs(of_four(at), of_four(at + 4));
        let mut total = _mm256_packus_epi16(of_eight(0), of_eight(8));

        // The codes are transposed, until each register has one byte of all the rows.
        let of_two = |at: usize| _mm256_unpacklo_epi8(rows(at), rows(at + 1));
        let of_four = |at: usize| {
            let (a, b) = (of_two(at), of_two(at + 2));
            [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)]
        };
        let fours = [of_four(0), of_four(4), of_four(8), of_four(12)];
        let low_nibbles = |bytes| _mm256_and_si256(bytes, _mm256_set1_epi8(15));
        let mut add = |byte: usize, codes| {
            let low = _mm256_shuffle_epi8(scan.tables[2 * byte], low_nibbles(codes));
            let high = scan.tables.get(2 * byte + 1).map_or(_mm256_setzero_si256(), |&table| {
                _mm256_shuffle_epi8(table, low_nibbles(_mm256_srli_epi16::<4>(codes)))
            });
            total = _mm256_adds_epu8(total, _mm256_adds_epu8(low, high));
        };
        for word in 0..2 {
            let [a, b, c, d] = [fours[0][word], fours[1][word], fours[2][word], fours[3][word]];
            let (front, back) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
            add(4 * word, _mm256_unpacklo_epi64(front, back));
            add(4 * word + 1, _mm256_unpackhi_epi64(front, back));
            let (front, back) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
            add(4 * word + 2, _mm256_unpacklo_epi64(front, back));
            add(4 * word + 3, _mm256_unpackhi_epi64(front, back));
        }

        let passes =
            _mm256_cmpeq_epi8(_mm256_min_epu8(total, _mm256_set1_epi8(limit as i8)), total);
        // Even and odd rows go back in their order.
        let interleave = cast([[0_u8, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]; 2]);
        let by_block = _mm256_permute4x64_epi64::<0b11_01_10_00>(passes);
        _mm256_movemask_epi8(_mm256_shuffle_epi8(by_block, interleave)) as u32
    }
);

#[cfg(test)]
mod tests {
    use corefgym_common::seeded;
    use corefgym_common::simd::InstructionSet;
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_passes_every_row_that_reaches_the_cutoff_and_few_others() {
        let Some(avx2) = InstructionSet::new().as_avx2() else { return };
        for seed in 0..20 {
            let mut rng = seeded(seed, 0);
            let tables: [[f32; 16]; NIBBLES] = rng.random();
            let slopes = [(); 4].map(|()| rng.random_range(-1.0..1.0) / f32::from(FIXED_ONE));
            let score = |row: &Piece| {
                let codes = (0..NIBBLES)
                    .map(|at| tables[at][usize::from(row[at / 2] >> (at % 2 * 4) & 15)]);
                let numbers: [u16; 8] = cast(*row);
                let numbers =
                    numbers[4..].iter().zip(slopes).map(|(&it, slope)| f32::from(it) * slope);
                codes.chain(numbers).sum::<f32>()
            };
            let rows = Vec::from_iter((0..3200).map(|_| rng.random::<Piece>()));
            let mut scores = Vec::from_iter(rows.iter().map(score));
            let cutoff = *scores.select_nth_unstable_by(3100, f32::total_cmp).1;
            let scan = FastScan::new(0.0, tables.each_ref(), slopes, 1e-4, cutoff).unwrap();
            let mut passed = 0;
            for blocks in rows.as_chunks::<LANES>().0.as_chunks::<2>().0 {
                let bits = scan.within(avx2, blocks.each_ref(), scan.limit(cutoff));
                let mut rows = blocks.as_flattened().iter().enumerate();
                assert!(rows.all(|(at, row)| bits >> at & 1 == 1 || score(row) < cutoff));
                passed += bits.count_ones();
            }
            assert!(passed < 250, "{passed}");
        }
    }
}
