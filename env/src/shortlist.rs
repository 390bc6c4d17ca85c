//! The best-ranked merges, with copies of their rows, in columns that vectors can sweep.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::Slot;
use crate::linear::{LANES, Plan, Tables};

/// The score of a place that holds no merge.
const VACANT: f32 = f32::NEG_INFINITY;

/// A merge's rank as one integer: the higher score, and then the lower slot, is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    pub(crate) const LOWEST: Self = Self::new(VACANT, Slot(u32::MAX));

    /// The rank of the merge in `slot` when it is worth `score`.
    #[inline(always)]
    pub const fn new(score: f32, slot: Slot) -> Self {
        // Adding 0 makes −0 equal to 0, and the flips make the bits sort as the numbers do.
        let bits = (score + 0.0).to_bits();
        let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
        Self((ordered as u64) << 32 | !slot.0 as u64)
    }

    /// The score.
    #[inline(always)]
    pub fn score(self) -> f32 {
        let ordered = (self.0 >> 32) as u32;
        f32::from_bits(ordered ^ ((!ordered as i32 >> 31) as u32 | 1 << 31))
    }

    /// The slot.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(!self.0 as u32)
    }
}

/// Invariant: it lists every legal merge that outranks `cutoff`.
#[derive(Clone, Debug)]
pub(crate) struct Shortlist {
    pub cutoff: Rank,
    /// How many merges survive a pruning.
    target: usize,
    /// Places in use, vacant ones among them.
    len: usize,
    stride: usize,
    scores: Vec<f32>,
    slots: Vec<u32>,
    clusters: [Vec<u32>; 2],
    rows: Vec<u8>,
    ranks: Vec<Rank>,
}

impl Shortlist {
    pub fn new(stride: usize) -> Self {
        let (scores, slots, clusters, rows, ranks) = Default::default();
        Self {
            cutoff: Rank::LOWEST,
            target: 0,
            len: 0,
            stride,
            scores,
            slots,
            clusters,
            rows,
            ranks,
        }
    }

    pub fn clear(&mut self, target: usize) {
        let places = (3 * target).next_multiple_of(LANES);
        (self.cutoff, self.target, self.len) = (Rank::LOWEST, target, 0);
        self.scores.clear();
        self.scores.resize(places, VACANT);
        self.slots.resize(places, 0);
        self.clusters.iter_mut().for_each(|ids| ids.resize(places, 0));
        self.rows.resize(places * self.stride, 0);
    }

    #[inline(always)]
    pub fn offer(&mut self, score: f32, slot: Slot, clusters: [u32; 2], row: &[u8]) {
        if Rank::new(score, slot) <= self.cutoff {
            return;
        }
        let place = self.len;
        (self.scores[place], self.slots[place]) = (score, slot.0);
        (self.clusters[0][place], self.clusters[1][place]) = (clusters[0], clusters[1]);
        copy_row(&row[..self.stride], &mut self.rows[place * self.stride..]);
        self.len += 1;
        if self.len == self.scores.len() {
            self.prune();
        }
    }

    /// The ranks of the listed merges, in no order.
    pub fn ranks(&mut self) -> &mut Vec<Rank> {
        let listed =
            self.scores[..self.len].iter().zip(&self.slots).filter(|(score, _)| **score != VACANT);
        self.ranks.clear();
        self.ranks.extend(listed.map(|(&score, &slot)| Rank::new(score, Slot(slot))));
        &mut self.ranks
    }

    /// Closes the gaps, and raises the cutoff if that would not free enough places.
    #[inline(never)]
    pub fn prune(&mut self) {
        let target = self.target;
        if self.ranks().len() > 3 * target / 2 {
            self.cutoff = *self.ranks.select_nth_unstable_by(target, |a, b| b.cmp(a)).1;
        }
        let mut kept = 0;
        for place in 0..self.len {
            let (score, slot) = (self.scores[place], self.slots[place]);
            // Copying whether or not it stays is cheaper than a branch that cannot be predicted.
            (self.scores[kept], self.slots[kept]) = (score, slot);
            self.clusters.iter_mut().for_each(|ids| ids[kept] = ids[place]);
            match self.stride {
                16 => self.rows.copy_within(16 * place..16 * place + 16, 16 * kept),
                stride => {
                    self.rows.copy_within(stride * place..stride * (place + 1), stride * kept)
                }
            }
            kept += usize::from((score != VACANT) & (Rank::new(score, Slot(slot)) > self.cutoff));
        }
        self.scores[kept..self.len].fill(VACANT);
        self.len = kept;
    }

    /// Strikes off every merge of clusters `a` and `b`.
    #[inline(always)]
    pub fn strike<S: Simd>(&mut self, simd: S, a: u32, b: u32) {
        let [firsts, seconds] = self.clusters.each_ref().map(|ids| ids.as_chunks::<LANES>().0);
        let blocks = self.scores.as_chunks_mut::<LANES>().0.iter_mut().zip(firsts).zip(seconds);
        for ((scores, first), second) in blocks.take(self.len.div_ceil(LANES)) {
            let (first, second) =
                (u32x16::load_array_ref(simd, first), u32x16::load_array_ref(simd, second));
            let struck =
                first.simd_eq(a) | first.simd_eq(b) | second.simd_eq(a) | second.simd_eq(b);
            struck
                .select(f32x16::splat(simd, VACANT), f32x16::load_array_ref(simd, scores))
                .store_array(scores);
        }
    }

    /// The best listed merge, by the listed scores or else by those of `rescore`.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, rescore: Option<(&Plan, &Tables)>) -> Option<Rank> {
        let vacant = f32x16::splat(simd, VACANT);
        let (mut best, mut best_slots) = (vacant, u32x16::splat(simd, u32::MAX));
        let blocks =
            self.scores.as_chunks::<LANES>().0.iter().zip(self.slots.as_chunks::<LANES>().0);
        for (block, (scores, slots)) in blocks.take(self.len.div_ceil(LANES)).enumerate() {
            let (mut scores, slots) =
                (f32x16::load_array_ref(simd, scores), u32x16::load_array_ref(simd, slots));
            let is_listed = scores.simd_gt(vacant);
            if let Some((plan, tables)) = rescore.filter(|_| is_listed.any_true()) {
                scores = is_listed.select(
                    plan.score(simd, tables, &self.rows[block * LANES * self.stride..]),
                    vacant,
                );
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

/// A copy of the paper's 16 bytes is one move, where a copy of any length is a call.
#[inline(always)]
fn copy_row(from: &[u8], to: &mut [u8]) {
    match from.len() {
        16 => to[..16].copy_from_slice(&from[..16]),
        length => to[..length].copy_from_slice(from),
    }
}
