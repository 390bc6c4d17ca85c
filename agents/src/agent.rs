//! What the runner asks of a learner.

use std::ops::AddAssign;

use corefgym_env::{CorefEnv, Env};
use serde::{Serialize, Serializer};

use crate::{Error, Policy, Rng};

/// Learns a policy for the environment `E`, an epoch at a time.
pub trait Agent<E: Env = CorefEnv>: Send + Sync {
    /// Plays on each of the epoch's instances, in their order, and learns from that.
    fn learn(&mut self, epoch: &Epoch<'_, E>, rng: &mut Rng) -> Result<Stats, Error>;

    /// Its best policy so far, with no exploration.
    fn policy(&self) -> Result<Box<dyn Policy<E> + '_>, Error>;
}

/// An agent that learns after every step. It is an [`Agent`] for every environment.
pub trait OnlineAgent: Send + Sync {
    /// Chooses one of `env`'s legal actions. It is asked to `explore` in training, and not in tests.
    fn act<E: Env>(&self, env: &E, explore: bool, rng: &mut Rng) -> E::Action;

    /// Learns from a step: the `features` of the action taken, its `reward`, and the `next` state,
    /// which has no legal actions if the episode has terminated. It returns its TD error, for the log.
    fn update<E: Env>(&mut self, features: &[f32], reward: f32, next: &E) -> f32;
}

impl<E: Env, A: OnlineAgent> Agent<E> for A {
    fn learn(&mut self, epoch: &Epoch<'_, E>, rng: &mut Rng) -> Result<Stats, Error> {
        epoch.for_each_episode(|env, _| {
            let (mut stats, mut is_over) = (Stats::episode(), env.is_terminated());
            while !is_over {
                let action = self.act(env, true, rng);
                let features = env.features_of(action);
                let result = env.step(action)?;
                stats.add_step(result.reward);
                stats.add_td_error(self.update(&features, result.reward as f32, env));
                is_over = result.terminated || result.truncated;
            }
            Ok(stats)
        })
    }

    fn policy(&self) -> Result<Box<dyn Policy<E> + '_>, Error> {
        Ok(Box::new(|env: &E, rng: &mut Rng| Ok(self.act(env, false, rng))))
    }
}

/// One pass over the training instances.
#[derive(Debug)]
pub struct Epoch<'a, E: Env = CorefEnv> {
    /// An environment to clone and reset.
    pub env: &'a E,
    /// The instances, shuffled.
    pub instances: &'a [E::Instance],
    /// Each one's index in the training set, by which an agent knows it again in later epochs.
    pub ids: &'a [usize],
    /// This epoch's number, from 0.
    pub index: u32,
    /// The number of epochs in the run.
    pub total: u32,
}

impl<E: Env> Epoch<'_, E> {
    /// The share of the run that is done after this many of the epoch's instances.
    pub fn progress(&self, instances: usize) -> f64 {
        let within = instances as f64 / self.instances.len().max(1) as f64;
        (f64::from(self.index) + within) / f64::from(self.total.max(1))
    }

    /// A new environment at the start of an episode on `instance`.
    pub fn start(&self, instance: &E::Instance) -> Result<E, Error> {
        let mut env = self.env.clone();
        env.reset(instance).map(|()| env)
    }

    /// Resets an environment to each instance in turn, and lets `play` run the episode. `play` is
    /// also given the run's [progress](Self::progress).
    pub fn for_each_episode(
        &self,
        mut play: impl FnMut(&mut E, f64) -> Result<Stats, Error>,
    ) -> Result<Stats, Error> {
        let (mut env, mut stats) = (self.env.clone(), Stats::default());
        for (done, instance) in self.instances.iter().enumerate() {
            env.reset(instance)?;
            stats += play(&mut env, self.progress(done))?;
        }
        Ok(stats)
    }
}

/// What some training took, earned and estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    /// Episodes played.
    pub episodes: u64,
    /// Steps taken.
    pub steps: u64,
    /// The sum of their rewards.
    pub reward: f64,
    td_error: Mean,
    mean_value: Mean,
}

impl Stats {
    /// One episode, with no steps yet.
    pub fn episode() -> Self {
        Self { episodes: 1, ..Self::default() }
    }

    /// Counts a step.
    #[inline]
    pub fn add_step(&mut self, reward: f64) {
        self.steps += 1;
        self.reward += reward;
    }

    /// Logs the difference between a target and the estimate that was moved toward it.
    #[inline]
    pub fn add_td_error(&mut self, error: f32) {
        self.td_error += Mean::of(error.abs());
    }

    /// Logs the estimated value of an action that was taken.
    #[inline]
    pub fn add_value(&mut self, value: f32) {
        self.mean_value += Mean::of(value);
    }

    /// The mean magnitude of the TD errors, if any were logged.
    pub fn td_error(&self) -> Option<f64> {
        self.td_error.value()
    }

    /// The mean of the values, if any were logged.
    pub fn mean_value(&self) -> Option<f64> {
        self.mean_value.value()
    }
}

impl AddAssign for Stats {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.episodes += other.episodes;
        self.steps += other.steps;
        self.reward += other.reward;
        self.td_error += other.td_error;
        self.mean_value += other.mean_value;
    }
}

/// It serialises as its value, or as nothing if it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    #[inline]
    fn of(value: f32) -> Self {
        Self { sum: value.into(), count: 1 }
    }

    fn value(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

impl AddAssign for Mean {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }
}

impl Serialize for Mean {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}
