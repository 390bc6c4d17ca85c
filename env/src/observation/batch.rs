//! A batch of environments that step together.

use corefgym_common::BadParameter;
use rayon::prelude::*;

use crate::{
    Error, IndexedEnv, Layout, Observations, Observer, Outcome, Reset, Restore, Rules, Snapshot,
    Task, View,
};

/// What follows the end of an episode. The modes are Gymnasium's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Autoreset {
    /// The next step ignores its action and resets, for no reward.
    #[default]
    NextStep,
    /// The same step resets, and its observation is the new episode's first.
    SameStep,
    /// The caller resets it before the next step.
    Disabled,
}

/// Where a step of a [`VecEnv`] is written.
#[derive(Debug)]
pub struct Batch<'a> {
    /// One for each environment.
    pub observations: Observations<'a>,
    /// One for each environment.
    pub outcomes: &'a mut [Outcome],
    /// Under [`Autoreset::SameStep`], takes the last observation of each episode that ends. The
    /// places of other environments are left as they are.
    pub final_observations: Option<Observations<'a>>,
}

/// Environments with a padded view, stepped in parallel into the caller's buffers.
///
/// Each has its own sampler, so results do not depend on the threads. Those are the current
/// [`rayon`] pool's. An error changes none of the environments.
#[derive(Clone)]
pub struct VecEnv<T: Task = Rules, O = View> {
    envs: Vec<IndexedEnv<T, O>>,
    autoreset: Autoreset,
    is_parallel: bool,
    layout: Layout,
}

impl<T: Task, O: Observer<Env = T::Env>> VecEnv<T, O> {
    /// `count` copies of `env`, of which copy `i` is seeded with `seed + i`. It is an error if
    /// their episodes and observations would not fit in memory.
    pub fn new(
        env: &IndexedEnv<T, O>,
        count: usize,
        autoreset: Autoreset,
        seed: u64,
    ) -> Result<Self, Error> {
        let allowed = (1..=1 << 20).contains(&count);
        BadParameter::unless(
            allowed,
            "the number of environments",
            count as f64,
            "from 1 to 2^20",
        )?;
        let (layout, instances) = (env.view().layout(), env.instances());
        if !env.view().is_padded() {
            return Err(Error::RaggedBatch);
        }
        let episodes = instances.iter().map(O::episode_bytes).fold(0, u64::saturating_add);
        // A step may write two observations, and a view keeps about 128 bytes for each of its rows.
        let each =
            2 * layout.bytes() + 128 * layout.rows as u64 + episodes / instances.len() as u64;
        Error::require_memory(count, "environments", each.saturating_mul(count as u64))?;
        let mut batch =
            Self { envs: vec![env.clone(); count], autoreset, is_parallel: true, layout };
        batch.seed(seed);
        Ok(batch)
    }

    /// Seeds the sampler of environment `i` with `seed + i`.
    pub fn seed(&mut self, seed: u64) {
        (0..).zip(&mut self.envs).for_each(|(index, env)| env.seed(seed.wrapping_add(index)));
    }

    /// Sets whether it uses the thread pool, as it does by default, or only the calling thread.
    #[must_use]
    pub fn parallel(self, is_parallel: bool) -> Self {
        Self { is_parallel, ..self }
    }

    /// The environments.
    pub fn envs(&self) -> &[IndexedEnv<T, O>] {
        &self.envs
    }

    /// Begins an episode in every environment, and writes their observations.
    pub fn reset(&mut self, out: Observations<'_>) -> Result<(), Error> {
        self.reset_each(&vec![Some(Reset::default()); self.envs.len()], out)
    }

    /// Begins an episode in each environment that has a [`Reset`], and writes all observations.
    pub fn reset_each(
        &mut self,
        resets: &[Option<Reset>],
        mut out: Observations<'_>,
    ) -> Result<(), Error> {
        let Self { layout, .. } = *self;
        Error::require_length("resets", self.envs.len(), resets.len())?;
        out.check(layout, self.envs.len())?;
        resets.iter().flatten().try_for_each(|&reset| self.envs[0].check_reset(reset))?;
        let jobs = resets.iter().map(|&reset| (reset, out.take_one(layout)));
        self.run(jobs, |env, (reset, out)| {
            reset.map_or(Ok(()), |reset| env.reset(reset))?;
            env.observe(out)
        })
    }

    /// Takes a numbered action in each environment.
    pub fn step(&mut self, actions: &[usize], batch: Batch<'_>) -> Result<(), Error> {
        let Self { layout, autoreset, .. } = *self;
        let Batch { mut observations, outcomes, mut final_observations } = batch;
        let count = self.envs.len();
        Error::require_length("actions", count, actions.len())?;
        Error::require_length("outcomes", count, outcomes.len())?;
        for out in [&observations].into_iter().chain(&final_observations) {
            out.check(layout, count)?;
        }
        let resets_now =
            |env: &IndexedEnv<T, O>| autoreset == Autoreset::NextStep && env.needs_reset();
        for (index, (env, &action)) in self.envs.iter().zip(actions).enumerate() {
            if !resets_now(env) {
                env.check(action).map_err(|cause| Error::InBatch { index, cause: cause.into() })?;
            }
        }

        let jobs = actions.iter().zip(outcomes).map(|(&action, outcome)| {
            let last = final_observations.as_mut().map(|out| out.take_one(layout));
            (action, outcome, observations.take_one(layout), last)
        });
        self.run(jobs, |env, (action, outcome, out, last)| {
            *outcome = if resets_now(env) {
                env.reset(Reset::default())?;
                Outcome { instance: env.current(), ..Outcome::default() }
            } else {
                env.view().prefetch(env.episode(), action);
                env.step(action)?
            };
            if autoreset == Autoreset::SameStep && env.needs_reset() {
                last.map_or(Ok(()), |last| env.observe(last))?;
                env.reset(Reset::default())?;
            }
            env.observe(out)
        })
    }

    fn run<J: Send>(
        &mut self,
        jobs: impl Iterator<Item = J>,
        work: impl Fn(&mut IndexedEnv<T, O>, J) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        if !self.is_parallel {
            return self.envs.iter_mut().zip(jobs).try_for_each(|(env, job)| work(env, job));
        }
        // Short runs let an idle thread take over from one that met a costly reset.
        let envs = self.envs.par_iter_mut().zip(Vec::from_iter(jobs)).with_max_len(4);
        envs.try_for_each(|(env, job)| work(env, job))
    }
}

impl<T: Task<Env: Restore>, O: Observer<Env = T::Env>> VecEnv<T, O> {
    /// Moves each environment to its [snapshot](IndexedEnv::snapshot).
    pub fn restore(
        &mut self,
        snapshots: &[Snapshot<<T::Env as Restore>::State>],
    ) -> Result<(), Error> {
        Error::require_length("snapshots", self.envs.len(), snapshots.len())?;
        let mut envs = self.envs.clone();
        envs.iter_mut().zip(snapshots).try_for_each(|(env, snapshot)| env.restore(snapshot))?;
        self.envs = envs;
        Ok(())
    }
}

impl<T: Task, O> std::fmt::Debug for VecEnv<T, O> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("VecEnv")
            .field("envs", &self.envs.len())
            .field("autoreset", &self.autoreset)
            .field("layout", &self.layout)
            .finish_non_exhaustive()
    }
}
