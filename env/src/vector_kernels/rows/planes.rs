//! One piece of a block of sixteen rows as four *planes*: the piece's first four bytes of every row
//! in one vector, its next four in another, and so on. Kernels on planes treat every row alike.

use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x16};

use crate::vector_kernels::memory::load;
#[cfg(target_arch = "x86_64")]
use crate::vector_kernels::only_avx2;
use crate::vector_kernels::rows::layout::Piece;

/// Rows in a block.
pub(crate) const LANES: usize = 16;

pub(crate) type Planes<S> = [u32x16<S>; 4];

/// Reads piece `at` of the block that starts `rows`, which have `pieces` each.
#[inline(always)]
pub(crate) fn read<S: Simd>(simd: S, rows: &[u8], pieces: usize, at: usize) -> Planes<S> {
    let rows: &[Piece] = &rows.as_chunks().0[..LANES * pieces];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = only_avx2(simd) {
        let [a, b, c, d] = &avx2::read(avx2, rows, pieces, at);
        let plane = u32x16::load_array_ref;
        return [plane(simd, a), plane(simd, b), plane(simd, c), plane(simd, d)];
    }
    let mut quarters = [u32x16::splat(simd, 0); 4];
    for (quarter, first) in quarters.iter_mut().zip([0, 4, 8, 12]) {
        if pieces == 1 {
            *quarter = load(simd, rows[first..].as_flattened());
            continue;
        }
        let mut four = [u32x4::splat(simd, 0); 4];
        for (piece, lane) in four.iter_mut().zip(first..) {
            *piece = load(simd, &rows[lane * pieces + at]);
        }
        *quarter = four[0].combine(four[1]).combine(four[2].combine(four[3]));
    }
    let (front, back) =
        (quarters[0].deinterleave(quarters[1]), quarters[2].deinterleave(quarters[3]));
    let ((first, third), (second, fourth)) =
        (front.0.deinterleave(back.0), front.1.deinterleave(back.1));
    [first, second, third, fourth]
}

/// Reads every piece of the block that starts `rows`.
#[inline(always)]
pub(crate) fn read_all<S: Simd>(simd: S, rows: &[u8], planes: &mut [Planes<S>]) {
    for at in 0..planes.len() {
        planes[at] = read(simd, rows, planes.len(), at);
    }
}

/// Writes what [`read`] reads.
#[inline(always)]
pub(crate) fn write<S: Simd>(planes: Planes<S>, rows: &mut [u8], pieces: usize, at: usize) {
    let rows: &mut [Piece] = &mut rows.as_chunks_mut().0[..LANES * pieces];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = only_avx2(planes[0].simd) {
        let [a, b, c, d] = planes;
        let planes = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
        return avx2::write(avx2, planes, rows, pieces, at);
    }
    let (even, odd) = (planes[0].interleave(planes[2]), planes[1].interleave(planes[3]));
    let ((a, b), (c, d)) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    let lanes: [Piece; LANES] =
        bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
    if pieces == 1 {
        return rows.copy_from_slice(&lanes);
    }
    for (lane, piece) in lanes.iter().enumerate() {
        rows[lane * pieces + at] = *piece;
    }
}

/// AVX2 moves values between a register's halves slowly, as the portable transpose does throughout.
/// With row `i` loaded beside row `i + 4`, no value has to cross.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use core::arch::x86_64::*;

    use bytemuck::cast;

    use super::{LANES, Piece};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn read(token: Avx2, rows: &[Piece], pieces: usize, at: usize) -> [[u32; LANES]; 4] {
            let pair = |lane: usize| {
                _mm256_set_m128i(
                    cast(rows[(lane + 4) * pieces + at]),
                    cast(rows[lane * pieces + at]),
                )
            };
            let front = transpose(token, [pair(0), pair(1), pair(2), pair(3)]);
            let back = transpose(token, [pair(8), pair(9), pair(10), pair(11)]);
            cast([front[0], back[0], front[1], back[1], front[2], back[2], front[3], back[3]])
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn write(
            token: Avx2,
            planes: [[u32; LANES]; 4],
            rows: &mut [Piece],
            pieces: usize,
            at: usize,
        ) {
            let [a, b, c, d]: [[__m256i; 2]; 4] = cast(planes);
            for half in 0..2 {
                let pairs = transpose(token, [a[half], b[half], c[half], d[half]]);
                for (lane, pair) in (8 * half..).zip(pairs) {
                    rows[lane * pieces + at] = cast(_mm256_castsi256_si128(pair));
                    rows[(lane + 4) * pieces + at] = cast(_mm256_extracti128_si256::<1>(pair));
                }
            }
        }
    );

    fearless_simd::kernel!(
        /// Transposes the 4 × 4 words in each half.
        #[inline(always)]
        fn transpose(_token: Avx2, rows: [__m256i; 4]) -> [__m256i; 4] {
            let [a, b, c, d] = rows;
            let low = [_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)];
            let high = [_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)];
            [
                _mm256_unpacklo_epi64(low[0], low[1]),
                _mm256_unpackhi_epi64(low[0], low[1]),
                _mm256_unpacklo_epi64(high[0], high[1]),
                _mm256_unpackhi_epi64(high[0], high[1]),
            ]
        }
    );
}
