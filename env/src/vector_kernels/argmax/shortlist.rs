//! The best-ranked merges, with copies of their rows, in columns that vectors can sweep.

use corefgym_common::dispatch;
use corefgym_common::simd::InstructionSet;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use crate::vector_kernels::argmax::tables::Kernel;
use crate::vector_kernels::bits::set_bits;
use crate::vector_kernels::memory::{Aligned, empty, prefetch};
use crate::vector_kernels::rows::layout::Piece;
use crate::vector_kernels::rows::planes::{LANES, Planes};
use crate::{Pair, Rank, Slot};

/// The score of a place that holds no merge.
const VACANT: f32 = f32::NEG_INFINITY;

/// The columns, which the rows' planes follow.
const SCORE: usize = 0;
const SLOT: usize = 1;
const CLUSTERS: [usize; 2] = [2, 3];
const PLANES: usize = 4;

/// Merges from which a rank is estimated.
const SAMPLE: usize = 48;

/// Invariant: it lists every legal merge that outranks `cutoff`.
#[derive(Clone, Debug)]
pub(crate) struct Shortlist {
    pub cutoff: Rank,
    /// Places in use, vacant ones among them. A whole block of vacant places follows.
    len: usize,
    /// Nothing that was offered since the last strike lies before this place.
    newest: usize,
    /// The places in use at which it is pruned.
    limit: usize,
    /// The length of a column.
    height: usize,
    /// Pieces in a row.
    pieces: usize,
    columns: Aligned<u32>,
}

/// Merges taken from a shortlist.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing {
    pub merges: Vec<Listed>,
    /// Their packed rows, among those of any that were removed.
    pub rows: Vec<Piece>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Listed {
    pub rank: Rank,
    /// The ids of its first and second cluster.
    pub clusters: [u32; 2],
    /// Where its row starts.
    pub row: usize,
}

/// A block of merges, of which those in `lanes` are real.
#[derive(Clone, Copy)]
pub(crate) struct Block<S: Simd> {
    pub lanes: u64,
    pub scores: f32x16<S>,
    pub slots: u32x16<S>,
    pub clusters: [u32x16<S>; 2],
}

impl Shortlist {
    pub fn new() -> Self {
        let (cutoff, columns) = (Rank::LOWEST, empty());
        Self { cutoff, len: 0, newest: 0, limit: 0, height: 0, pieces: 0, columns }
    }

    /// Empties it, to hold about `target` rows of `pieces` pieces that outrank `cutoff`.
    pub fn clear(&mut self, cutoff: Rank, target: usize, pieces: usize) {
        (self.cutoff, self.len, self.newest, self.limit) = (cutoff, 0, 0, 3 * target.max(SAMPLE));
        // An odd number of cache lines keeps the columns out of each other's cache sets.
        self.height = ((self.limit / LANES + 4) | 1) * LANES;
        self.pieces = pieces;
        self.columns.resize((PLANES + 4 * pieces) * self.height, 0);
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, place: usize) -> u32x16<S> {
        let start = column * self.height + place;
        u32x16::from_slice(simd, &self.columns[start..start + LANES])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, column: usize, place: usize, values: u32x16<S>) {
        let start = column * self.height + place;
        values.store_slice(&mut self.columns[start..start + LANES]);
    }

    /// Asks for what every step sweeps to be loaded into cache.
    pub fn prefetch(&self) {
        for column in [SCORE, CLUSTERS[0], CLUSTERS[1]] {
            self.columns
                .get(column * self.height..)
                .into_iter()
                .for_each(|it| prefetch(&it[..self.len]));
        }
    }

    /// Lists those of a block's merges that outrank the cutoff.
    #[inline(always)]
    pub fn offer<S: Simd>(&mut self, simd: S, block: Block<S>, planes: &[Planes<S>]) {
        let lanes = block.lanes & outrank(block.scores, block.slots, self.cutoff).to_bitmask();
        let (height, admitted) = (self.height, mask32x16::from_bitmask(simd, lanes));
        let places = &mut self.columns[self.len..];
        let [first, second] = block.clusters;
        for (column, values) in
            [block.scores.bitcast(), block.slots, first, second].iter().enumerate()
        {
            values.compress(admitted).store_slice(&mut places[column * height..][..LANES]);
        }
        for (column, values) in (PLANES..).zip(planes.as_flattened()) {
            values.compress(admitted).store_slice(&mut places[column * height..][..LANES]);
        }
        let count = lanes.count_ones() as usize;
        places[count..][..LANES].fill(VACANT.to_bits());
        self.len += count;
        if self.len >= self.limit {
            self.prune(simd);
        }
    }

    /// Whether it lists `wanted` merges at least.
    pub fn has(&self, wanted: usize) -> bool {
        (0..self.len).filter_map(|place| self.rank(place)).take(wanted).count() == wanted
    }

    /// Appends the listed merges that outrank `floor`, or only those of the newest cluster.
    pub fn list_above(&self, isa: InstructionSet, floor: Rank, of: Option<u32>, out: &mut Listing) {
        dispatch!(isa, simd => self.list(simd, floor, of, out));
    }

    #[inline(always)]
    fn list<S: Simd>(&self, simd: S, floor: Rank, of: Option<u32>, out: &mut Listing) {
        for from in (of.map_or(0, |_| self.newest)..self.len).step_by(64) {
            let mut passed = 0;
            for place in (from..self.len.min(from + 64)).step_by(LANES) {
                let scores = self.load(simd, SCORE, place).bitcast::<f32x16<S>>();
                let mut passes =
                    scores.simd_gt(VACANT) & outrank(scores, self.load(simd, SLOT, place), floor);
                if let Some(id) = of {
                    passes &= self.involve(simd, place, id);
                }
                passed |= passes.to_bitmask() << (place - from);
            }
            for place in set_bits(&[passed]).map(|bit| from + bit as usize) {
                let word = |column: usize| self.columns[column * self.height + place];
                let rank = Rank::new(f32::from_bits(word(SCORE)), Slot(word(SLOT)));
                let clusters = [word(CLUSTERS[0]), word(CLUSTERS[1])];
                out.merges.push(Listed { rank, clusters, row: out.rows.len() });
                for first in (0..self.pieces).map(|piece| PLANES + 4 * piece) {
                    let words = [word(first), word(first + 1), word(first + 2), word(first + 3)];
                    out.rows.push(bytemuck::cast(words));
                }
            }
        }
    }

    #[inline(always)]
    fn involve<S: Simd>(&self, simd: S, place: usize, id: u32) -> mask32x16<S> {
        self.load(simd, CLUSTERS[0], place).simd_eq(id)
            | self.load(simd, CLUSTERS[1], place).simd_eq(id)
    }

    /// A rank that about `wanted` of the listed merges outrank, going by a sample.
    pub fn estimate(&self, wanted: usize) -> Rank {
        let above = (wanted * SAMPLE).div_ceil(self.len.max(1));
        let Some(below) = SAMPLE.checked_sub(above + 1) else { return self.cutoff };
        let mut sample: [Rank; SAMPLE] =
            std::array::from_fn(|at| self.rank(at * self.len / SAMPLE).unwrap_or(self.cutoff));
        *sample.select_nth_unstable(below).1
    }

    #[inline]
    fn rank(&self, place: usize) -> Option<Rank> {
        let score = f32::from_bits(self.columns[SCORE * self.height + place]);
        (score != VACANT).then(|| Rank::new(score, Slot(self.columns[SLOT * self.height + place])))
    }

    /// Closes the gaps, and raises the cutoff so that about a third of the places stay in use.
    /// Any cutoff keeps the invariant, so a sample may choose it.
    #[inline(never)]
    fn prune<S: Simd>(&mut self, simd: S) {
        self.cutoff = self.estimate(self.len / 3);
        self.close_gaps(simd);
    }

    #[inline(never)]
    fn close_gaps<S: Simd>(&mut self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut kept, columns) = (0, PLANES + 4 * self.pieces);
                for place in (0..self.len).step_by(LANES) {
                    let scores = self.load(simd, SCORE, place).bitcast::<f32x16<S>>();
                    let stays = scores.simd_gt(VACANT)
                        & outrank(scores, self.load(simd, SLOT, place), self.cutoff);
                    for column in 0..columns {
                        self.store(column, kept, self.load(simd, column, place).compress(stays));
                    }
                    kept += stays.to_bitmask().count_ones() as usize;
                }
                (self.len, self.newest) = (kept, 0);
                self.store(SCORE, kept, u32x16::splat(simd, VACANT.to_bits()));
            },
        );
    }

    /// Removes the merge of two clusters and, if they have `merged`, all their other merges too.
    #[inline(always)]
    pub fn strike<S: Simd>(&mut self, simd: S, ids: Pair, merged: bool) {
        let (vacant, mut listed) = (u32x16::splat(simd, VACANT.to_bits()), 0);
        for place in (0..self.len).step_by(LANES) {
            let a = self.involve(simd, place, ids.first);
            let b = self.involve(simd, place, ids.second);
            let struck = if merged { a | b } else { a & b };
            let scores = struck.select(vacant, self.load(simd, SCORE, place));
            self.store(SCORE, place, scores);
            listed += scores.simd_ne(vacant).to_bitmask().count_ones() as usize;
        }
        if 3 * listed + 2 * LANES < 2 * self.len {
            self.close_gaps(simd);
        }
        self.newest = self.len;
    }

    /// The best listed merge, by the listed scores or else by those of `rescore`, under which none
    /// has gained more than the number that comes with it.
    #[inline(always)]
    pub fn best<S: Simd>(
        &self,
        simd: S,
        mut rescore: Option<(Kernel<'_>, &mut [Planes<S>], f32)>,
    ) -> Option<Rank> {
        let vacant = f32x16::splat(simd, VACANT);
        let (mut best, mut best_slots) = (vacant, u32x16::splat(simd, u32::MAX));
        let mut floor = VACANT;
        for place in (0..self.len).step_by(LANES) {
            let (mut scores, slots) = (
                self.load(simd, SCORE, place).bitcast::<f32x16<S>>(),
                self.load(simd, SLOT, place),
            );
            if let Some((kernel, planes, gain)) = &mut rescore {
                if scores.simd_ge(floor).all_false() {
                    continue;
                }
                for (index, plane) in planes.as_flattened_mut().iter_mut().enumerate() {
                    *plane = self.load(simd, PLANES + index, place);
                }
                scores = scores.simd_gt(vacant).select(kernel.score(simd, planes), vacant);
                floor = floor.max(scores.reduce_max() - *gain);
            }
            let wins = scores.simd_gt(best) | (scores.simd_eq(best) & slots.simd_lt(best_slots));
            (best, best_slots) = (best.max(scores), wins.select(slots, best_slots));
        }
        let score = best.reduce_max();
        let slot =
            best.simd_eq(score).select(best_slots, u32x16::splat(simd, u32::MAX)).reduce_min();
        (score != VACANT).then(|| Rank::new(score, Slot(slot)))
    }
}

#[inline(always)]
fn outrank<S: Simd>(scores: f32x16<S>, slots: u32x16<S>, rank: Rank) -> mask32x16<S> {
    scores.simd_gt(rank.score()) | (scores.simd_eq(rank.score()) & slots.simd_lt(rank.slot().0))
}
