//! One piece of a block of sixteen rows as four *planes*: the piece's first four bytes of every row
//! in one vector, its next four in another, and so on. Kernels on planes treat every row alike.

use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x16};

use crate::vector_kernels::memory::load;
use crate::vector_kernels::rows::layout::Piece;

/// Rows in a block.
pub(crate) const LANES: usize = 16;

pub(crate) type Planes<S> = [u32x16<S>; 4];

/// Reads piece `at` of the block that starts `rows`, which have `pieces` each.
#[inline(always)]
pub(crate) fn read<S: Simd>(simd: S, rows: &[u8], pieces: usize, at: usize) -> Planes<S> {
    let rows: &[Piece] = &rows.as_chunks().0[..LANES * pieces];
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
    let (even, odd) = (planes[0].interleave(planes[2]), planes[1].interleave(planes[3]));
    let ((a, b), (c, d)) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
    let lanes: [Piece; LANES] =
        bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);
    let rows: &mut [Piece] = &mut rows.as_chunks_mut().0[..LANES * pieces];
    if pieces == 1 {
        return rows.copy_from_slice(&lanes);
    }
    for (lane, piece) in lanes.iter().enumerate() {
        rows[lane * pieces + at] = *piece;
    }
}
