//! The episodes that fitted-Q keeps, and the samples that come of replaying them.

use std::collections::VecDeque;

use corefgym_common::try_map;
use corefgym_env::{Env, Slot, dot};
use corefgym_learn::regressor::{Input, Predictor, Samples};
use serde::{Deserialize, Serialize};

use crate::values::write_state;
use crate::{Agenda, Error, FittedValues, ValueFunction};

/// Episodes whose weight has decayed below this are forgotten.
const NEGLIGIBLE_WEIGHT: f32 = 0.02;

/// The actions to learn from in one state, by [slot](ActionSlots).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Visit {
    /// Legal actions that were not taken.
    pub untaken: Vec<u32>,
    /// The action that led to the next state, unless that was `Stop`.
    pub taken: Option<u32>,
}

/// An episode, kept as no more than it takes to replay it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trajectory {
    /// Its instance's index in the training set.
    pub id: usize,
    pub visits: Vec<Visit>,
}

impl Trajectory {
    fn sample_count(&self) -> usize {
        self.visits.iter().map(|visit| visit.untaken.len() + visit.taken.iter().len()).sum()
    }
}

/// Numbers the actions of one state as [`ActionQueue`](corefgym_env::ActionQueue) does.
pub(super) struct ActionSlots<'a, E: Env> {
    env: &'a E,
    /// It is empty if the environment has slots of its own.
    listed: Vec<E::Action>,
}

impl<'a, E: Env> ActionSlots<'a, E> {
    pub fn of(env: &'a E) -> Self {
        Self {
            env,
            listed: if env.slots().is_some() { Vec::new() } else { env.actions_except_stop() },
        }
    }

    pub fn slot(&self, action: E::Action) -> Option<Slot> {
        match self.env.slots() {
            Some(slots) => slots.slot_of(action),
            None => self.listed.iter().position(|&it| it == action).map(|at| Slot(at as u32)),
        }
    }

    fn action(&self, slot: u32) -> Result<E::Action, Error> {
        let action = match self.env.slots() {
            Some(slots) => slots.action_in(Slot(slot)),
            None => self.listed.get(slot as usize).copied(),
        };
        let problem = "it cannot be replayed, so its instance has changed";
        action.ok_or(Error::Stored { what: "episode", problem })
    }
}

/// What the regressor is fitted to.
pub(super) enum Targets<'a, M> {
    /// r.
    Rewards,
    /// r + γ max Q(s′, ·), given γ and Q.
    Returns(f32, FittedValues<M>),
    /// r + γV(s′) − γV(s), given the weights of γV.
    Advantages(&'a [f32]),
}

/// Episodes with their weights, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory(pub VecDeque<(Trajectory, f32)>);

impl Memory {
    pub fn decay(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|(_, weight)| *weight *= factor);
    }

    pub fn push(&mut self, trajectory: Trajectory) {
        self.0.push_back((trajectory, 1.0));
    }

    /// Forgets the episodes that no longer count, and the oldest of those beyond `max_samples`.
    pub fn trim(&mut self, max_samples: usize) {
        self.0.retain(|(kept, weight)| *weight >= NEGLIGIBLE_WEIGHT && kept.sample_count() > 0);
        let mut count: usize = self.0.iter().map(|(kept, _)| kept.sample_count()).sum();
        while count > max_samples && self.0.len() > 1 {
            count -= self.0.pop_front().map_or(0, |(oldest, _)| oldest.sample_count());
        }
    }

    /// The samples of every episode. `restart` gives the first state of an instance, if it still has it.
    pub(super) fn samples<E: Env, M: Predictor>(
        &self,
        inputs: &[Input],
        targets: &Targets<'_, M>,
        restart: impl Fn(usize) -> Option<Result<E, Error>> + Sync,
    ) -> Result<Samples, Error> {
        let parts = try_map(&self.0, |(trajectory, weight)| match restart(trajectory.id) {
            Some(env) => replay(env?, trajectory, *weight, inputs, targets),
            None => Ok(Samples::new(inputs)),
        })?;
        let mut samples = Samples::new(inputs);
        parts.into_iter().for_each(|part| samples.append(part));
        Ok(samples)
    }
}

fn replay<E: Env, M: Predictor>(
    mut env: E,
    trajectory: &Trajectory,
    weight: f32,
    inputs: &[Input],
    targets: &Targets<'_, M>,
) -> Result<Samples, Error> {
    let (mut samples, mut fields) = (Samples::new(inputs), vec![0; inputs.len()]);
    let mut state = vec![1.0; 1 + env.feature_space().state_width()];
    let mut next_state = state.clone();
    let mut returns = match targets {
        Targets::Returns(gamma, values) => Some((*gamma, Agenda::new(values.clone()))),
        _ => None,
    };

    for visit in &trajectory.visits {
        write_state(&env, &mut state);
        if let Some((_, agenda)) = &mut returns {
            // Once the queue is up to date here, its copies need only value what one step changes.
            agenda.best(&env)?;
        }
        let slots = ActionSlots::of(&env);
        for &slot in visit.untaken.iter().chain(&visit.taken) {
            let action = slots.action(slot)?;
            let result = env.preview(action, &mut next_state[1..])?;
            // Truncation bootstraps, and termination does not.
            let future = match (targets, &returns) {
                (Targets::Advantages(weights), _) if result.terminated => -dot(weights, &state),
                (Targets::Advantages(weights), _) => {
                    dot(weights, &next_state) - dot(weights, &state)
                }
                (_, Some((gamma, agenda))) if !result.terminated => {
                    gamma * value_after(env.clone(), action, agenda.clone())?
                }
                _ => 0.0,
            };
            env.action_fields(action, &mut fields);
            samples.push(fields.iter().copied(), result.reward as f32 + future, weight);
        }
        if let Some(action) = visit.taken.map(|slot| slots.action(slot)).transpose()? {
            env.step(action)?;
        }
    }
    Ok(samples)
}

/// The greatest value of any action in the state that `action` leads to.
fn value_after<E: Env>(
    mut env: E,
    action: E::Action,
    mut values: impl ValueFunction<E>,
) -> Result<f32, Error> {
    env.step(action)?;
    let best = values.best(&env)?.map(|best| best.value);
    let stop = env.can_stop().then(|| values.stop_value(&env));
    Ok(best.into_iter().chain(stop).reduce(f32::max).unwrap_or(0.0))
}
