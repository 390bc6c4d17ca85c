//! Regression trees, alone or boosted, grown best leaf first from histograms.
//!
//! ```
//! use corefgym_learn::regressor::{Input, Predictor, Regressor, Samples};
//! use corefgym_learn::trees::TreeParams;
//!
//! let mut samples = Samples::new(&[Input::Numeric]);
//! (0..40).for_each(|number| samples.push([number], f32::from(number >= 25), 1.0));
//! let tree = TreeParams::default().fit(&samples, None, 0);
//!
//! let mut values = Vec::new();
//! tree.predict(&[[24], [25]], |row, field| row[field], &mut values);
//! assert!(values[0] < 0.01 && values[1] > 0.99);
//! ```

mod bins;
mod forest;
mod grow;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::regressor::{BadParameter, Regressor, Samples};
use bins::Binned;
pub use forest::Forest;
use grow::Grower;

/// One regression tree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeParams {
    /// The most leaves, from 2 to 1,024.
    pub leaves: u16,
    /// The least weight of the samples in a leaf.
    pub min_weight: f32,
}

impl Default for TreeParams {
    fn default() -> Self {
        Self { leaves: 128, min_weight: 5.0 }
    }
}

/// Gradient-boosted regression trees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoostParams {
    /// The most trees, from 1 to 10,000.
    pub trees: u16,
    /// The most leaves in a tree, from 2 to 1,024.
    pub leaves: u16,
    /// The least weight of the samples in a leaf.
    pub min_weight: f32,
    /// The share of each tree's correction that is applied.
    pub rate: f32,
    /// The share of the samples that each tree sees.
    pub row_share: f32,
    /// The share of the fields that each tree sees.
    pub field_share: f32,
}

impl Default for BoostParams {
    fn default() -> Self {
        Self {
            trees: 120,
            leaves: 32,
            min_weight: 10.0,
            rate: 0.1,
            row_share: 0.5,
            field_share: 0.5,
        }
    }
}

impl From<TreeParams> for BoostParams {
    fn from(TreeParams { leaves, min_weight }: TreeParams) -> Self {
        Self { trees: 1, leaves, min_weight, rate: 1.0, row_share: 1.0, field_share: 1.0 }
    }
}

impl Regressor for TreeParams {
    type Model = Forest;

    fn check(&self) -> Result<(), BadParameter> {
        BoostParams::from(*self).check()
    }

    fn fit(&self, samples: &Samples, previous: Option<&Forest>, seed: u64) -> Forest {
        BoostParams::from(*self).fit(samples, previous, seed)
    }
}

impl Regressor for BoostParams {
    type Model = Forest;

    fn check(&self) -> Result<(), BadParameter> {
        let Self { trees, leaves, min_weight, rate, row_share, field_share } = *self;
        BadParameter::unless((1..=10_000).contains(&trees), "trees", trees, "from 1 to 10,000")?;
        BadParameter::unless((2..=1024).contains(&leaves), "leaves", leaves, "from 2 to 1,024")?;
        let is_positive = min_weight > 0.0 && min_weight.is_finite();
        BadParameter::unless(is_positive, "min_weight", min_weight, "finite and above 0")?;
        let shares = [("rate", rate), ("row_share", row_share), ("field_share", field_share)];
        shares.into_iter().try_for_each(|(name, share)| {
            BadParameter::unless(share > 0.0 && share <= 1.0, name, share, "above 0 and at most 1")
        })
    }

    fn fit(&self, samples: &Samples, _: Option<&Forest>, seed: u64) -> Forest {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let base = samples.mean(|target| target);
        let mut residuals: Vec<_> = samples.targets().iter().map(|target| target - base).collect();
        let binned = Binned::new(samples);
        let varied = binned.varied_fields();
        let field_count = (self.field_share * varied.len() as f32).ceil() as usize;

        let (mut trees, mut rows) = (Vec::new(), Vec::new());
        for _ in 0..self.trees {
            // Without a branch, which would be mispredicted half the time.
            rows.resize(samples.len(), 0);
            let mut kept = 0;
            for row in 0..samples.len() as u32 {
                rows[kept] = row;
                kept += usize::from(rng.random::<f32>() < self.row_share);
            }
            let chosen = index::sample(&mut rng, varied.len(), field_count.min(varied.len()));
            let mut fields: Vec<_> = chosen.into_iter().map(|at| varied[at]).collect();
            fields.sort_unstable();

            let (fields, weights) = (fields.as_slice(), samples.weights());
            let grower =
                Grower { params: self, binned: &binned, fields, residuals: &residuals, weights };
            if let Some(tree) = grower.grow(&mut rows[..kept]) {
                tree.subtract(binned.blocks(), &mut residuals);
                trees.push(tree);
            }
        }
        Forest::new(samples.inputs(), base, trees)
    }
}
