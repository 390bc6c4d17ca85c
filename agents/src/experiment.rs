//! Trains and evaluates any agent over seeds.

use corefgym_env::{Instance, Rules};
use corefgym_metrics::Scores;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Agent, Effort, Epoch, Error, Interval, evaluate, seeded};

/// A budget and its data. Under one seed, every agent meets the same documents in the same order.
#[derive(Clone)]
pub struct Experiment<'a> {
    /// The rules of training and evaluation.
    pub rules: Rules,
    /// The instances to learn from.
    pub train: &'a [Instance],
    /// The instances to score after each epoch. There may be none.
    pub dev: &'a [Instance],
    /// The number of passes over `train`.
    pub epochs: u32,
}

/// One point of a learning curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The epochs done, from 1.
    pub epoch: u32,
    /// What this epoch took and earned.
    #[serde(flatten)]
    pub effort: Effort,
    /// The scores of the agent's policy after it, if there are dev instances.
    pub dev: Option<Scores>,
}

/// One seed's trained agent and learning curve.
#[derive(Clone, Debug)]
pub struct Run<A> {
    /// The seed.
    pub seed: u64,
    /// The agent after the last epoch.
    pub agent: A,
    /// A point for each epoch.
    pub curve: Vec<Point>,
}

/// The runs of all seeds.
#[derive(Clone, Debug)]
pub struct Report<A> {
    /// In the order of the seeds.
    pub runs: Vec<Run<A>>,
}

impl Experiment<'_> {
    /// Trains a new agent for each seed, in parallel. The results do not depend on the threads.
    pub fn run<A: Agent>(
        &self,
        seeds: impl IntoIterator<Item = u64>,
        new_agent: impl Fn(u64) -> Result<A, Error> + Sync,
    ) -> Result<Report<A>, Error> {
        let runs: Vec<_> = Vec::from_iter(seeds)
            .into_par_iter()
            .map(|seed| self.train(new_agent(seed)?, seed))
            .collect();
        Ok(Report { runs: runs.into_iter().collect::<Result<_, _>>()? })
    }

    /// Trains one agent through every epoch.
    pub fn train<A: Agent>(&self, mut agent: A, seed: u64) -> Result<Run<A>, Error> {
        let curve = (0..self.epochs)
            .map(|index| self.epoch(&mut agent, seed, index))
            .collect::<Result<_, _>>()?;
        Ok(Run { seed, agent, curve })
    }

    /// Trains through one epoch, numbered from 0. Its randomness depends on the seed and that
    /// number alone, so a run can resume from a copy of the agent.
    pub fn epoch(
        &self,
        agent: &mut (impl Agent + ?Sized),
        seed: u64,
        index: u32,
    ) -> Result<Point, Error> {
        if self.train.iter().any(|instance| instance.gold().is_none()) {
            return Err(corefgym_env::Error::NoGold.into());
        }
        if self.train.iter().all(|instance| instance.pair_count() == 0) {
            return Err(Error::NothingToLearn);
        }
        let mut instances = self.train.to_vec();
        instances.shuffle(&mut seeded(seed, 2 * u64::from(index)));
        let epoch = Epoch { rules: &self.rules, instances: &instances, index, total: self.epochs };
        let effort = agent.learn(&epoch, &mut seeded(seed, 2 * u64::from(index) + 1))?;
        let dev =
            (!self.dev.is_empty()).then(|| evaluate(|| agent.policy(), &self.rules, self.dev));
        Ok(Point { epoch: index + 1, effort, dev: dev.transpose()? })
    }
}

impl<A> Report<A> {
    /// For each epoch, the interval over seeds of one figure of the dev scores, such as
    /// [`Scores::conll`]. It is empty if there were no dev instances.
    pub fn curve(&self, figure: impl Fn(&Scores) -> f64) -> Vec<Interval> {
        let at = |epoch: usize| {
            Interval::of(
                self.runs.iter().filter_map(|run| run.curve.get(epoch)?.dev.as_ref()).map(&figure),
            )
        };
        (0..).map_while(at).collect()
    }
}
