//! Linear SARSA(λ) and Watkins' Q(λ). They differ in a few lines, and so share one loop.
//!
//! In the textbook form, Q(s, a) is linear in the action's features. Those say little of how much
//! reward is still to come, so at a high discount the weights end up tracking the time. With a *state
//! value*, Q(s, a) = A(s, a) + γV(s): V is learned by TD(λ) from the state's features, and the
//! advantage A learns what the action itself changes, r + γ(V(s′) − V(s)).

mod params;
mod schedule;

use corefgym_env::{Env, FeatureSpace, LinearWeights, Valued, dot};
use rand::RngExt;
use serde::{Deserialize, Serialize};

pub use self::params::{Method, TdParams, Traces};
pub use self::schedule::{Decay, Schedule};
use crate::values::write_state;
use crate::{Agent, Epoch, Error, Greedy, LinearQ, Policy, Rng, Stats, StopRule};

/// How far beyond any possible return a value may stray before it counts as divergence.
const DIVERGENCE_FACTOR: f32 = 100.0;

/// Traces below this are dropped before they become subnormal, which is slow on some processors.
const NEGLIGIBLE_TRACE: f32 = 1e-20;

/// SARSA(λ) or Watkins' Q(λ), with a linear function of an environment's features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearAgent {
    pub(crate) space: FeatureSpace,
    pub(crate) method: Method,
    pub(crate) params: TdParams,
    /// Laid out as in [`LinearQ`].
    pub(crate) weights: Vec<f32>,
    /// The weights of V: a bias, then one for each feature of the state. They stay 0 if it is off.
    pub(crate) state_weights: Vec<f32>,
    pub(crate) steps: u64,
    /// The greatest magnitude of any reward so far, by which divergence is judged.
    pub(crate) reward_scale: f32,
    /// Whether it has been trained with the `Stop` action. If not, it leaves stopping to the
    /// environment.
    pub(crate) knows_stop: bool,
    #[serde(skip)]
    pub(crate) argmax: Cached<LinearWeights>,
}

/// What is kept between episodes only to save time. It is no part of the agent's identity.
#[derive(Clone, Debug)]
pub(crate) struct Cached<T>(Option<T>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> PartialEq for Cached<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The features of a state, and of the action that is chosen in it.
struct Choice {
    /// The action's features, then `Stop`'s. Each is 0 in the other's part.
    row: Vec<f32>,
    /// A bias, then the state's features.
    state: Vec<f32>,
    is_stop: bool,
    /// The value of the greedy action, if this one is worth less and the method learns off-policy.
    greedy_value: Option<f32>,
}

/// The schedules' values in one episode.
#[derive(Clone, Copy)]
struct Rates {
    alpha: f32,
    epsilon: f64,
    stop_epsilon: f64,
    persistence: f64,
}

impl LinearAgent {
    /// An agent with zero weights, for environments of this schema or [`FeatureSpace`].
    pub fn new(
        method: Method,
        params: TdParams,
        space: impl Into<FeatureSpace>,
    ) -> Result<Self, Error> {
        params.check()?;
        let space = space.into();
        let state_weights = vec![0.0; 1 + space.state_width()];
        Ok(Self {
            weights: vec![0.0; space.action_width() + state_weights.len()],
            state_weights,
            space,
            method,
            params,
            steps: 0,
            reward_scale: 0.0,
            knows_stop: false,
            argmax: Cached::default(),
        })
    }

    /// Its action values so far. V is the same for all actions but `Stop`, so it is taken off `Stop`'s.
    pub fn q(&self) -> LinearQ {
        let mut weights = self.weights.clone();
        for (stop, state) in
            weights[self.space.action_width()..].iter_mut().zip(&self.state_weights)
        {
            *stop -= self.params.gamma as f32 * state;
        }
        LinearQ { weights }
    }

    /// Plays an episode to its end, learning at each step. `progress`, from 0 to 1, sets the schedules.
    pub fn episode<E: Env>(
        &mut self,
        env: &mut E,
        progress: f64,
        rng: &mut Rng,
    ) -> Result<Stats, Error> {
        self.space.check(&env.feature_space())?;
        let (width, state_width) = (self.space.action_width(), 1 + self.space.state_width());
        if [self.weights.len(), self.state_weights.len()] != [width + state_width, state_width] {
            return Err(Error::SchemaMismatch);
        }
        self.knows_stop = env.can_stop();
        let params = self.params;
        let (gamma, decay) = (params.gamma as f32, (params.gamma * params.lambda) as f32);
        let [alpha, epsilon, stop_epsilon, persistence] =
            [params.alpha, params.epsilon, params.stop_epsilon, params.persistence]
                .map(|rate| rate.at(progress).clamp(0.0, 1.0));
        let rates = Rates { alpha: alpha as f32, epsilon, stop_epsilon, persistence };

        let (mut trace, mut state_trace) = (vec![0.0; width + state_width], vec![0.0; state_width]);
        let [mut now, mut next] = [(); 2].map(|()| Choice {
            row: trace.clone(),
            state: state_trace.clone(),
            is_stop: false,
            greedy_value: None,
        });
        let (mut stats, mut best) = (Stats::episode(), Vec::new());
        let mut chosen = self.choose(env, &mut now, &mut best, rates, rng)?;

        while let Some(action) = chosen {
            let result = env.step(action)?;
            let reward = result.reward as f32;
            stats.add_step(result.reward);
            // Truncation bootstraps, and termination does not.
            chosen = if result.terminated {
                None
            } else {
                self.choose(env, &mut next, &mut best, rates, rng)?
            };
            let future = chosen.map(|_| &next);

            let value = self.value(&now);
            self.watch(reward, value)?;
            // Earlier actions are credited with the state's error, and this one with its own.
            let (error, traced_error);
            if params.has_state_value() {
                let target = reward + gamma * future.map_or(0.0, |it| self.state_value(it));
                error = target - value;
                traced_error = now.greedy_value.unwrap_or(target) - self.state_value(&now);
                let step = self.step_size(rates, &now.state);
                let state_decay = if now.greedy_value.is_some() { 0.0 } else { decay };
                let update = Update {
                    traces: params.traces,
                    step,
                    errors: [traced_error; 2],
                    decay: state_decay,
                };
                update.apply(&mut self.state_weights, &mut state_trace, &now.state);
            } else {
                let bootstrap =
                    future.map_or(0.0, |it| it.greedy_value.unwrap_or_else(|| self.value(it)));
                error = reward + gamma * bootstrap - value;
                traced_error = error;
            }
            // What follows an exploring action says nothing of the greedy policy's earlier actions.
            let is_cut = future.is_some_and(|it| it.greedy_value.is_some());
            let (step, decay) = (self.step_size(rates, &now.row), if is_cut { 0.0 } else { decay });
            let update =
                Update { traces: params.traces, step, errors: [error, traced_error], decay };
            update.apply(&mut self.weights, &mut trace, &now.row);
            if is_cut {
                state_trace.fill(0.0);
            }

            stats.add_td_error(error);
            stats.add_value(value);
            self.steps += 1;
            if chosen.is_none() || result.truncated {
                self.watch(0.0, self.value(&now))?;
                break;
            }
            std::mem::swap(&mut now, &mut next);
        }
        Ok(stats)
    }

    /// Chooses an action ε-greedily and describes it in `choice`. `None` after termination.
    #[inline]
    fn choose<E: Env>(
        &mut self,
        env: &E,
        choice: &mut Choice,
        best: &mut Vec<Valued<E::Action>>,
        rates: Rates,
        rng: &mut Rng,
    ) -> Result<Option<E::Action>, Error> {
        let width = self.space.action_width();
        let argmax =
            self.argmax.0.get_or_insert_with(|| LinearWeights::new(&self.weights[..width]));
        argmax.values_mut().copy_from_slice(&self.weights[..width]);
        env.best_actions(argmax, 1, best)?;
        let stop = E::STOP.filter(|_| env.can_stop() && !(best.is_empty() && env.is_terminated()));
        if stop.is_some() || self.params.has_state_value() {
            write_state(env, &mut choice.state);
        }
        let stop = stop.map(|stop| self.learn_stop(env, stop, choice, rates)).transpose()?;
        let offset = self.params.gamma as f32 * self.state_value(choice);
        let other = best.first().map(|best| Valued { value: best.value + offset, ..*best });
        let greedy =
            stop.filter(|stop| other.is_none_or(|other| stop.value > other.value)).or(other);
        let Some(greedy) = greedy.map(|greedy| greedy.action) else { return Ok(None) };

        let explored = if rng.random_bool(rates.epsilon) {
            env.random_action(rng)
        } else if Some(greedy) == E::STOP {
            other.map(|it| it.action).filter(|_| rng.random_bool(rates.persistence))
        } else {
            stop.map(|it| it.action).filter(|_| rng.random_bool(rates.stop_epsilon))
        };
        let action = explored.unwrap_or(greedy);

        // V is the value of stopping when that is best, so with it persisting is off-policy too.
        let persists = self.params.has_state_value() && Some(greedy) == E::STOP;
        let is_off_policy = action != greedy && (self.method == Method::QLambda || persists);
        let greedy_value = is_off_policy.then(|| self.value(choice.describe(env, greedy)));
        choice.describe(env, action);
        choice.greedy_value = greedy_value.filter(|&greedy| self.value(choice) < greedy);
        Ok(Some(action))
    }

    /// Nothing follows `Stop`, so its value is its reward, which is learned in every state.
    #[inline]
    fn learn_stop<E: Env>(
        &mut self,
        env: &E,
        stop: E::Action,
        choice: &mut Choice,
        rates: Rates,
    ) -> Result<Valued<E::Action>, Error> {
        let (width, step) = (self.space.action_width(), self.step_size(rates, &choice.state));
        let reward = env.preview(stop, &mut choice.row[width + 1..])?.reward as f32;
        self.reward_scale = self.reward_scale.max(reward.abs());
        let value = dot(&self.weights[width..], &choice.state);
        for (weight, feature) in self.weights[width..].iter_mut().zip(&choice.state) {
            *weight += step * (reward - value) * feature;
        }
        Ok(Valued { action: stop, value })
    }

    /// Q(s, a).
    #[inline]
    fn value(&self, choice: &Choice) -> f32 {
        let future = if choice.is_stop { 0.0 } else { self.state_value(choice) };
        dot(&self.weights, &choice.row) + self.params.gamma as f32 * future
    }

    /// V(s).
    #[inline]
    fn state_value(&self, choice: &Choice) -> f32 {
        if self.params.has_state_value() { dot(&self.state_weights, &choice.state) } else { 0.0 }
    }

    #[inline]
    fn step_size(&self, rates: Rates, features: &[f32]) -> f32 {
        let squared_length = match self.space.schema() {
            _ if !self.params.normalize_alpha => 1.0,
            Some(schema) => schema.fields().len().max(self.state_weights.len()) as f32,
            None => dot(features, features).max(1.0),
        };
        rates.alpha / squared_length
    }

    /// Fails once a value is far beyond any return that the rewards so far could add up to.
    #[inline]
    fn watch(&mut self, reward: f32, value: f32) -> Result<(), Error> {
        self.reward_scale = self.reward_scale.max(reward.abs());
        let horizon = (1.0 / (1.0 - self.params.gamma as f32)).min((self.steps + 1) as f32);
        if value.abs() <= DIVERGENCE_FACTOR * horizon * self.reward_scale {
            Ok(())
        } else {
            Err(Error::Diverged { step: self.steps + 1, value })
        }
    }
}

impl Choice {
    #[inline]
    fn describe<E: Env>(&mut self, env: &E, action: E::Action) -> &Self {
        let width = self.row.len() - self.state.len();
        let (features, stop) = self.row.split_at_mut(width);
        self.is_stop = Some(action) == E::STOP;
        if self.is_stop {
            features.fill(0.0);
            stop.copy_from_slice(&self.state);
        } else {
            env.action_features(action, features);
            stop.fill(0.0);
        }
        self
    }
}

/// One step of gradient descent along eligibility traces.
struct Update {
    traces: Traces,
    step: f32,
    /// The error of the current features, and that of the earlier ones in the trace.
    errors: [f32; 2],
    decay: f32,
}

impl Update {
    #[inline]
    fn apply(self, weights: &mut [f32], trace: &mut [f32], features: &[f32]) {
        let [own, traced] = self.errors.map(|error| self.step * error);
        for ((weight, trace), &feature) in weights.iter_mut().zip(trace).zip(features) {
            let eligibility = match self.traces {
                Traces::Accumulating => *trace + feature,
                Traces::Replacing if feature.abs() > trace.abs() => feature,
                Traces::Replacing => *trace,
            };
            *weight += traced * eligibility + (own - traced) * feature;
            *trace =
                if eligibility.abs() < NEGLIGIBLE_TRACE { 0.0 } else { self.decay * eligibility };
        }
    }
}

impl<E: Env> Agent<E> for LinearAgent {
    fn learn(&mut self, epoch: &Epoch<'_, E>, rng: &mut Rng) -> Result<Stats, Error> {
        epoch.for_each_episode(|env, progress| self.episode(env, progress, rng))
    }

    fn policy(&self) -> Result<Box<dyn Policy<E> + '_>, Error> {
        Ok(Box::new(Greedy::new(self.q().ranker(&self.space)?, StopRule::own(self.knows_stop))))
    }
}
