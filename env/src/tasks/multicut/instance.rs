//! Generated multicut problems.

use std::sync::Arc;

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use corefgym_common::{BadParameter, seeded};
use corefgym_metrics::Clustering;
use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::matrices::{Matrices, UNIT};
use crate::Error;

/// The most items of an instance. Sums of fixed-point weights then fit in 32 bits.
pub const MAX_ITEMS: usize = 2000;

/// The standard deviation of the noise on each weight.
const NOISE: f32 = 2.0;

/// The weights between each two of some items. Clones share them.
#[derive(Clone)]
pub struct MulticutInstance(Arc<Matrices>, u64);

impl MulticutInstance {
    /// The instance of a seed, with about √n hidden groups and at most 10.
    ///
    /// Each item's group is drawn uniformly. A pair weighs +1 within a group and −1 across, plus
    /// Gaussian noise with σ = 2, rounded to a multiple of 1/256.
    pub fn generate(items: usize, seed: u64) -> Result<Self, Error> {
        let fits = (1..=MAX_ITEMS).contains(&items);
        BadParameter::unless(fits, "the number of items", items as f64, "from 1 to 2,000")?;
        let mut rng = seeded(seed, items as u64);
        let groups = (items as f64).sqrt().round().min(10.0) as u32;
        let group = Vec::from_iter((0..items).map(|_| rng.random_range(0..groups)));
        let weight = |a: usize, b: usize| {
            let mean = if group[a] == group[b] { 1.0 } else { -1.0 };
            ((mean + NOISE * rng.sample::<f32, _>(StandardNormal)) / UNIT).round() as i32
        };
        Ok(Self(Arc::new(dispatch!(instruction_set(), _ => Matrices::new(items, weight))), seed))
    }

    /// `count` instances. Each `seed` gives a set of its own, and a smaller set begins a larger one.
    pub fn generate_many(items: usize, count: usize, seed: u64) -> Result<Vec<Self>, Error> {
        let bytes = Self::bytes(items.min(MAX_ITEMS)).saturating_mul(count as u64);
        Error::require_memory(count, "instances", bytes)?;
        corefgym_common::try_map(0..count as u64, |index| {
            Self::generate(items, seeded(seed, index).random())
        })
    }

    /// About the memory of an instance, or of an episode on it.
    pub(super) fn bytes(items: usize) -> u64 {
        (8 * (items + 16) * (items + 16)) as u64
    }

    pub(super) fn matrices(&self) -> &Matrices {
        &self.0
    }

    /// The number of items.
    #[allow(clippy::len_without_is_empty, reason = "an instance has an item at least")]
    pub fn len(&self) -> usize {
        self.0.ids().len()
    }

    /// The seed from which [`generate`](Self::generate) makes it.
    pub fn seed(&self) -> u64 {
        self.1
    }

    /// The symmetric matrix of weights, with 0 on its diagonal.
    pub fn weights(&self) -> Array2<f32> {
        let weight = |(a, b)| self.0.weight(a as u32, b as u32) as f32 * UNIT;
        Array2::from_shape_fn((self.len(), self.len()), weight)
    }

    /// The sum of the weights inside the clusters, which is the task's score.
    ///
    /// # Panics
    /// If the clustering has more items than the instance.
    pub fn weight_inside(&self, clustering: &Clustering) -> f64 {
        let mut total = 0;
        for cluster in clustering.clusters() {
            for (next, &a) in (1..).zip(&cluster) {
                total +=
                    cluster[next..].iter().map(|&b| i64::from(self.0.weight(a, b))).sum::<i64>();
            }
        }
        total as f64 * f64::from(UNIT)
    }
}

impl std::fmt::Debug for MulticutInstance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MulticutInstance").field("items", &self.len()).finish_non_exhaustive()
    }
}
