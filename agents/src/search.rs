//! Looking ahead at test time, by rollouts of a greedy policy.

use corefgym_env::{BadParameter, Env, Valued};
use serde::{Deserialize, Serialize};

use crate::values::reward_of;
use crate::{Error, ValueFunction};

/// The parameters of [`Search`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchParams {
    /// The best actions that are tried in each state.
    pub width: u32,
    /// The most steps in a rollout.
    pub depth: u32,
    /// The discount within a rollout.
    pub gamma: f64,
}

impl Default for SearchParams {
    fn default() -> Self {
        Self { width: 4, depth: 4, gamma: 0.5 }
    }
}

impl SearchParams {
    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), BadParameter> {
        BadParameter::unless(
            (1..=4096).contains(&self.width),
            "width",
            self.width,
            "from 1 to 4,096",
        )?;
        BadParameter::unless(self.depth > 0, "depth", self.depth, "at least 1")?;
        BadParameter::unless_fraction("gamma", self.gamma)
    }
}

/// Improves on a value function: it tries that one's best few actions in copies of the environment,
/// finishes each greedily, and prefers the one whose rollout did best.
///
/// It is a [`ValueFunction`] itself, so [`Greedy`](crate::Greedy) makes a policy of it.
#[derive(Clone, Debug)]
pub struct Search<V> {
    base: V,
    params: SearchParams,
    sees_rewards: bool,
}

impl<V> Search<V> {
    /// A search that judges a rollout by its rewards. It is for tasks such as multicut, whose rewards
    /// follow from what an agent may see.
    pub fn by_rewards(base: V, params: SearchParams) -> Self {
        Self { base, params, sees_rewards: true }
    }

    /// A search that judges a rollout by the values of its actions, and never reads a reward. It is
    /// for tasks such as coreference, whose rewards come from the gold answer.
    pub fn by_values(base: V, params: SearchParams) -> Self {
        Self { base, params, sees_rewards: false }
    }

    /// The discounted return of taking `first`, and then acting greedily.
    fn roll_out<E: Env>(&mut self, mut env: E, first: Valued<E::Action>) -> Result<f32, Error>
    where
        V: ValueFunction<E>,
    {
        let (mut next, mut total, mut discount) = (first, 0.0, 1.0);
        for _ in 0..self.params.depth {
            let result = env.step(next.action)?;
            total += discount * if self.sees_rewards { result.reward as f32 } else { next.value };
            discount *= self.params.gamma as f32;
            if result.terminated || result.truncated {
                break;
            }
            let stop = E::STOP.filter(|_| env.can_stop());
            let stop = stop.map(|action| Valued { action, value: self.base.stop_value(&env) });
            let best =
                self.base.best(&env)?.filter(|best| stop.is_none_or(|it| best.value > it.value));
            let Some(best) = best.or(stop) else { break };
            next = best;
        }
        Ok(total)
    }
}

impl<E: Env, V: ValueFunction<E>> ValueFunction<E> for Search<V> {
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error> {
        let start = out.len();
        self.base.values(env, actions, out)?;
        for (&action, value) in actions.iter().zip(&mut out[start..]) {
            *value = self.roll_out(env.clone(), Valued { action, value: *value })?;
        }
        Ok(())
    }

    fn stop_value(&mut self, env: &E) -> f32 {
        match E::STOP.filter(|_| self.sees_rewards && env.can_stop()) {
            Some(stop) => reward_of(env, stop).unwrap_or(0.0) as f32,
            None => self.base.stop_value(env),
        }
    }

    /// Only the base's best few actions are tried.
    fn top(&mut self, env: &E, k: usize) -> Result<Vec<Valued<E::Action>>, Error> {
        let mut tried = self.base.top(env, k.max(self.params.width as usize))?;
        for action in &mut tried {
            action.value = self.roll_out(env.clone(), *action)?;
        }
        tried.sort_by(|a, b| b.value.total_cmp(&a.value));
        tried.truncate(k);
        Ok(tried)
    }
}
