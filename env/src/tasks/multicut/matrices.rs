//! The weights between clusters, and what each merge would do to the positive ones.
//!
//! Merging `a` and `b` adds their weights with each third cluster `x`. Where the signs differ, a
//! positive weight of (|w(a,x)| + |w(b,x)| − |w(a,x) + w(b,x)|) / 2 is lost. So the loss over all `x`
//! follows from each row's sum of magnitudes, and from the same sum for each two rows added.
//! All numbers are fixed point, which makes them exact in any order of merges.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use crate::coref::dynamics::CannotLink;
use crate::env::TopActions;
use crate::vector_kernels::bits::set_bits;
use crate::vector_kernels::memory::{Aligned, empty};
use crate::{Action, Pair};

/// The weight of a fixed-point 1.
pub(super) const UNIT: f32 = 1.0 / 256.0;

const LANES: usize = 16;

type Block = [i32; LANES];

/// Rows and columns are cluster ids. The columns of ids that are gone hold weights of 0.
#[derive(Clone, Debug)]
pub(super) struct Matrices {
    /// The blocks in a row.
    blocks: usize,
    weights: Aligned<Block>,
    /// For `a` < `b`, the sum over `x` of |w(a,x) + w(b,x)|.
    joint_norms: Aligned<Block>,
    /// The sum over `x` of |w(a,x)|.
    norms: Vec<Block>,
    positive_sum: i64,
    /// The ids of the clusters, ascending, and a bit for each of them by block.
    ids: Vec<u32>,
    is_live: Vec<u16>,
    /// Room for four rows.
    scratch: Vec<[Block; 4]>,
}

impl Default for Matrices {
    fn default() -> Self {
        let (norms, ids, is_live, scratch) = Default::default();
        let (weights, joint_norms) = (empty(), empty());
        Self { blocks: 0, weights, joint_norms, norms, positive_sum: 0, ids, is_live, scratch }
    }
}

impl Matrices {
    /// The matrices of `items` singletons. `weight` is asked for each pair in order. O(n³).
    #[inline(always)]
    pub fn new(items: usize, mut weight: impl FnMut(usize, usize) -> i32) -> Self {
        let blocks = items.div_ceil(LANES);
        let (pitch, mut matrices) = (blocks * LANES, Self { blocks, ..Self::default() });
        matrices.weights.resize(items * blocks, [0; LANES]);
        matrices.joint_norms.resize(items * blocks, [0; LANES]);
        matrices.norms.resize(blocks, [0; LANES]);
        matrices.is_live.resize(blocks, 0);
        matrices.scratch.resize(blocks, [[0; LANES]; 4]);
        matrices.ids.extend(0..items as u32);

        let weights = matrices.weights.as_flattened_mut();
        for a in 0..items {
            for b in a + 1..items {
                let weight = weight(a, b);
                (weights[a * pitch + b], weights[b * pitch + a]) = (weight, weight);
                matrices.positive_sum += i64::from(weight.max(0));
            }
        }
        let row = |item: usize| &weights[item * pitch..][..pitch];
        for a in 0..items {
            matrices.is_live[a / LANES] |= 1 << (a % LANES);
            matrices.norms.as_flattened_mut()[a] = row(a).iter().map(|weight| weight.abs()).sum();
            for b in a + 1..items {
                matrices.joint_norms.as_flattened_mut()[a * pitch + b] =
                    row(a).iter().zip(row(b)).map(|(u, v)| (u + v).abs()).sum();
            }
        }
        matrices
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        for (own, theirs) in
            [(&mut self.weights, &other.weights), (&mut self.joint_norms, &other.joint_norms)]
        {
            own.resize(theirs.len(), [0; LANES]);
            own.copy_from_slice(theirs);
        }
        self.norms.clone_from(&other.norms);
        self.ids.clone_from(&other.ids);
        self.is_live.clone_from(&other.is_live);
        self.scratch.resize(other.blocks, [[0; LANES]; 4]);
        (self.blocks, self.positive_sum) = (other.blocks, other.positive_sum);
    }

    #[inline(always)]
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The sum of the positive weights between clusters.
    #[inline(always)]
    pub fn positive_sum(&self) -> i64 {
        self.positive_sum
    }

    #[inline(always)]
    fn index(&self, a: u32, b: u32) -> usize {
        a as usize * self.blocks * LANES + b as usize
    }

    #[inline(always)]
    pub fn weight(&self, a: u32, b: u32) -> i32 {
        self.weights.as_flattened()[self.index(a, b)]
    }

    /// The weights of one cluster with every id.
    #[inline(always)]
    pub fn row(&self, id: u32) -> &[i32] {
        self.weights[id as usize * self.blocks..][..self.blocks].as_flattened()
    }

    /// What merging two clusters adds to the [positive sum](Self::positive_sum). It is never above 0.
    #[inline(always)]
    pub fn positive_change(&self, a: u32, b: u32) -> i32 {
        let joint = self.joint_norms.as_flattened()[self.index(a.min(b), a.max(b))];
        let norms = self.norms.as_flattened();
        (joint - norms[a as usize] - norms[b as usize]) / 2 - self.weight(a, b).max(0)
    }

    /// Merges cluster `ids.second` into `ids.first`, in one pass over the rows.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, simd: S, ids: Pair) {
        self.positive_sum += i64::from(self.positive_change(ids.first, ids.second));
        self.ids.retain(|&id| id != ids.second);
        let (a, b, blocks) = (ids.first as usize, ids.second as usize, self.blocks);
        self.is_live[b / LANES] &= !(1 << (b % LANES));
        let load = |block: &Block| i32x16::load_array_ref(simd, block);
        let (weights, joint_norms) = (&mut self.weights[..], &mut self.joint_norms[..]);

        // For each block: the old rows of `a` and `b`, their sum, and the new cluster's joint norms.
        let scratch = &mut self.scratch[..blocks];
        let mut norm = i32x16::splat(simd, 0);
        weights[a * blocks + b / LANES][b % LANES] = 0;
        weights[b * blocks + a / LANES][a % LANES] = 0;
        for (at, [old_a, old_b, merged, joint]) in scratch.iter_mut().enumerate() {
            let (row_a, row_b) = (load(&weights[a * blocks + at]), load(&weights[b * blocks + at]));
            let sum = row_a + row_b;
            (*old_a, *old_b, *merged) = (row_a.to_array(), row_b.to_array(), sum.to_array());
            // The new cluster has no weight with itself, so its own column adds the other's alone.
            (*joint, weights[a * blocks + at]) = (sum.abs().to_array(), *merged);
            self.norms[at] =
                (load(&self.norms[at]) + sum.abs() - row_a.abs() - row_b.abs()).to_array();
            norm += sum.abs();
        }
        self.norms[a / LANES][a % LANES] = norm.to_array().iter().sum();

        for x in self.ids.iter().map(|&id| id as usize).filter(|&x| x != a) {
            let [with_a, with_b, with_merged] =
                [0, 1, 2].map(|row| scratch[x / LANES][row][x % LANES]);
            let row = &mut weights[x * blocks..][..blocks];
            for ([.., joint], weights) in scratch.iter_mut().zip(&*row) {
                *joint = (load(joint) + (load(weights) + with_merged).abs()).to_array();
            }
            (row[a / LANES][a % LANES], row[b / LANES][b % LANES]) = (with_merged, 0);
            let later = joint_norms[x * blocks..][..blocks].iter_mut().zip(&*scratch);
            for (joint, [old_a, old_b, merged, _]) in later.skip(x / LANES) {
                let before = (load(old_a) + with_a).abs() + (load(old_b) + with_b).abs();
                *joint = (load(joint) + (load(merged) + with_merged).abs() - before).to_array();
            }
        }

        for (at, [.., joint]) in scratch.iter().enumerate() {
            joint_norms[a * blocks + at] = *joint;
        }
        for x in self.ids.iter().map(|&id| id as usize).take_while(|&x| x < a) {
            joint_norms[x * blocks + a / LANES][a % LANES] = scratch[x / LANES][3][x % LANES];
        }
    }

    /// Offers each legal merge, valued by a slope for its weight, one for its
    /// [change in the positive sum](Self::positive_change), and a constant.
    #[inline(always)]
    pub fn offer<S: Simd>(
        &self,
        simd: S,
        [per_weight, per_change, constant]: [f32; 3],
        cannot_link: &CannotLink,
        top: &mut TopActions<'_, Action>,
    ) {
        let load = |block: &Block| i32x16::load_array_ref(simd, block);
        for &a in &self.ids {
            let (row, first) = (a as usize * self.blocks, a as usize / LANES);
            let own_norm = self.norms.as_flattened()[a as usize];
            for at in first..self.blocks {
                let weight = load(&self.weights[row + at]);
                let lost = load(&self.norms[at]) + own_norm - load(&self.joint_norms[row + at]);
                let loss = (lost >> 1) + weight.max(0);
                let values = weight.to_float::<f32x16<S>>() * per_weight
                    - loss.to_float::<f32x16<S>>() * per_change
                    + constant;
                let is_later = if at == first { !1 << (a as usize % LANES) } else { u64::MAX };
                let passes: mask32x16<S> = values.simd_gt(top.threshold());
                let lanes = passes.to_bitmask() & u64::from(self.is_live[at]) & is_later;
                if lanes != 0 {
                    let values = values.to_array();
                    for lane in set_bits(&[lanes]) {
                        let b = (at * LANES) as u32 + lane;
                        if !cannot_link.contains(a, b) {
                            top.offer(Action::Merge(a, b), values[lane as usize]);
                        }
                    }
                }
            }
        }
    }
}
