//! Acting, and scoring what comes of it.

use corefgym_env::{Action, CorefEnv, Instance, Rules, Singletons};
use corefgym_metrics::{Clustering, Contingency, Scores};
use rayon::prelude::*;

use crate::{Error, Rng, seeded};

/// Chooses actions.
pub trait Policy {
    /// The next action in an episode that is not over. `Stop` ends it even where the environment
    /// has that action turned off, which is how a stopping rule wraps a policy.
    fn act(&mut self, env: &CorefEnv, rng: &mut Rng) -> Result<Action, Error>;
}

impl<P: Policy + ?Sized> Policy for Box<P> {
    fn act(&mut self, env: &CorefEnv, rng: &mut Rng) -> Result<Action, Error> {
        (**self).act(env, rng)
    }
}

/// Plays the rest of an episode, and returns the sum of its rewards.
pub fn play(policy: &mut impl Policy, env: &mut CorefEnv, rng: &mut Rng) -> Result<f64, Error> {
    let mut total = 0.0;
    while !env.is_over() {
        match policy.act(env, rng)? {
            Action::Stop if !env.rules().allows_stop() => break,
            action => total += env.step(action)?.reward,
        }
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
    let mut env = CorefEnv::new(rules.clone(), &instance.without_gold());
    play(policy, &mut env, rng)?;
    Ok(env.clustering())
}

/// The corpus scores of [`resolve`], with a new policy for each instance, in parallel.
pub fn evaluate<P: Policy>(
    policy: impl Fn() -> Result<P, Error> + Sync,
    rules: &Rules,
    instances: &[Instance],
) -> Result<Scores, Error> {
    let scores = instances.par_iter().enumerate().map(|(index, instance)| {
        let clustering = resolve(&mut policy()?, rules, instance, &mut seeded(0, index as u64))?;
        score(instance, &clustering, rules.singletons())
    });
    Ok(scores.collect::<Result<Vec<_>, _>>()?.into_iter().sum())
}

pub(crate) fn score(
    instance: &Instance,
    clustering: &Clustering,
    singletons: Singletons,
) -> Result<Scores, Error> {
    let table =
        Contingency::between(instance.gold().ok_or(corefgym_env::Error::NoGold)?, clustering);
    Ok(table.scores_with(singletons))
}
