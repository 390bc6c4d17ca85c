//! One environment with numbered actions, and a new instance at each reset.

use std::fmt;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::source::Source;
use crate::{
    Env, EpisodeEnd, Error, MergingEnv, Observations, Observer, Rng, Rules, StepResult, Task, View,
};

type InstanceOf<T> = <<T as Task>::Env as Env>::Instance;
type ActionOf<T> = <<T as Task>::Env as Env>::Action;

/// Episodes of a [`Task`] on instances drawn uniformly from a set, whose actions a view numbers.
///
/// An episode that is over as it starts takes one step to say so. A clone is independent, and shares
/// the instances.
#[derive(Clone)]
pub struct IndexedEnv<T: Task = Rules, O = View> {
    pub(super) task: T,
    pub(super) env: T::Env,
    pub(super) view: O,
    pub(super) source: Source<InstanceOf<T>>,
    pub(super) instance: InstanceOf<T>,
    is_lenient: bool,
    step_limit: Option<u32>,
    pub(super) sampler: Rng,
    pub(super) current: usize,
    pub(super) needs_reset: bool,
    pub(super) steps: u32,
    pub(super) total_reward: f64,
    /// The instance and the end of the last episode that is over. It outlasts a reset.
    last_end: Option<(InstanceOf<T>, EpisodeEnd)>,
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

impl<T: Task, O: Observer<Env = T::Env>> IndexedEnv<T, O> {
    /// An environment that awaits its first [`reset`](Self::reset), with its sampler's seed at 0.
    pub fn new(task: T, instances: &[InstanceOf<T>], mut view: O) -> Result<Self, Error> {
        let instance = instances.first().ok_or(Error::NoInstances)?.clone();
        let env = task.env(&instance)?;
        view.prepare(&env, instances)?;
        Ok(Self {
            task,
            env,
            view,
            source: Source { listed: instances.into(), generator: None },
            instance,
            is_lenient: false,
            step_limit: None,
            sampler: Rng::seed_from_u64(0),
            current: 0,
            needs_reset: true,
            steps: 0,
            total_reward: 0.0,
            last_end: None,
        })
    }

    /// Like [`new`](Self::new), with an instance made afresh for each episode. Instance `i` is
    /// `generate(i)`, for any `i` below 2³² − 1. The view is fitted to the first, so all must have
    /// its size.
    pub fn generated(
        task: T,
        generate: impl Fn(u64) -> Result<InstanceOf<T>, Error> + Send + Sync + 'static,
        view: O,
    ) -> Result<Self, Error> {
        let mut env = Self::new(task, &[generate(0)?], view)?;
        env.source.generator = Some(Arc::new(generate));
        Ok(env)
    }

    /// Sets whether an action that is not on offer spends a step and is flagged, instead of being
    /// an error. Set a step limit with it, or an episode may never end.
    #[must_use]
    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    /// Truncates episodes after this many steps, as Gym's `TimeLimit` wrapper does.
    #[must_use]
    pub fn step_limit(self, limit: u32) -> Self {
        Self { step_limit: Some(limit), ..self }
    }

    /// Its task.
    pub fn task(&self) -> &T {
        &self.task
    }

    /// The episode under way.
    pub fn episode(&self) -> &T::Env {
        &self.env
    }

    /// What numbers the actions.
    pub fn view(&self) -> &O {
        &self.view
    }

    /// The instances that it draws from or, if they are generated, the first.
    pub fn instances(&self) -> &[InstanceOf<T>] {
        &self.source.listed
    }

    /// The current instance.
    pub fn instance(&self) -> &InstanceOf<T> {
        &self.instance
    }

    /// The index of the current instance.
    pub fn current(&self) -> usize {
        self.current
    }

    /// The number of the last action, which in a merging task is `Stop`.
    pub fn stop(&self) -> usize {
        self.view.action_count() - 1
    }

    /// Whether no episode has begun, or the last step ended one.
    pub fn needs_reset(&self) -> bool {
        self.needs_reset
    }

    /// Seeds the sampler of instances.
    pub fn seed(&mut self, seed: u64) {
        self.sampler = Rng::seed_from_u64(seed);
    }

    /// Begins an episode.
    pub fn reset(&mut self, reset: Reset) -> Result<(), Error> {
        self.check_reset(reset)?;
        reset.seed.inspect(|&seed| self.seed(seed));
        let count = self.source.count() as u64;
        let index = reset.instance.unwrap_or_else(|| self.sampler.random_range(0..count) as usize);
        (self.instance, self.current) = (self.source.get(index)?, index);
        self.env.reset(&self.instance)?;
        (self.needs_reset, self.steps, self.total_reward) = (false, 0, 0.0);
        self.view.start(&self.env)
    }

    pub(crate) fn check_reset(&self, reset: Reset) -> Result<(), Error> {
        self.source.check(reset.instance.unwrap_or(0))
    }

    /// The action with this number, if it is on offer.
    pub fn action(&self, index: usize) -> Option<ActionOf<T>> {
        self.view.action(&self.env, index)
    }

    /// The number of an action, if it is on offer.
    pub fn index_of(&self, action: ActionOf<T>) -> Option<usize> {
        (0..self.view.action_count()).find(|&index| self.action(index) == Some(action))
    }

    /// Whether the action with this number is on offer.
    pub fn offers(&self, index: usize) -> bool {
        self.action(index).is_some() || index == self.stop() && self.env.is_terminated()
    }

    /// Passes if [`step`](Self::step) would.
    pub fn check(&self, index: usize) -> Result<(), Error> {
        self.check_running()?;
        if self.is_lenient || self.offers(index) {
            return Ok(());
        }
        let offered = (0..self.view.action_count()).filter(|&index| self.offers(index)).count();
        Err(Error::NotOffered { action: index, offered })
    }

    /// Passes if an episode is under way.
    pub fn check_running(&self) -> Result<(), Error> {
        if self.needs_reset { Err(Error::NeedsReset) } else { Ok(()) }
    }

    /// Takes a numbered action.
    pub fn step(&mut self, index: usize) -> Result<Outcome, Error> {
        self.check(index)?;
        match self.action(index).filter(|_| !self.env.is_terminated()) {
            Some(action) => self.take(action),
            None => self.idle(!self.offers(index)),
        }
    }

    /// Takes any legal action of the environment itself, whether or not the view offers it.
    pub fn take(&mut self, action: ActionOf<T>) -> Result<Outcome, Error> {
        self.check_running()?;
        let result = self.env.step(action)?;
        self.conclude(result, false)
    }

    fn idle(&mut self, illegal: bool) -> Result<Outcome, Error> {
        let result = O::idle(&mut self.env);
        self.conclude(result, illegal)
    }

    fn conclude(&mut self, result: StepResult, illegal: bool) -> Result<Outcome, Error> {
        let StepResult { reward, terminated, truncated } = result;
        self.steps = self.steps.saturating_add(1);
        self.total_reward += reward;
        let is_late = self.step_limit.is_some_and(|limit| self.steps >= limit);
        let truncated = truncated || is_late && !terminated;
        self.needs_reset = terminated || truncated;
        if self.needs_reset {
            let end = EpisodeEnd::of(&self.env, self.total_reward);
            self.last_end = Some((self.instance.clone(), end));
        }
        self.view.update(&self.env)?;
        Ok(Outcome { reward, terminated, truncated, illegal, instance: self.current })
    }

    /// Writes the current observation.
    pub fn observe(&self, mut out: Observations<'_>) -> Result<(), Error> {
        out.check(self.view.layout(), 1)?;
        self.view.observe(&self.env, &mut out);
        Ok(())
    }

    /// The number of an action that the gold answer calls for, if one is on offer.
    pub fn oracle_action(&self) -> Result<Option<usize>, Error> {
        self.view.oracle_action(&self.env)
    }

    /// How the last finished episode ended. It stays through resets, until another one ends.
    pub fn last_end(&self) -> Option<&EpisodeEnd> {
        self.last_end.as_ref().map(|(_, end)| end)
    }

    /// The score of [that episode](Self::last_end).
    pub fn last_score(&self) -> Result<Option<T::Score>, Error> {
        self.last_end.as_ref().map(|(instance, end)| self.task.score(instance, end)).transpose()
    }
}

impl<T: Task<Env: MergingEnv>, O: Observer<Env = T::Env>> IndexedEnv<T, O> {
    /// Merges the clusters of any two items, whether or not the view offers that.
    pub fn merge_items(&mut self, a: u32, b: u32) -> Result<Outcome, Error> {
        self.check_running()?;
        match self.env.merge_items(a, b) {
            Err(Error::IllegalAction { .. }) if self.is_lenient => self.idle(true),
            result => self.conclude(result?, false),
        }
    }
}

impl<T: Task, O> fmt::Debug for IndexedEnv<T, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IndexedEnv")
            .field("instances", &self.source.count())
            .field("current", &self.current)
            .field("steps", &self.steps)
            .field("needs_reset", &self.needs_reset)
            .finish_non_exhaustive()
    }
}
