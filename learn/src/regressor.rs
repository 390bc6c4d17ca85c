//! Weighted regression on rows of 16-bit fields.

pub use corefgym_common::BadParameter;
use serde::{Deserialize, Serialize};

/// What one field of a row holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// A code below this number of values, which is at most 16.
    Nominal(u8),
    /// A number from 0 to 65,535.
    #[serde(rename = "Level")]
    Numeric,
}

/// Rows, each with a target and a weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    inputs: Vec<Input>,
    fields: Vec<u16>,
    targets: Vec<f32>,
    weights: Vec<f32>,
}

impl Samples {
    /// No samples yet.
    pub fn new(inputs: &[Input]) -> Self {
        Self { inputs: inputs.to_vec(), fields: vec![], targets: vec![], weights: vec![] }
    }

    /// Adds a sample.
    ///
    /// # Panics
    /// If `row` does not have one field for each input.
    pub fn push(&mut self, row: impl IntoIterator<Item = u16>, target: f32, weight: f32) {
        self.fields.extend(row);
        self.targets.push(target);
        self.weights.push(weight);
        assert_eq!(self.fields.len(), self.len() * self.inputs.len(), "a field for each input");
    }

    /// Adds the samples of `other`.
    ///
    /// # Panics
    /// If it has other inputs.
    pub fn append(&mut self, other: Self) {
        assert_eq!(self.inputs, other.inputs, "samples of the same inputs");
        self.fields.extend(other.fields);
        self.targets.extend(other.targets);
        self.weights.extend(other.weights);
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// What each field holds.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// One sample's fields.
    #[inline]
    pub fn row(&self, index: usize) -> &[u16] {
        &self.fields[index * self.inputs.len()..][..self.inputs.len()]
    }

    /// Each sample's target.
    pub fn targets(&self) -> &[f32] {
        &self.targets
    }

    /// Each sample's weight.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The weighted mean of a function of the targets, or 0 without any weight.
    pub(crate) fn mean(&self, of: impl Fn(f32) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (&target, &weight) in self.targets.iter().zip(&self.weights) {
            sum += f64::from(of(target)) * f64::from(weight);
            total += f64::from(weight);
        }
        if total > 0.0 { (sum / total) as f32 } else { 0.0 }
    }
}

/// A way to fit a function to samples, by weighted least squares.
pub trait Regressor: Send + Sync {
    /// The fitted function.
    type Model: Predictor;

    /// Passes if every parameter is in range.
    fn check(&self) -> Result<(), BadParameter> {
        Ok(())
    }

    /// Fits a model. It may start from the `previous` one, which had the same inputs. The same
    /// arguments must give the same model at any thread count.
    fn fit(&self, samples: &Samples, previous: Option<&Self::Model>, seed: u64) -> Self::Model;
}

/// A fitted function.
pub trait Predictor: Clone + Send + Sync {
    /// The inputs that it was fitted to.
    fn inputs(&self) -> &[Input];

    /// Appends a value for each of `rows`, whose fields `field` reads by index.
    fn predict<R>(&self, rows: &[R], field: impl Fn(&R, usize) -> u16, values: &mut Vec<f32>);
}
