//! A task: how to make an environment, and how to score what an agent did in it.

use std::fmt::{self, Debug};
use std::iter::Sum;

use corefgym_metrics::{Clustering, Scores};
use serde::{Serialize, Serializer};

use crate::{Env, Error};

/// Makes environments for training and for testing, and scores test episodes.
///
/// Every [`Env`] is a task, in which it is cloned for each episode and scored by its mean return.
/// [`Rules`](crate::Rules) is the task of [`CorefEnv`](crate::CorefEnv): its test episodes hide the
/// gold clusters, and are scored against them afterwards.
pub trait Task: Clone + Send + Sync {
    /// Its environment.
    type Env: Env;

    /// The score of one episode, or the sum of several.
    type Score: Score;

    /// Whether test episodes earn nothing, because rewards would give the answer away.
    const HIDES_REWARDS: bool = false;

    /// An environment at the start of a training episode.
    fn env(&self, instance: &<Self::Env as Env>::Instance) -> Result<Self::Env, Error>;

    /// An environment at the start of a test episode, which holds nothing that an agent may not see.
    fn test_env(&self, instance: &<Self::Env as Env>::Instance) -> Result<Self::Env, Error> {
        self.env(instance)
    }

    /// The score of an episode on `instance`.
    fn score(
        &self,
        instance: &<Self::Env as Env>::Instance,
        end: &EpisodeEnd,
    ) -> Result<Self::Score, Error>;

    /// Passes if an agent could learn something from `instances`.
    fn check_training(&self, _instances: &[<Self::Env as Env>::Instance]) -> Result<(), Error> {
        Ok(())
    }
}

/// What an episode is scored by.
#[derive(Clone, Debug, PartialEq)]
pub struct EpisodeEnd {
    /// The sum of its rewards.
    pub total_reward: f64,
    /// Its last clusters, if the environment clusters items.
    pub clustering: Option<Clustering>,
}

impl EpisodeEnd {
    /// The end of an episode that has brought `env` to its present state.
    pub fn of(env: &impl Env, total_reward: f64) -> Self {
        Self { total_reward, clustering: env.partition().map(crate::Partition::clustering) }
    }
}

/// Scores that add up over episodes.
pub trait Score: Copy + Debug + PartialEq + Sum + Serialize + Send + Sync {
    /// The one figure by which agents are compared. More is better.
    fn figure(&self) -> f64;
}

/// The figure is the CoNLL F1.
impl Score for Scores {
    fn figure(&self) -> f64 {
        self.conll()
    }
}

/// The mean return of some episodes. It serialises as `{"return": mean}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeanReturn {
    total: f64,
    episodes: u64,
}

impl MeanReturn {
    /// The score of one episode.
    pub fn of(total: f64) -> Self {
        Self { total, episodes: 1 }
    }
}

impl Score for MeanReturn {
    fn figure(&self) -> f64 {
        self.total / self.episodes.max(1) as f64
    }
}

impl Sum for MeanReturn {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |sum, next| Self {
            total: sum.total + next.total,
            episodes: sum.episodes + next.episodes,
        })
    }
}

impl Serialize for MeanReturn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("return", self.figure())])
    }
}

impl fmt::Display for MeanReturn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.figure(), f)
    }
}

impl<E: Env> Task for E {
    type Env = E;
    type Score = MeanReturn;

    fn env(&self, instance: &E::Instance) -> Result<E, Error> {
        let mut env = self.clone();
        env.reset(instance).map(|()| env)
    }

    fn score(&self, _: &E::Instance, end: &EpisodeEnd) -> Result<MeanReturn, Error> {
        Ok(MeanReturn::of(end.total_reward))
    }
}
