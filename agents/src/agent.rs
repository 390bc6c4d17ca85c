//! What the runner asks of a learner.

use std::ops::AddAssign;

use corefgym_env::{Instance, Rules};
use serde::{Deserialize, Serialize};

use crate::{Error, Policy, Rng};

/// Learns a policy from episodes.
pub trait Agent: Send + Sync {
    /// Plays one episode on each of the epoch's instances, in their order, and learns from them.
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Effort, Error>;

    /// Its best policy so far, with no exploration.
    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error>;
}

/// One pass over the training instances.
#[derive(Clone, Copy)]
pub struct Epoch<'a> {
    /// The rules to train under.
    pub rules: &'a Rules,
    /// The instances, shuffled. Each has gold.
    pub instances: &'a [Instance],
    /// This epoch's number, from 0.
    pub index: u32,
    /// The number of epochs in the run.
    pub total: u32,
}

impl Epoch<'_> {
    /// The share of the run that is done after this many of the epoch's episodes.
    pub fn progress(&self, episodes: usize) -> f64 {
        let within = episodes as f64 / self.instances.len().max(1) as f64;
        (f64::from(self.index) + within) / f64::from(self.total.max(1))
    }
}

/// What some training took and earned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// Episodes played.
    pub episodes: u64,
    /// Steps taken.
    pub steps: u64,
    /// The sum of their rewards.
    pub reward: f64,
}

impl AddAssign for Effort {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.episodes += other.episodes;
        self.steps += other.steps;
        self.reward += other.reward;
    }
}
