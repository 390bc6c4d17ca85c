//! A batch of environments that step together.

use rayon::prelude::*;

use crate::{Action, Error, IndexedEnv, Observations, Outcome, Reset};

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
pub struct VecEnv {
    envs: Vec<IndexedEnv>,
    autoreset: Autoreset,
    is_parallel: bool,
    rows: usize,
    width: usize,
}

impl VecEnv {
    /// `count` copies of `env`, of which copy `i` is seeded with `seed + i`. It is an error if
    /// their episodes and observations would not fit in memory.
    pub fn new(
        env: &IndexedEnv,
        count: usize,
        autoreset: Autoreset,
        seed: u64,
    ) -> Result<Self, Error> {
        let allowed = (1..=1 << 20).contains(&count);
        Error::require(allowed, "the number of environments", count as f64, "from 1 to 2^20")?;
        let (rows, width) =
            (env.view().cap().ok_or(Error::RaggedBatch)?, env.view().schema().width());
        let needed = bytes_each(env, rows, width).saturating_mul(count as u64);
        Error::require_memory(count, "environments", needed)?;
        let mut batch =
            Self { envs: vec![env.clone(); count], autoreset, is_parallel: true, rows, width };
        batch.seed(seed);
        Ok(batch)
    }

    /// Seeds the sampler of environment `i` with `seed + i`. Episodes under way go on.
    pub fn seed(&mut self, seed: u64) {
        (0..).zip(&mut self.envs).for_each(|(index, env)| env.seed(seed.wrapping_add(index)));
    }

    /// Sets whether it uses the thread pool, as it does by default, or only the calling thread.
    #[must_use]
    pub fn parallel(self, is_parallel: bool) -> Self {
        Self { is_parallel, ..self }
    }

    /// The environments.
    pub fn envs(&self) -> &[IndexedEnv] {
        &self.envs
    }

    /// Moves each environment to its [snapshot](IndexedEnv::snapshot).
    pub fn restore(&mut self, snapshots: &[crate::Snapshot]) -> Result<(), Error> {
        Error::require_length("snapshots", self.envs.len(), snapshots.len())?;
        let mut envs = self.envs.clone();
        envs.iter_mut().zip(snapshots).try_for_each(|(env, snapshot)| env.restore(snapshot))?;
        self.envs = envs;
        Ok(())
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
        let Self { rows, width, .. } = *self;
        Error::require_length("resets", self.envs.len(), resets.len())?;
        out.check(self.envs.len(), rows, width)?;
        resets.iter().flatten().try_for_each(|&reset| self.envs[0].check_reset(reset))?;
        let jobs = resets.iter().map(|&reset| (reset, out.take_one(rows, width)));
        self.run(jobs, |env, (reset, out)| {
            reset.map_or(Ok(()), |reset| env.reset(reset))?;
            env.observe(out)
        })
    }

    /// Takes a numbered action in each environment.
    pub fn step(&mut self, actions: &[usize], batch: Batch<'_>) -> Result<(), Error> {
        let Self { rows, width, autoreset, .. } = *self;
        let Batch { mut observations, outcomes, mut final_observations } = batch;
        let count = self.envs.len();
        Error::require_length("actions", count, actions.len())?;
        Error::require_length("outcomes", count, outcomes.len())?;
        for out in [&observations].into_iter().chain(&final_observations) {
            out.check(count, rows, width)?;
        }
        let resets_now = |env: &IndexedEnv| autoreset == Autoreset::NextStep && env.needs_reset();
        for (index, (env, &action)) in self.envs.iter().zip(actions).enumerate() {
            if !resets_now(env) {
                env.check(action).map_err(|cause| Error::InBatch { index, cause: cause.into() })?;
            }
        }

        let jobs = actions.iter().zip(outcomes).map(|(&action, outcome)| {
            let last = final_observations.as_mut().map(|out| out.take_one(rows, width));
            (action, outcome, observations.take_one(rows, width), last)
        });
        self.run(jobs, |env, (action, outcome, out, last)| {
            *outcome = if resets_now(env) {
                env.reset(Reset::default())?;
                Outcome { instance: env.current(), ..Outcome::default() }
            } else {
                prefetch(env, action);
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
        work: impl Fn(&mut IndexedEnv, J) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        if !self.is_parallel {
            return self.envs.iter_mut().zip(jobs).try_for_each(|(env, job)| work(env, job));
        }
        // Short runs let an idle thread take over from one that met a costly reset.
        let envs = self.envs.par_iter_mut().zip(Vec::from_iter(jobs)).with_max_len(4);
        envs.try_for_each(|(env, job)| work(env, job))
    }
}

/// About the memory of one environment: its scorer, its observation and an average episode.
fn bytes_each(env: &IndexedEnv, rows: usize, width: usize) -> u64 {
    const SCORER: usize = 16_000;
    let (schema, instances) = (env.view().schema(), env.instances());
    let episodes = instances
        .iter()
        .map(|it| schema.episode_bytes(it.len(), it.sparse_pairs().map(<[_]>::len)))
        .fold(0, u64::saturating_add);
    (SCORER + rows * (width * size_of::<f32>() + 128)) as u64 + episodes / instances.len() as u64
}

/// The other environments have pushed this one out of the caches since its last step.
fn prefetch(env: &IndexedEnv, action: usize) {
    let dynamics = &env.episode().now.dynamics;
    if let (Some(Action::Merge(a, b)), None) = (env.view().merge(action), &dynamics.instance.graph)
    {
        dynamics.dense.prefetch_merge(&dynamics.instance, [a, b]);
    }
    env.view().prefetch();
}
