//! Fitted action values, frozen.

use std::sync::Arc;

use corefgym_env::{Env, FeatureSpace, dot};
use corefgym_learn::regressor::{Input, Predictor};
use corefgym_learn::trees::Forest;
use serde::{Deserialize, Serialize};

use crate::values::{SpaceCheck, write_state};
use crate::{Agenda, Approximation, Error, ValueFunction};

pub(super) fn action_inputs(space: &FeatureSpace) -> Vec<Input> {
    let input = |arity| if arity == 0 { Input::Numeric } else { Input::Nominal(arity as u8) };
    space.field_arities().into_iter().map(input).collect()
}

pub(super) fn state_inputs(space: &FeatureSpace) -> Vec<Input> {
    vec![Input::Numeric; space.state_width()]
}

/// Action values from fitted Q-iteration. Clones share the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedQ<M = Approximation> {
    /// Every action is worth 0 before the first fit.
    pub(crate) actions: Option<Arc<M>>,
    pub(crate) stop: StopValue,
}

/// The value of `Stop`, on the scale of the regressor's values. Files hold the variants' positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum StopValue {
    /// It has never earned anything.
    Zero,
    /// What it earns, by the state's features.
    Reward(Arc<Forest>),
    /// That less γV(s), which the other actions' advantages leave out.
    Advantage { reward: Option<Arc<Forest>>, future: Vec<f32> },
}

impl StopValue {
    pub fn new(reward: Option<Arc<Forest>>, future: Option<Vec<f32>>) -> Self {
        match future {
            Some(future) => Self::Advantage { reward, future },
            None => reward.map_or(Self::Zero, Self::Reward),
        }
    }

    pub fn reward(&self) -> Option<&Arc<Forest>> {
        match self {
            Self::Zero => None,
            Self::Reward(reward) => Some(reward),
            Self::Advantage { reward, .. } => reward.as_ref(),
        }
    }

    /// The weights of γV: a bias, then one for each feature of the state.
    pub fn future(&self) -> Option<&[f32]> {
        if let Self::Advantage { future, .. } = self { Some(future) } else { None }
    }
}

impl<M: Predictor> FittedQ<M> {
    /// Its [`ValueFunction`], for environments of this schema or [`FeatureSpace`].
    pub fn ranker(&self, space: impl Into<FeatureSpace>) -> Result<Agenda<FittedValues<M>>, Error> {
        self.values(&space.into()).map(Agenda::new)
    }

    pub(super) fn values(&self, space: &FeatureSpace) -> Result<FittedValues<M>, Error> {
        let (inputs, state) = (action_inputs(space), vec![0.0; 1 + space.state_width()]);
        let fits = self.actions.as_ref().is_none_or(|model| model.inputs() == inputs)
            && self.stop.reward().is_none_or(|model| model.inputs() == state_inputs(space))
            && self.stop.future().is_none_or(|weights| weights.len() == state.len());
        if !fits {
            return Err(Error::SchemaMismatch);
        }
        let check = SpaceCheck::new(space.clone());
        Ok(FittedValues { q: self.clone(), check, width: inputs.len(), fields: Vec::new(), state })
    }
}

/// A [`FittedQ`] at work.
#[derive(Clone, Debug)]
pub struct FittedValues<M = Approximation> {
    pub(super) q: FittedQ<M>,
    check: SpaceCheck,
    /// The fields of one action.
    width: usize,
    /// Room for the fields of some actions, and for the features of a state.
    fields: Vec<u16>,
    state: Vec<f32>,
}

impl<M> FittedValues<M> {
    /// The fields of each action in turn.
    pub(super) fn fields<E: Env>(
        &mut self,
        env: &E,
        actions: &[E::Action],
    ) -> std::slice::Chunks<'_, u16> {
        self.fields.resize(actions.len() * self.width.max(1), 0);
        for (&action, out) in actions.iter().zip(self.fields.chunks_mut(self.width.max(1))) {
            env.action_fields(action, &mut out[..self.width]);
        }
        self.fields.chunks(self.width.max(1))
    }

    /// The state's features, as the tree of `Stop`'s reward reads them.
    pub(super) fn state_fields(&mut self, env: &impl Env) -> Vec<u16> {
        let mut fields = vec![0; self.state.len() - 1];
        write_state(env, &mut self.state);
        self.check.space.quantize(&self.state[1..], &mut fields);
        fields
    }

    /// γV(s), or 0 without a state value.
    pub(super) fn future(&mut self, env: &impl Env) -> f32 {
        self.q.stop.future().map_or(0.0, |weights| {
            write_state(env, &mut self.state);
            dot(weights, &self.state)
        })
    }
}

impl<E: Env, M: Predictor> ValueFunction<E> for FittedValues<M> {
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error> {
        self.check.check(env)?;
        match self.q.actions.clone() {
            Some(model) => {
                model.predict(&Vec::from_iter(self.fields(env, actions)), |row, at| row[at], out);
            }
            None => out.extend(actions.iter().map(|_| 0.0)),
        }
        Ok(())
    }

    fn stop_value(&mut self, env: &E) -> f32 {
        let mut reward = Vec::new();
        if let Some(model) = self.q.stop.reward().cloned() {
            model.predict(&[self.state_fields(env)], |row, at| row[at], &mut reward);
        }
        reward.first().unwrap_or(&0.0) - self.future(env)
    }
}
