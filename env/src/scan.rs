//! Scores merges a block at a time, and offers them to a shortlist.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use smallvec::SmallVec;

use crate::dense::Run;
use crate::dynamics::Dynamics;
use crate::linear::{Kernel, LANES, transpose};
use crate::memory::prefetch;
use crate::shortlist::{Block, Shortlist};
use crate::{Rank, Row, Slot};

/// One run in this many is scored to guess a cutoff.
const SAMPLED_ONE_IN: usize = 16;

/// A kernel with the scratch space that it needs.
pub(crate) struct Scan<'a, S: Simd> {
    pub simd: S,
    pub kernel: Kernel<'a>,
    pub planes: &'a mut [u32x16<S>],
    pub scratch: &'a mut Scratch,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    ids: Vec<u64>,
    rows: Vec<u8>,
    maxima: Vec<f32>,
    hits: Vec<Hit>,
}

/// A block of a run, whose `lanes` reach the cutoff.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Hit {
    scores: [f32; LANES],
    block: usize,
    lanes: u64,
}

/// Whether each cluster's rows lie side by side, and can be scored where they are.
fn lies_in_runs(dynamics: &Dynamics) -> bool {
    dynamics.instance.graph.is_none() && !dynamics.has_profiles()
}

impl<S: Simd> Scan<'_, S> {
    /// Offers the merges of the `newest` cluster, or else all merges.
    #[inline(always)]
    pub fn offer(&mut self, dynamics: &Dynamics, newest: Option<u32>, shortlist: &mut Shortlist) {
        let simd = self.simd;
        if !lies_in_runs(dynamics) {
            let slots = newest.map_or_else(|| dynamics.slots(Slot(0)), |id| dynamics.slots_of(id));
            return self.rows(
                slots.filter_map(|slot| dynamics.row(slot)),
                #[inline(always)]
                |_, block, planes| shortlist.offer(simd, block, planes),
            );
        }
        let (items, lane_numbers) =
            (dynamics.partition.items(), u32x16::from_fn(simd, |lane| lane as u32));
        let Self { kernel, planes, scratch: Scratch { ids, hits, .. }, .. } = self;
        hits.resize(dynamics.instance.pitch() / LANES + 1, Hit::default());
        dynamics.dense.for_each_run(
            &dynamics.instance,
            if newest.is_some() { usize::MAX } else { 1 },
            ids,
            #[inline(always)]
            |run| {
                // Which blocks pass cannot be predicted, so they are first gathered with no branch.
                let (cutoff, mut count) = (shortlist.cutoff.score(), 0);
                score_run(
                    simd,
                    *kernel,
                    planes,
                    &run,
                    #[inline(always)]
                    |block, lanes, scores| {
                        let lanes = lanes & scores.simd_ge(cutoff).to_bitmask();
                        hits[count] = Hit { scores: scores.to_array(), block, lanes };
                        count += usize::from(lanes != 0);
                    },
                );
                for &Hit { ref scores, block, lanes } in &hits[..count] {
                    transpose(simd, &run.rows[block * LANES * 4 * planes.len()..], planes);
                    let clusters =
                        [u32x16::splat(simd, run.owner), lane_numbers + (block * LANES) as u32];
                    let slots = clusters[0].min(clusters[1]) * items + clusters[0].max(clusters[1]);
                    shortlist.offer(
                        simd,
                        Block {
                            lanes,
                            scores: f32x16::load_array_ref(simd, scores),
                            slots,
                            clusters,
                        },
                        planes,
                    );
                }
            },
        );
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
        dynamics.dense.for_each_run(
            &dynamics.instance,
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
        mut visit: impl FnMut(&[Row<'r>], Block<S>, &[u32x16<S>]),
    ) {
        let (simd, stride) = (self.simd, 4 * self.planes.len());
        self.scratch.rows.resize(LANES * stride, 0);
        let mut batch = SmallVec::<[Row<'r>; LANES]>::new();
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
            transpose(simd, &self.scratch.rows, self.planes);
            let (lanes, scores) = ((1 << batch.len()) - 1, self.kernel.score(simd, self.planes));
            visit(&batch, Block { lanes, scores, slots, clusters: [firsts, seconds] }, self.planes);
        }
    }
}

/// Visits each block of a run with its index, its current lanes and its scores.
#[inline(always)]
fn score_run<S: Simd>(
    simd: S,
    kernel: Kernel<'_>,
    planes: &mut [u32x16<S>],
    run: &Run<'_>,
    mut visit: impl FnMut(usize, u64, f32x16<S>),
) {
    let block_bytes = LANES * 4 * planes.len();
    let current = &bytemuck::cast_slice::<_, u16>(run.current)[..run.blocks];
    for (block, &lanes) in current.iter().enumerate().skip(run.from as usize / LANES) {
        // In the instance's square, the runs that come next follow this one.
        let ahead = (block + 2 * run.blocks) * block_bytes;
        run.rows.get(ahead..ahead + block_bytes).into_iter().for_each(prefetch);
        if lanes != 0 {
            transpose(simd, &run.rows[block * block_bytes..], planes);
            visit(block, lanes.into(), kernel.score(simd, planes));
        }
    }
}
