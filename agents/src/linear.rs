//! Linear action values, frozen.

use std::sync::Arc;

use corefgym_env::{
    Env, FeatureSpace, LinearScorer, LinearWeights, STATE_NAMES, Schema, Valued, dot,
};
use serde::{Deserialize, Serialize};

use crate::values::{SpaceCheck, write_state};
use crate::{Error, ValueFunction};

/// A weight for each feature of an action, then `Stop`'s: a bias, and one for each feature of the
/// state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearQ {
    pub(crate) weights: Vec<f32>,
}

/// The number of `Stop`'s weights in a [`CorefEnv`](corefgym_env::CorefEnv).
const COREF_STOP_WIDTH: usize = 1 + STATE_NAMES.len();

impl LinearQ {
    /// These weights for the merges of a [`CorefEnv`](corefgym_env::CorefEnv), with `Stop` worth 0.
    pub fn of_merges(weights: &[f32]) -> Self {
        Self { weights: [weights, &[0.0; COREF_STOP_WIDTH]].concat() }
    }

    /// The weights.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Each weight with its feature's name.
    pub fn named_weights(&self, schema: &Schema) -> Vec<(String, f32)> {
        let stop = std::iter::once("bias").chain(STATE_NAMES).map(|name| format!("Stop.{name}"));
        schema.dense_names().into_iter().chain(stop).zip(self.weights.iter().copied()).collect()
    }

    /// Scores merges by their own values, leaving `Stop`'s aside.
    pub fn scorer(&self, schema: &Arc<Schema>) -> Result<LinearScorer, Error> {
        let merges = &self.weights[..self.weights.len().saturating_sub(COREF_STOP_WIDTH)];
        LinearScorer::new(Arc::clone(schema), merges)
    }

    /// Its [`ValueFunction`], for environments of this schema or [`FeatureSpace`].
    pub fn ranker(&self, space: impl Into<FeatureSpace>) -> Result<LinearValues, Error> {
        let space = space.into();
        if self.weights.len() != space.action_width() + 1 + space.state_width() {
            return Err(Error::SchemaMismatch);
        }
        if !self.weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::NonFiniteWeights);
        }
        let (action, stop) = self.weights.split_at(space.action_width());
        Ok(LinearValues {
            weights: LinearWeights::new(action),
            stop: stop.to_vec(),
            state: vec![0.0; stop.len()],
            check: SpaceCheck::new(space),
        })
    }
}

/// A [`LinearQ`] at work.
#[derive(Clone, Debug)]
pub struct LinearValues {
    weights: LinearWeights,
    stop: Vec<f32>,
    /// Room for the features of a state.
    state: Vec<f32>,
    check: SpaceCheck,
}

impl<E: Env> ValueFunction<E> for LinearValues {
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error> {
        self.check.check(env)?;
        out.extend(actions.iter().map(|&action| self.weights.value(env, action)));
        Ok(())
    }

    fn stop_value(&mut self, env: &E) -> f32 {
        write_state(env, &mut self.state);
        dot(&self.stop, &self.state)
    }

    fn top(&mut self, env: &E, k: usize) -> Result<Vec<Valued<E::Action>>, Error> {
        self.check.check(env)?;
        let mut best = Vec::with_capacity(k.min(64));
        env.best_actions(&mut self.weights, k, &mut best).map(|()| best)
    }
}
