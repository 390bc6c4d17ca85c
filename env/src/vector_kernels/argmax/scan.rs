//! Scores merges a block at a time, and offers them to a shortlist.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use smallvec::SmallVec;

use crate::coref::dynamics::Dynamics;
use crate::coref::dynamics::Run;
use crate::vector_kernels::argmax::shortlist::{Block, Shortlist};
use crate::vector_kernels::argmax::tables::Kernel;
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::rows::layout::PIECE;
use crate::vector_kernels::rows::planes::{LANES, Planes, read_all};
use crate::{Rank, Row, Slot};

/// One run in this many is scored to guess a cutoff.
const SAMPLED_ONE_IN: usize = 16;

/// Blocks that reach the cutoff are listed once there are this many.
const HITS: usize = 16;

/// A kernel with the scratch space that it needs.
pub(crate) struct Scan<'a, S: Simd> {
    pub simd: S,
    pub kernel: Kernel<'a>,
    pub planes: &'a mut [Planes<S>],
    pub scratch: &'a mut Scratch,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    #[cfg(target_arch = "x86_64")]
    pub filter: super::filtered::Filter,
    pub ids: Vec<u64>,
    rows: Vec<u8>,
    maxima: Vec<f32>,
    hits: Vec<Hit>,
}

/// A block of a run, whose `lanes` reach the cutoff.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Hit {
    scores: [f32; LANES],
    owner: u32,
    block: usize,
    lanes: u64,
}

/// Whether each cluster's rows lie side by side, and can be scored where they are.
fn lies_in_runs(dynamics: &Dynamics) -> bool {
    dynamics.instance.graph.is_none() && !dynamics.has_cluster_columns()
}

impl<S: Simd> Scan<'_, S> {
    /// Offers the merges of the `newest` cluster, or else all merges.
    #[inline(always)]
    pub fn offer(&mut self, dynamics: &Dynamics, newest: Option<u32>, shortlist: &mut Shortlist) {
        let simd = self.simd;
        if !lies_in_runs(dynamics) {
            let merges =
                newest.map_or_else(|| dynamics.merges(Slot(0)), |id| dynamics.merges_of(id));
            return self.rows(
                merges.map(|merge| dynamics.row(merge)),
                #[inline(always)]
                |_, block, planes| shortlist.offer(simd, block, planes),
            );
        }
        let step = if newest.is_some() { usize::MAX } else { 1 };
        #[cfg(target_arch = "x86_64")]
        if self.offer_filtered(dynamics, step, shortlist) {
            return;
        }
        let Self { kernel, planes, scratch: Scratch { ids, hits, .. }, .. } = self;
        hits.resize(HITS + dynamics.instance.pitch() / LANES, Hit::default());
        let (hits, mut count) = (&mut hits[..], 0);
        dynamics.all_pairs.for_each_run(
            &dynamics.instance,
            &dynamics.cannot_link,
            step,
            ids,
            #[inline(always)]
            |run| {
                if count >= HITS {
                    offer_hits(
                        simd,
                        dynamics,
                        &hits[..std::mem::take(&mut count)],
                        planes,
                        shortlist,
                    );
                }
                // Which blocks pass cannot be predicted, so they are first gathered with no branch.
                let (cutoff, owner) = (shortlist.cutoff.score(), run.owner);
                score_run(
                    simd,
                    *kernel,
                    planes,
                    &run,
                    #[inline(always)]
                    |block, lanes, scores| {
                        let lanes = lanes & scores.simd_ge(cutoff).to_bitmask();
                        hits[count] = Hit { scores: scores.to_array(), owner, block, lanes };
                        count += usize::from(lanes != 0);
                    },
                );
            },
        );
        offer_hits(simd, dynamics, &hits[..count], planes, shortlist);
    }

    /// A rank that about `target` merges outrank, which saves a full scan from listing many that it
    /// would drop again. Of m maxima over equal shares of some values, the median is passed by
    /// about 0.7 m values.
    #[inline(always)]
    pub fn guess_cutoff(&mut self, dynamics: &Dynamics, target: usize) -> Rank {
        if !lies_in_runs(dynamics) || dynamics.merge_count() < 8 * target {
            return Rank::LOWEST;
        }
        let Self { simd, kernel, planes, scratch: Scratch { ids, maxima, .. } } = self;
        maxima.clear();
        maxima.resize(
            (10 * target / (7 * SAMPLED_ONE_IN) + 1).next_multiple_of(LANES),
            f32::NEG_INFINITY,
        );
        let (blocks, mut next) = (maxima.as_chunks_mut::<LANES>().0, 0);
        dynamics.all_pairs.for_each_run(
            &dynamics.instance,
            &dynamics.cannot_link,
            SAMPLED_ONE_IN,
            ids,
            #[inline(always)]
            |run| {
                score_run(
                    *simd,
                    *kernel,
                    planes,
                    &run,
                    #[inline(always)]
                    |_, lanes, scores| {
                        let old = f32x16::load_array_ref(*simd, &blocks[next]);
                        mask32x16::from_bitmask(*simd, lanes)
                            .select(old.max(scores), old)
                            .store_array(&mut blocks[next]);
                        next = if next + 1 == blocks.len() { 0 } else { next + 1 };
                    },
                );
            },
        );
        let middle = maxima.len() / 2;
        Rank::new(*maxima.select_nth_unstable_by(middle, f32::total_cmp).1, Slot(u32::MAX))
    }

    /// Scores rows from anywhere, by first copying them side by side.
    #[inline(always)]
    pub fn rows<'r>(
        &mut self,
        mut rows: impl Iterator<Item = Row<'r>>,
        mut visit: impl FnMut(&[Row<'r>], Block<S>, &[Planes<S>]),
    ) {
        let (simd, stride) = (self.simd, PIECE * self.planes.len());
        self.scratch.rows.resize(LANES * stride, 0);
        let mut batch = SmallVec::<Row<'r>, LANES>::new();
        loop {
            batch.clear();
            batch.extend(rows.by_ref().take(LANES));
            if batch.is_empty() {
                return;
            }
            let [mut slots, mut firsts, mut seconds] = [u32x16::splat(simd, 0); 3];
            for (lane, row) in batch.iter().enumerate() {
                row.write_packed(&mut self.scratch.rows[lane * stride..]);
                (slots[lane], [firsts[lane], seconds[lane]]) = (row.slot.0, row.clusters);
            }
            read_all(simd, &self.scratch.rows, self.planes);
            let (lanes, scores) = ((1 << batch.len()) - 1, self.kernel.score(simd, self.planes));
            visit(&batch, Block { lanes, scores, slots, clusters: [firsts, seconds] }, self.planes);
        }
    }
}

#[inline(always)]
fn offer_hits<S: Simd>(
    simd: S,
    dynamics: &Dynamics,
    hits: &[Hit],
    planes: &mut [Planes<S>],
    shortlist: &mut Shortlist,
) {
    let (items, lane_numbers) =
        (dynamics.partition.items(), u32x16::from_fn(simd, |lane| lane as u32));
    for &Hit { ref scores, owner, block, lanes } in hits {
        let rows = dynamics.all_pairs.rows_of(&dynamics.instance, owner);
        read_all(simd, &rows[block * LANES * PIECE * planes.len()..], planes);
        let others = lane_numbers + (block * LANES) as u32;
        let clusters = [others.min(owner), others.max(owner)];
        let slots = clusters[0] * items + clusters[1];
        let scores = f32x16::load_array_ref(simd, scores);
        shortlist.offer(simd, Block { lanes, scores, slots, clusters }, planes);
    }
}

/// Visits each block of a run with its index, its current lanes and its scores.
#[inline(always)]
fn score_run<S: Simd>(
    simd: S,
    kernel: Kernel<'_>,
    planes: &mut [Planes<S>],
    run: &Run<'_>,
    mut visit: impl FnMut(usize, u64, f32x16<S>),
) {
    let block_bytes = LANES * PIECE * planes.len();
    let current = &bytemuck::cast_slice::<_, u16>(run.current)[..run.blocks];
    let first = run.from as usize / LANES;
    for (block, &lanes) in (first..).zip(&current[first..]) {
        // In the instance's square, the runs that come next follow this one.
        let ahead = (block + 2 * run.blocks) * block_bytes;
        run.rows.get(ahead..ahead + block_bytes).into_iter().for_each(prefetch);
        if lanes != 0 {
            read_all(simd, &run.rows[block * block_bytes..], planes);
            visit(block, lanes.into(), kernel.score(simd, planes));
        }
    }
}
