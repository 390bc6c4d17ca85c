//! Acting, and scoring what comes of it.

use corefgym_common::try_map;
use corefgym_env::{Clustering, CorefEnv, Env, EpisodeEnd, Instance, Rules, Task};

use crate::{Error, InstanceOf, Rng, seeded};

/// Chooses actions in the environment `E`. A closure with the signature of `act` is one.
pub trait Policy<E: Env = CorefEnv> {
    /// The next action in an episode that is not over. [`Env::STOP`] ends it even where the
    /// environment has that action turned off, which is how a stopping rule wraps a policy.
    fn act(&mut self, env: &E, rng: &mut Rng) -> Result<E::Action, Error>;
}

impl<E: Env, F: FnMut(&E, &mut Rng) -> Result<E::Action, Error>> Policy<E> for F {
    fn act(&mut self, env: &E, rng: &mut Rng) -> Result<E::Action, Error> {
        self(env, rng)
    }
}

impl<E: Env> Policy<E> for Box<dyn Policy<E> + '_> {
    fn act(&mut self, env: &E, rng: &mut Rng) -> Result<E::Action, Error> {
        (**self).act(env, rng)
    }
}

/// Plays the rest of an episode, and returns the sum of its rewards.
pub fn play<E: Env>(policy: &mut impl Policy<E>, env: &mut E, rng: &mut Rng) -> Result<f64, Error> {
    let (mut total, mut is_over) = (0.0, env.is_terminated());
    while !is_over {
        let action = policy.act(env, rng)?;
        if Some(action) == E::STOP && !env.can_stop() {
            break;
        }
        let result = env.step(action)?;
        total += result.reward;
        is_over = result.terminated || result.truncated;
    }
    Ok(total)
}

/// The clusters that a policy makes of an instance. It never sees the gold ones.
pub fn resolve(
    policy: &mut impl Policy,
    rules: &Rules,
    instance: &Instance,
    rng: &mut Rng,
) -> Result<Clustering, Error> {
    let mut env = rules.test_env(instance)?;
    play(policy, &mut env, rng)?;
    Ok(env.clustering())
}

/// The total score of a test episode on each instance, with a new policy for each, in parallel.
pub fn evaluate<T: Task, P: Policy<T::Env>>(
    policy: impl Fn() -> Result<P, Error> + Sync,
    task: &T,
    instances: &[InstanceOf<T>],
) -> Result<T::Score, Error> {
    Ok(evaluate_each(policy, task, instances, 0)?.into_iter().sum())
}

/// The score of each episode of [`evaluate`]. The `seed` is that of a policy that acts at random.
pub fn evaluate_each<T: Task, P: Policy<T::Env>>(
    policy: impl Fn() -> Result<P, Error> + Sync,
    task: &T,
    instances: &[InstanceOf<T>],
    seed: u64,
) -> Result<Vec<T::Score>, Error> {
    try_map(0..instances.len(), |index| {
        let mut env = task.test_env(&instances[index])?;
        let total = play(&mut policy()?, &mut env, &mut seeded(seed, index as u64))?;
        task.score(&instances[index], &EpisodeEnd::of(&env, total))
    })
}
