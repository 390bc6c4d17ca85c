//! The update rule of fitted Q-iteration.

use std::collections::VecDeque;
use std::sync::Arc;

use corefgym_learn::regressor::{Input, Predictor, Regressor, Samples};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, FittedParams, Outcome};

/// Episodes whose weight has decayed below this are forgotten.
const NEGLIGIBLE_WEIGHT: f32 = 0.02;

/// An episode under way, valued by the latest model. A clone is an independent episode.
pub trait Simulator: Clone {
    /// An action.
    type Action: Copy;

    /// A legal action's fields.
    fn row(&self, action: Self::Action) -> Result<Vec<u16>, Error>;

    /// Takes a legal action.
    fn step(&mut self, action: Self::Action) -> Result<Outcome, Error>;

    /// The greatest value of any action, in an episode that has not terminated.
    fn best_value(&mut self) -> Result<f32, Error>;

    /// What a legal action would earn.
    fn reward_of(&self, action: Self::Action) -> Result<f64, Error> {
        Ok(self.clone().step(action)?.reward)
    }
}

/// The actions to learn from in one state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit<A> {
    /// Legal actions that were not taken.
    pub untaken: Vec<A>,
    /// The action that led to the next state, if there was one.
    pub taken: Option<A>,
}

/// An episode, kept as no more than it takes to replay it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trajectory<A> {
    /// Names the state that it started from.
    pub start: u64,
    /// Its states, in order.
    pub visits: Vec<Visit<A>>,
}

impl<A> Trajectory<A> {
    fn sample_count(&self) -> usize {
        self.visits.iter().map(|visit| visit.untaken.len() + visit.taken.iter().len()).sum()
    }
}

/// A regressor's action values, and the weighted episodes that it is refitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(
    serialize = "R: Serialize, R::Model: Serialize, A: Serialize",
    deserialize = "R: Deserialize<'de> + Default, R::Model: Deserialize<'de>, A: Deserialize<'de>"
))]
pub struct FittedLearner<R: Regressor, A> {
    params: FittedParams<R>,
    inputs: Vec<Input>,
    /// Oldest first.
    memory: VecDeque<(Trajectory<A>, f32)>,
    model: Option<Arc<R::Model>>,
}

impl<R: Regressor, A: Copy + Sync> FittedLearner<R, A> {
    /// A learner with no model yet, for rows of the given inputs.
    pub fn new(params: FittedParams<R>, inputs: Vec<Input>) -> Result<Self, Error> {
        params.check()?;
        Ok(Self { params, inputs, memory: VecDeque::new(), model: None })
    }

    /// Its parameters.
    pub fn params(&self) -> &FittedParams<R> {
        &self.params
    }

    /// The latest fit.
    pub fn model(&self) -> Option<&Arc<R::Model>> {
        self.model.as_ref()
    }

    /// One iteration: adds a batch of episodes, replays all that are kept for fresh targets, and
    /// refits. `restart` gives an episode's first state, or `None` if that is no longer to be had.
    pub fn iterate<S: Simulator<Action = A>>(
        &mut self,
        batch: Vec<Trajectory<A>>,
        restart: impl Fn(u64) -> Option<S> + Sync,
        seed: u64,
    ) -> Result<(), Error> {
        self.remember(batch);
        let label = |(trajectory, weight): &(Trajectory<A>, f32)| match restart(trajectory.start) {
            Some(state) => self.replay(trajectory, *weight, state),
            None => Ok(Samples::new(&self.inputs)),
        };
        let mut samples = Samples::new(&self.inputs);
        for part in self.memory.par_iter().map(label).collect::<Vec<_>>() {
            samples.append(part?);
        }
        if let Some(&target) = samples.targets().iter().find(|target| !target.is_finite()) {
            return Err(Error::NonFiniteTarget { target });
        }
        if !samples.is_empty() {
            let model = self.params.regressor.fit(&samples, self.model.as_deref(), seed);
            // A network that has overflowed gives no finite value at all, so one row tells.
            let mut value = Vec::new();
            model.predict(&[samples.row(0)], |row, field| row[field], &mut value);
            if value.iter().any(|value| !value.is_finite()) {
                return Err(Error::NonFiniteFit);
            }
            self.model = Some(Arc::new(model));
        }
        Ok(())
    }

    fn remember(&mut self, batch: Vec<Trajectory<A>>) {
        self.memory.iter_mut().for_each(|(_, weight)| *weight *= self.params.decay as f32);
        self.memory.extend(batch.into_iter().map(|trajectory| (trajectory, 1.0)));
        self.memory
            .retain(|(kept, weight)| *weight >= NEGLIGIBLE_WEIGHT && kept.sample_count() > 0);
        let mut count: usize = self.memory.iter().map(|(kept, _)| kept.sample_count()).sum();
        while count > self.params.max_samples as usize && self.memory.len() > 1 {
            count -= self.memory.pop_front().map_or(0, |(oldest, _)| oldest.sample_count());
        }
    }

    /// An episode's samples, each with the target r + γ max Q(s′, ·).
    fn replay<S: Simulator<Action = A>>(
        &self,
        trajectory: &Trajectory<A>,
        weight: f32,
        mut state: S,
    ) -> Result<Samples, Error> {
        // Before the first fit every value is 0.
        let gamma = if self.model.is_some() { self.params.gamma as f32 } else { 0.0 };
        let back_up = |state: &mut S, action| {
            // Truncation bootstraps, and termination does not.
            let Outcome { reward, terminated, .. } = state.step(action)?;
            let future = if terminated || gamma == 0.0 { 0.0 } else { state.best_value()? };
            Ok::<_, Error>(reward as f32 + gamma * future)
        };
        if gamma > 0.0 {
            // Whatever the simulator caches here, its copies need not work out again.
            state.best_value()?;
        }

        let mut samples = Samples::new(&self.inputs);
        for visit in &trajectory.visits {
            for &action in &visit.untaken {
                let target = match gamma > 0.0 {
                    true => back_up(&mut state.clone(), action)?,
                    false => state.reward_of(action)? as f32,
                };
                samples.push(state.row(action)?, target, weight);
            }
            if let Some(action) = visit.taken {
                samples.push(state.row(action)?, back_up(&mut state, action)?, weight);
            }
        }
        Ok(samples)
    }
}
