//! AVX2's scan: it gathers the rows that pass a [`FastScan`], and scores only those.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::Rank;
use crate::coref::dynamics::Dynamics;
use crate::vector_kernels::argmax::fast_scan::FastScan;
use crate::vector_kernels::argmax::scan::{Scan, Scratch};
use crate::vector_kernels::argmax::shortlist::{Block, Shortlist};
use crate::vector_kernels::argmax::tables::Kernel;
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::only_avx2;
use crate::vector_kernels::rows::layout::Piece;
use crate::vector_kernels::rows::planes::{self, LANES};

/// Rows that pass are scored once there are this many.
const GATHERED: usize = 8 * LANES;

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// The bound under the shortlist's weights, if it has one.
    bound: Option<Box<FastScan>>,
    /// A bit for each row of a run that passes.
    passes: Vec<u32>,
    gathered: Gathered,
}

/// Merges that wait to be scored: each one's row, and its two clusters in either order.
#[derive(Clone, Debug, Default)]
struct Gathered {
    rows: Vec<Piece>,
    owners: Vec<u32>,
    others: Vec<u32>,
}

impl<S: Simd> Scan<'_, S> {
    /// Makes the bound for a shortlist that starts empty at this `cutoff`.
    #[inline(always)]
    pub fn prepare_filter(&mut self, rounding: f32, cutoff: Rank) {
        if only_avx2(self.simd).is_some() {
            self.scratch.filter.bound =
                self.kernel.fast_scan(rounding, cutoff.score()).map(Box::new);
        }
    }

    /// Offers every `step`th run's merges. It does nothing and returns false if there is no bound.
    #[inline(always)]
    pub fn offer_filtered(
        &mut self,
        dynamics: &Dynamics,
        step: usize,
        shortlist: &mut Shortlist,
    ) -> bool {
        let Self { simd, kernel, scratch: Scratch { ids, filter, .. }, .. } = self;
        let (Some(avx2), Filter { bound: Some(bound), passes, gathered }) =
            (only_avx2(*simd), filter)
        else {
            return false;
        };
        let (pitch, items, mut count) = (dynamics.instance.pitch(), dynamics.partition.items(), 0);
        gathered.reserve(GATHERED + pitch + LANES);
        passes.resize(pitch.div_ceil(64) * 2, 0);
        dynamics.all_pairs.for_each_run(
            &dynamics.instance,
            &dynamics.cannot_link,
            step,
            ids,
            #[inline(always)]
            |run| {
                let rows: &[Piece] = run.rows.as_chunks().0;
                let (blocks, limit) =
                    (&rows.as_chunks().0[..run.blocks], bound.limit(shortlist.cutoff.score()));
                let (current, first) =
                    (bytemuck::cast_slice::<_, u32>(run.current), run.from as usize / 32);
                let end = run.blocks.div_ceil(2);
                for (at, pass) in (first..end).zip(&mut passes[first..end]) {
                    // In the instance's square, the runs that come next follow this one.
                    let ahead = 2 * pitch + 32 * at;
                    rows.get(ahead..ahead + 32).into_iter().for_each(prefetch);
                    let pair = [&blocks[2 * at], &blocks[(2 * at + 1).min(run.blocks - 1)]];
                    *pass = current[at] & bound.within(avx2, pair, limit);
                }
                for at in (first..end).step_by(2) {
                    let next = if at + 1 < end { passes[at + 1] } else { 0 };
                    let mut bits = u64::from(passes[at]) | u64::from(next) << 32;
                    while bits != 0 {
                        let other = 32 * at + bits.trailing_zeros() as usize;
                        gathered.set(count, rows[other], [run.owner, other as u32]);
                        (bits, count) = (bits & (bits - 1), count + 1);
                    }
                }
                if count >= GATHERED {
                    gathered.offer(*simd, *kernel, items, std::mem::take(&mut count), shortlist);
                }
            },
        );
        gathered.offer(*simd, *kernel, items, count, shortlist);
        true
    }
}

impl Gathered {
    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        self.rows.resize(count, Piece::default());
        self.owners.resize(count, 0);
        self.others.resize(count, 0);
    }

    #[inline(always)]
    fn set(&mut self, at: usize, row: Piece, [owner, other]: [u32; 2]) {
        (self.rows[at], self.owners[at], self.others[at]) = (row, owner, other);
    }

    /// Scores the first `count`, and offers them.
    #[inline(always)]
    fn offer<S: Simd>(
        &self,
        simd: S,
        kernel: Kernel<'_>,
        items: u32,
        count: usize,
        shortlist: &mut Shortlist,
    ) {
        for first in (0..count).step_by(LANES) {
            let planes = [planes::read(simd, self.rows[first..].as_flattened(), 1, 0)];
            let owners = u32x16::from_slice(simd, &self.owners[first..][..LANES]);
            let others = u32x16::from_slice(simd, &self.others[first..][..LANES]);
            let clusters = [owners.min(others), owners.max(others)];
            let (lanes, scores) =
                ((1 << (count - first).min(LANES)) - 1, kernel.score(simd, &planes));
            let slots = clusters[0] * items + clusters[1];
            shortlist.offer(simd, Block { lanes, scores, slots, clusters }, &planes);
        }
    }
}
