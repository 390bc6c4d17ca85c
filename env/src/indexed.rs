//! The environment as Gymnasium sees it: numbered actions, and a new instance at each reset.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::view::shows_stop;
use crate::{Action, CorefEnv, Error, Instance, Observations, Rules, State, View};

const VERSION: u32 = 1;

/// Episodes on instances drawn uniformly from a set, in which an action is a row of a [`View`].
///
/// Action `i` takes the merge in row `i`, and the [last action](Self::stop) is `Stop`. An episode
/// that is over as it starts takes one step to say so. Clones share the instances.
#[derive(Clone)]
pub struct IndexedEnv {
    env: CorefEnv,
    view: View,
    instances: Arc<[Instance]>,
    stop: usize,
    is_lenient: bool,
    sampler: Xoshiro256PlusPlus,
    current: usize,
    needs_reset: bool,
}

/// How an episode begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reset {
    /// Seeds the sampler of instances first.
    pub seed: Option<u64>,
    /// Plays this instance instead of drawing one.
    pub instance: Option<usize>,
}

/// What came of a numbered action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// What the action earned.
    pub reward: f64,
    /// Whether the episode reached an end of its own.
    pub terminated: bool,
    /// Whether the step limit cut it short instead.
    pub truncated: bool,
    /// Whether the action was not on offer, and only spent a step.
    pub illegal: bool,
    /// The index of the instance that it was taken on.
    pub instance: usize,
}

/// All that an [`IndexedEnv`] has done since it was made, its sampler included.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    version: u32,
    state: State,
    sampler: Xoshiro256PlusPlus,
    current: usize,
    needs_reset: bool,
}

impl IndexedEnv {
    /// An environment that awaits its first [`reset`](Self::reset), with its sampler's seed at 0.
    pub fn new(rules: Rules, instances: &[Instance], view: View) -> Result<Self, Error> {
        let first = instances.first().ok_or(Error::NoInstances)?;
        if let Some(index) = instances.iter().position(|it| it.schema() != view.schema()) {
            return Err(Error::MixedSchemas { index });
        }
        let most_pairs = instances.iter().map(Instance::pair_count).max().unwrap_or(0);
        Ok(Self {
            env: CorefEnv::new(rules, first),
            stop: view.cap().unwrap_or(most_pairs),
            view,
            instances: instances.into(),
            is_lenient: false,
            sampler: Xoshiro256PlusPlus::seed_from_u64(0),
            current: 0,
            needs_reset: true,
        })
    }

    /// Sets whether an action that is not on offer spends a step and is flagged, instead of being
    /// an error. Set a step limit with it, or an episode may never end.
    #[must_use]
    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    /// The episode under way.
    pub fn episode(&self) -> &CorefEnv {
        &self.env
    }

    /// The merges on offer.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The instances that it draws from.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// The index of the current instance.
    pub fn current(&self) -> usize {
        self.current
    }

    /// The number of `Stop`, which is the last action: the view's cap, or else the most candidate
    /// pairs of any instance.
    pub fn stop(&self) -> usize {
        self.stop
    }

    /// Whether no episode has begun, or the last step ended one.
    pub fn needs_reset(&self) -> bool {
        self.needs_reset
    }

    /// Seeds the sampler of instances.
    pub fn seed(&mut self, seed: u64) {
        self.sampler = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    /// Begins an episode.
    pub fn reset(&mut self, reset: Reset) -> Result<(), Error> {
        self.check_reset(reset)?;
        reset.seed.inspect(|&seed| self.seed(seed));
        let count = self.instances.len() as u64;
        self.current =
            reset.instance.unwrap_or_else(|| self.sampler.random_range(0..count) as usize);
        self.env.reset(&self.instances[self.current]);
        self.needs_reset = false;
        self.view.update(&self.env)
    }

    pub(crate) fn check_reset(&self, reset: Reset) -> Result<(), Error> {
        let (index, count) = (reset.instance.unwrap_or(0), self.instances.len());
        if index < count { Ok(()) } else { Err(Error::NoSuchInstance { index, count }) }
    }

    /// Whether an action is on offer.
    pub fn offers(&self, action: usize) -> bool {
        action < self.view.merges().len() || action == self.stop && shows_stop(&self.env)
    }

    /// Passes if [`step`](Self::step) would.
    pub fn check(&self, action: usize) -> Result<(), Error> {
        if self.needs_reset {
            Err(Error::NeedsReset)
        } else if self.is_lenient || self.offers(action) {
            Ok(())
        } else {
            Err(Error::NotOffered { action, merges: self.view.merges().len() })
        }
    }

    /// Takes a numbered action.
    pub fn step(&mut self, action: usize) -> Result<Outcome, Error> {
        self.check(action)?;
        let illegal = !self.offers(action);
        let step = match illegal || self.env.is_over() {
            true => self.env.idle(),
            false => self.env.step(self.view.merge(action).unwrap_or(Action::Stop))?,
        };
        let (reward, terminated, truncated) = (step.reward, step.terminated, step.truncated);
        self.needs_reset = terminated || truncated;
        if !illegal {
            self.view.update(&self.env)?;
        }
        Ok(Outcome { reward, terminated, truncated, illegal, instance: self.current })
    }

    /// Writes the current observation.
    pub fn observe(&self, out: Observations<'_>) -> Result<(), Error> {
        self.view.write(&self.env, out)
    }

    /// The first merge on offer whose items all belong to one entity. If there is none, `Stop`
    /// where that is on offer, and otherwise `None`.
    pub fn oracle_action(&self) -> Result<Option<usize>, Error> {
        Ok(self.view.oracle_row(&self.env)?.or(shows_stop(&self.env).then_some(self.stop)))
    }

    /// What must be kept to come back here.
    pub fn snapshot(&self) -> Snapshot {
        let Self { current, needs_reset, .. } = *self;
        let (state, sampler) = (self.env.state(), self.sampler.clone());
        Snapshot { version: VERSION, state, sampler, current, needs_reset }
    }

    /// Moves to the snapshot of an environment that was made as this one was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        Error::require_version("snapshot", snapshot.version, VERSION)?;
        self.check_reset(Reset { seed: None, instance: Some(snapshot.current) })?;
        let mut env = CorefEnv::new(self.env.rules().clone(), &self.instances[snapshot.current]);
        env.restore(&snapshot.state)?;
        (self.env, self.sampler) = (env, snapshot.sampler.clone());
        (self.current, self.needs_reset) = (snapshot.current, snapshot.needs_reset);
        self.view.update(&self.env)
    }
}
