//! Linear SARSA(λ) and Watkins' Q(λ). They differ in two lines, and so share one loop.

use serde::{Deserialize, Serialize};

use crate::task::dot;
use crate::{Effort, Error, Exploration, Rng, RowSize, Schedule, Task};

/// Which value a step bootstraps from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// That of the action taken next.
    Sarsa,
    /// That of the best action, with the traces cut after exploring.
    QLambda,
}

/// How a feature's trace grows when the feature recurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Traces {
    /// By the feature's value.
    Accumulating,
    /// Up to the feature's value.
    Replacing,
}

/// The parameters of SARSA(λ) and Q(λ). All the numbers are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TdParams {
    /// The step size, α.
    pub alpha: Schedule,
    /// Whether α is divided by the number of features that a row has active. One-hot rows diverge
    /// unless α is below about 2 over that number.
    pub normalize_alpha: bool,
    /// The discount, γ.
    pub gamma: f64,
    /// The decay of traces, λ.
    pub lambda: f64,
    /// The kind of traces.
    pub traces: Traces,
    /// The chance of a random merge, ε.
    pub epsilon: Schedule,
    /// The chance of `Stop` at any step. Rewards under which `Stop` earns 0 need none.
    pub stop_epsilon: Schedule,
    /// The chance of going on with the best merge when `Stop` is greedy. Without it, an agent whose
    /// first merges are bad stops at once for ever after.
    pub persistence: Schedule,
}

impl Default for TdParams {
    fn default() -> Self {
        Self {
            alpha: Schedule::Moving { from: 0.1, to: 0.002, decay: crate::Decay::Exponential },
            normalize_alpha: true,
            gamma: 0.1,
            lambda: 0.5,
            traces: Traces::Accumulating,
            epsilon: Schedule::Constant(0.01),
            stop_epsilon: Schedule::Constant(0.0),
            persistence: Schedule::Constant(1.0),
        }
    }
}

impl TdParams {
    /// The settings of the paper's Table 1, to the letter. They diverge on one-hot features.
    pub fn paper() -> Self {
        Self {
            alpha: Schedule::Constant(0.1),
            normalize_alpha: false,
            gamma: 0.2,
            lambda: 1.0,
            epsilon: Schedule::Constant(0.1),
            ..Self::default()
        }
    }

    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), corefgym_env::Error> {
        use corefgym_env::Error;
        self.alpha.check("alpha")?;
        Error::require(self.alpha.at(0.0) > 0.0, "alpha", 0.0, "above 0 at the start")?;
        Error::require_fraction("gamma", self.gamma)?;
        Error::require_fraction("lambda", self.lambda)?;
        self.epsilon.check("epsilon")?;
        self.stop_epsilon.check("stop_epsilon")?;
        self.persistence.check("persistence")
    }
}

/// A linear action-value function, learning by temporal differences on any [`Task`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TdLearner {
    method: Method,
    params: TdParams,
    active_features: usize,
    weights: Vec<f32>,
    steps: u64,
    /// The greatest magnitude of any reward so far, by which divergence is judged.
    reward_scale: f32,
}

/// How far beyond any possible return a value may stray before it counts as divergence.
const DIVERGENCE_FACTOR: f32 = 100.0;

/// Traces below this are dropped before they become subnormal, which is slow on some processors.
const NEGLIGIBLE_TRACE: f32 = 1e-20;

impl TdLearner {
    /// Zero weights, for rows of the given size.
    pub fn new(method: Method, params: TdParams, size: RowSize) -> Result<Self, Error> {
        params.check()?;
        let (active_features, weights) = (size.active, vec![0.0; size.width]);
        Ok(Self { method, params, active_features, weights, steps: 0, reward_scale: 0.0 })
    }

    /// The weights so far.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Plays a task to its end, learning at each step. `progress`, from 0 to 1, sets the schedules.
    pub fn episode(
        &mut self,
        task: &mut impl Task,
        progress: f64,
        rng: &mut Rng,
    ) -> Result<Effort, Error> {
        let params = self.params;
        let divisor = if params.normalize_alpha { self.active_features.max(1) } else { 1 };
        let alpha = (params.alpha.at(progress) / divisor as f64) as f32;
        let (gamma, lambda) = (params.gamma as f32, params.lambda as f32);
        let [epsilon, stop_epsilon, persistence] =
            [params.epsilon, params.stop_epsilon, params.persistence]
                .map(|rate| rate.at(progress).clamp(0.0, 1.0));
        let chances = Exploration { epsilon, stop_epsilon, persistence };

        let [mut trace, mut row, mut next_row, mut best_row] =
            [(); 4].map(|()| vec![0.0; self.weights.len()]);
        let mut effort = Effort { episodes: 1, ..Effort::default() };
        let Some(greedy) = task.greedy(&self.weights)? else { return Ok(effort) };
        let mut action = task.explore(greedy, chances, rng);
        task.write_row(action, &mut row);

        loop {
            let outcome = task.step(action)?;
            effort += Effort { episodes: 0, steps: 1, reward: outcome.reward };

            // Truncation bootstraps, and termination does not.
            let (mut bootstrap, mut decay) = (0.0, gamma * lambda);
            let greedy = if outcome.terminated { None } else { task.greedy(&self.weights)? };
            if let Some(greedy) = greedy {
                action = task.explore(greedy, chances, rng);
                task.write_row(action, &mut next_row);
                bootstrap = dot(&self.weights, &next_row);
                if self.method == Method::QLambda && action != greedy {
                    task.write_row(greedy, &mut best_row);
                    let best = dot(&self.weights, &best_row);
                    if bootstrap < best {
                        (bootstrap, decay) = (best, 0.0);
                    }
                }
            }

            let value = dot(&self.weights, &row);
            self.watch(outcome.reward as f32, value)?;
            let change = alpha * (outcome.reward as f32 + gamma * bootstrap - value);
            for ((weight, trace), &feature) in self.weights.iter_mut().zip(&mut trace).zip(&row) {
                let eligibility = match params.traces {
                    Traces::Accumulating => *trace + feature,
                    Traces::Replacing => {
                        if feature.abs() > trace.abs() {
                            feature
                        } else {
                            *trace
                        }
                    }
                };
                *weight += change * eligibility;
                *trace =
                    if eligibility.abs() < NEGLIGIBLE_TRACE { 0.0 } else { decay * eligibility };
            }

            if greedy.is_none() || outcome.truncated {
                return self.watch(0.0, dot(&self.weights, &row)).map(|()| effort);
            }
            std::mem::swap(&mut row, &mut next_row);
            self.steps += 1;
        }
    }

    /// Fails once a value is far beyond any return that the rewards so far could add up to.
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
