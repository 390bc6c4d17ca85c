//! What the two perceptron agents share: their parameters and their weights.

use std::sync::Arc;

use corefgym_env::{BadParameter, Schema};
use corefgym_learn::perceptron::Averaged;
use serde::{Deserialize, Serialize};

use crate::{Epoch, Error};

/// The parameters of [`PerceptronAgent`](crate::PerceptronAgent) and
/// [`PairwiseAgent`](crate::PairwiseAgent).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PerceptronParams {
    /// Whether the policy uses the weights' mean over training, rather than the last ones.
    pub averaged: bool,
    /// How far on the right side of 0 a score must be for no update to follow.
    pub margin: f32,
}

impl Default for PerceptronParams {
    fn default() -> Self {
        Self::paper()
    }
}

impl PerceptronParams {
    /// The plain averaged perceptron.
    pub fn paper() -> Self {
        Self { averaged: true, margin: 0.0 }
    }

    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), BadParameter> {
        let holds = self.margin >= 0.0 && self.margin.is_finite();
        BadParameter::unless(holds, "margin", self.margin, "finite and at least 0")
    }
}

/// A weight for each dense column, between epochs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    pub params: PerceptronParams,
    pub schema: Arc<Schema>,
    last: Vec<f32>,
    mean: Vec<f32>,
    epochs: u32,
}

impl Weights {
    pub fn new(params: PerceptronParams, schema: Arc<Schema>) -> Result<Self, Error> {
        params.check()?;
        let zeros = vec![0.0; schema.width()];
        Ok(Self { params, schema, last: zeros.clone(), mean: zeros, epochs: 0 })
    }

    /// The weights to train through an epoch.
    pub fn begin(&self, epoch: &Epoch<'_>) -> Result<Averaged, Error> {
        let fits = self.last.len() == self.schema.width()
            && epoch.instances.iter().all(|instance| *instance.schema() == self.schema);
        if !fits {
            return Err(Error::SchemaMismatch);
        }
        let mut weights = Averaged::new(self.last.len());
        weights.add_row(&self.last, 1.0);
        Ok(weights)
    }

    /// Every epoch has the same examples, so the mean of their means is the mean over all.
    pub fn end(&mut self, weights: &Averaged) {
        self.epochs = self.epochs.saturating_add(1);
        for (mean, latest) in self.mean.iter_mut().zip(weights.means()) {
            *mean += (latest - *mean) / self.epochs as f32;
        }
        self.last = weights.current().to_vec();
    }

    /// The weights to act by.
    pub fn frozen(&self) -> &[f32] {
        if self.params.averaged { &self.mean } else { &self.last }
    }
}
