//! Training and comparing agents.
//!
//! [`Experiment`] runs any agent over seeds. [`Trainer`] runs a built-in one from its configuration,
//! with checkpoints and a tuned stopping rule, and gives a [`TrainedPolicy`] that can be saved.

mod checkpoint;
mod config;
mod error;
mod interval;
mod learner;
mod overrides;
mod rewards;
mod trained;
mod trainer;
mod tuning;

use corefgym_common::try_map;
use corefgym_env::{Rules, Scores, Task};
use rand::seq::SliceRandom;
use serde::Serialize;

pub use self::checkpoint::Checkpoint;
pub use self::config::{AgentConfig, AgentKind, Stopping};
pub use self::error::TrainingError;
pub use self::interval::Interval;
pub use self::learner::{LearnedValues, Trainable};
pub use self::overrides::Overrides;
pub use self::trained::TrainedPolicy;
pub use self::trainer::{Progress, Trainer};
pub use self::tuning::StopKind;
use crate::{Agent, Epoch, Error, InstanceOf, Stats, evaluate, seeded};

/// A task, its data and a budget. Under one seed, every agent meets the same instances in the same
/// order.
#[derive(Clone)]
pub struct Experiment<'a, T: Task = Rules> {
    /// The task: the [`Rules`] of coreference, or any environment.
    pub rules: T,
    /// The instances to learn from.
    pub train: &'a [InstanceOf<T>],
    /// The instances to score after each epoch. There may be none.
    pub dev: &'a [InstanceOf<T>],
    /// The number of passes over `train`.
    pub epochs: u32,
}

/// One point of a learning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point<S = Scores> {
    /// The epochs done, from 1.
    pub epoch: u32,
    /// What this epoch took and earned.
    #[serde(flatten)]
    pub stats: Stats,
    /// The scores of the agent's policy after it, if there are dev instances.
    pub dev: Option<S>,
}

/// One seed's trained agent and learning curve.
#[derive(Clone, Debug)]
pub struct Run<A, S = Scores> {
    /// The seed.
    pub seed: u64,
    /// The agent after the last epoch.
    pub agent: A,
    /// A point for each epoch.
    pub curve: Vec<Point<S>>,
}

/// The runs of all seeds.
#[derive(Clone, Debug)]
pub struct Report<A, S = Scores> {
    /// In the order of the seeds.
    pub runs: Vec<Run<A, S>>,
}

impl<T: Task> Experiment<'_, T> {
    /// Trains a new agent for each seed, in parallel. The results do not depend on the threads.
    pub fn run<A: Agent<T::Env>>(
        &self,
        seeds: impl IntoIterator<Item = u64>,
        new_agent: impl Fn(u64) -> Result<A, Error> + Sync,
    ) -> Result<Report<A, T::Score>, Error> {
        Ok(Report {
            runs: try_map(Vec::from_iter(seeds), |seed| self.train(new_agent(seed)?, seed))?,
        })
    }

    /// Trains one agent through every epoch.
    pub fn train<A: Agent<T::Env>>(
        &self,
        mut agent: A,
        seed: u64,
    ) -> Result<Run<A, T::Score>, Error> {
        let curve = (0..self.epochs)
            .map(|index| self.epoch(&mut agent, seed, index))
            .collect::<Result<_, _>>()?;
        Ok(Run { seed, agent, curve })
    }

    /// Trains through one epoch, numbered from 0. Its randomness depends on the seed and that
    /// number alone, so a run can resume from a copy of the agent.
    pub fn epoch(
        &self,
        agent: &mut (impl Agent<T::Env> + ?Sized),
        seed: u64,
        index: u32,
    ) -> Result<Point<T::Score>, Error> {
        self.rules.check_training(self.train)?;
        let env = self.rules.env(self.train.first().ok_or(Error::NoInstances)?)?;
        let mut ids = Vec::from_iter(0..self.train.len());
        ids.shuffle(&mut seeded(seed, 2 * u64::from(index)));
        let instances = Vec::from_iter(ids.iter().map(|&id| self.train[id].clone()));
        let epoch =
            Epoch { env: &env, instances: &instances, ids: &ids, index, total: self.epochs };
        let stats = agent.learn(&epoch, &mut seeded(seed, 2 * u64::from(index) + 1))?;
        let dev =
            (!self.dev.is_empty()).then(|| evaluate(|| agent.policy(), &self.rules, self.dev));
        Ok(Point { epoch: index + 1, stats, dev: dev.transpose()? })
    }
}

impl<A, S> Report<A, S> {
    /// For each epoch, the interval over seeds of one figure of the dev scores, such as
    /// [`Scores::conll`]. It is empty if there were no dev instances.
    pub fn curve(&self, figure: impl Fn(&S) -> f64) -> Vec<Interval> {
        let at = |epoch: usize| {
            Interval::of(
                self.runs.iter().filter_map(|run| run.curve.get(epoch)?.dev.as_ref()).map(&figure),
            )
        };
        (0..).map_while(at).collect()
    }
}

impl<T: Task> std::fmt::Debug for Experiment<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Experiment")
            .field("train", &self.train.len())
            .field("dev", &self.dev.len())
            .field("epochs", &self.epochs)
            .finish_non_exhaustive()
    }
}
