//! One tree, grown by always splitting the leaf that gains most.

use std::ops::{Add, Range, Sub};

use rayon::prelude::*;

use super::BoostParams;
use super::bins::{BINS, Binned};
use super::forest::{Test, Tree};
use crate::regressor::Input;

/// Rows that one thread sums. It is fixed, so that no sum depends on the number of threads.
const CHUNK: usize = 4096;

/// A cache line more than [`BINS`], or every field's first bins would share a few cache sets.
const PADDED_BINS: usize = BINS + 8;

/// Totals over some samples.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// Of weight times residual.
    residual: f64,
    weight: f64,
}

impl Sum {
    fn mean(self) -> f64 {
        if self.weight > 0.0 { self.residual / self.weight } else { 0.0 }
    }

    /// The squared error that predicting the mean saves.
    fn saving(self) -> f64 {
        self.residual * self.mean()
    }
}

impl Add for Sum {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { residual: self.residual + other.residual, weight: self.weight + other.weight }
    }
}

impl Sub for Sum {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { residual: self.residual - other.residual, weight: self.weight - other.weight }
    }
}

/// By the tree's fields, then by bin.
type Histogram = Vec<[Sum; BINS]>;

struct Leaf {
    rows: Range<usize>,
    histogram: Histogram,
    mean: f64,
    /// Its best split, and the squared error that this saves.
    best: Option<(Test, f64)>,
}

pub(super) struct Grower<'a> {
    pub params: &'a BoostParams,
    pub binned: &'a Binned<'a>,
    pub fields: &'a [usize],
    pub residuals: &'a [f32],
    pub weights: &'a [f32],
}

impl Grower<'_> {
    /// The tree of these rows, unless no split gains anything.
    pub fn grow(&self, rows: &mut [u32]) -> Option<Tree> {
        let mut leaves = vec![self.leaf(0..rows.len(), self.histogram(rows))];
        let (mut splits, mut scratch) = (Vec::new(), Vec::new());
        while leaves.len() < self.params.leaves.into() {
            let options = leaves.iter().enumerate().filter_map(|(at, leaf)| Some((at, leaf.best?)));
            let Some((at, (test, _))) = options.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) else {
                break;
            };
            let Range { start, end } = leaves[at].rows;
            let middle = start + self.partition(&mut rows[start..end], test, &mut scratch);

            // Only the smaller side is summed. The larger is what remains of the parent.
            let mut sides = [start..middle, middle..end];
            let smaller = usize::from(sides[1].len() < sides[0].len());
            let small = self.histogram(&rows[sides[smaller].clone()]);
            let mut large = std::mem::take(&mut leaves[at].histogram);
            for (large, &small) in large.as_flattened_mut().iter_mut().zip(small.as_flattened()) {
                *large = *large - small;
            }
            let [stays, moves] = if smaller == 0 { [small, large] } else { [large, small] };
            leaves[at] = self.leaf(std::mem::take(&mut sides[0]), stays);
            leaves.push(self.leaf(std::mem::take(&mut sides[1]), moves));
            splits.push((at, test));
        }
        let values: Vec<_> =
            leaves.iter().map(|leaf| self.params.rate * leaf.mean as f32).collect();
        (!splits.is_empty()).then(|| Tree::new(&splits, &values))
    }

    /// Moves the rows that pass to the end, keeping their order, and counts the others.
    fn partition(&self, rows: &mut [u32], test: Test, passed: &mut Vec<u32>) -> usize {
        passed.resize(passed.len().max(rows.len()), 0);
        let mut failed = 0;
        for at in 0..rows.len() {
            let row = rows[at];
            (rows[failed], passed[at - failed]) = (row, row);
            failed += usize::from(!self.binned.passes(row, test));
        }
        let rest = &mut rows[failed..];
        rest.copy_from_slice(&passed[..rest.len()]);
        failed
    }

    fn histogram(&self, rows: &[u32]) -> Histogram {
        let parts: Vec<_> = rows.par_chunks(CHUNK).map(|rows| self.sum_chunk(rows)).collect();
        let mut histogram = vec![[Sum::default(); BINS]; self.fields.len()];
        for part in &parts {
            for ((sums, part), &field) in histogram.iter_mut().zip(part).zip(self.fields) {
                let used = &part[..self.binned.tops[field].len()];
                for (sum, &[residual, weight]) in sums.iter_mut().zip(used) {
                    *sum = *sum + Sum { residual: residual.into(), weight: weight.into() };
                }
            }
        }
        histogram
    }

    fn sum_chunk(&self, rows: &[u32]) -> Vec<[[f32; 2]; PADDED_BINS]> {
        let mut part = vec![[[0f32; 2]; PADDED_BINS]; self.fields.len()];
        let (mut bins, mut terms) = (Vec::new(), Vec::new());
        // Copying a few rows first lets their cache misses overlap.
        for rows in rows.chunks(64) {
            bins.clear();
            terms.clear();
            for &row in rows {
                let weight = self.weights[row as usize];
                terms.push([weight * self.residuals[row as usize], weight]);
                bins.extend_from_slice(self.binned.row(row));
            }
            for (bins, term) in bins.chunks(self.binned.inputs.len().max(1)).zip(&terms) {
                for (sums, &field) in part.iter_mut().zip(self.fields) {
                    let sum = &mut sums[usize::from(bins[field]) % BINS];
                    *sum = [sum[0] + term[0], sum[1] + term[1]];
                }
            }
        }
        part
    }

    fn leaf(&self, rows: Range<usize>, histogram: Histogram) -> Leaf {
        let total_of = |sums: &[Sum]| sums.iter().fold(Sum::default(), |total, &sum| total + sum);
        let (mut best, mut best_gain) = (None, 0.0);
        let (least, mut order) = (f64::from(self.params.min_weight), Vec::new());
        for (sums, &field) in histogram.iter().zip(self.fields) {
            let (tops, is_number) =
                (&self.binned.tops[field], self.binned.inputs[field] == Input::Numeric);
            let total = total_of(&sums[..tops.len()]);
            order.clear();
            order.extend(0..tops.len());
            if !is_number {
                // The best set of codes is a prefix of their order by mean (Fisher, 1958).
                order.sort_by(|&a, &b| sums[a].mean().total_cmp(&sums[b].mean()));
            }
            let (mut below, mut mask) = (Sum::default(), u16::MAX);
            for &bin in &order {
                below = below + sums[bin];
                let threshold = if is_number {
                    tops[bin]
                } else {
                    mask &= !(1 << bin);
                    0
                };
                let above = total - below;
                if below.weight >= least && above.weight >= least {
                    let gain = below.saving() + above.saving() - total.saving();
                    if gain > best_gain {
                        best_gain = gain;
                        best = Some((Test { field: field as u32, mask, threshold }, gain));
                    }
                }
            }
        }
        let mean = histogram.first().map_or(0.0, |sums| total_of(sums).mean());
        Leaf { rows, histogram, mean, best }
    }
}
