//! Action values, and finding the best action under them.

use corefgym_env::{ActionQueue, CorefEnv, Env, FeatureSpace, TopActions, Valued};

use crate::Error;

/// A function from the actions of the environment `E` to their values.
///
/// Only `values` is needed. [`Greedy`](crate::Greedy) turns one into a policy, an [`Agenda`] ranks
/// its actions incrementally, and [`Search`](crate::Search) looks ahead with it.
pub trait ValueFunction<E: Env = CorefEnv> {
    /// Appends the value of each of some legal actions, none of which is [`Env::STOP`].
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error>;

    /// The value of stopping now, on the scale of the other actions' values.
    fn stop_value(&mut self, _env: &E) -> f32 {
        0.0
    }

    /// The `k` actions of greatest value other than `STOP`, best first.
    fn top(&mut self, env: &E, k: usize) -> Result<Vec<Valued<E::Action>>, Error> {
        let (actions, mut values, mut best) = (env.actions_except_stop(), Vec::new(), Vec::new());
        self.values(env, &actions, &mut values)?;
        let mut top = TopActions::new(k, &mut best);
        actions.into_iter().zip(values).for_each(|(action, value)| top.offer(action, value));
        Ok(best)
    }

    /// The first action of greatest value other than `STOP`, or `None` if there is none.
    fn best(&mut self, env: &E) -> Result<Option<Valued<E::Action>>, Error> {
        Ok(self.top(env, 1)?.pop())
    }
}

impl<E: Env, V: ValueFunction<E> + ?Sized> ValueFunction<E> for Box<V> {
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error> {
        (**self).values(env, actions, out)
    }

    fn stop_value(&mut self, env: &E) -> f32 {
        (**self).stop_value(env)
    }

    fn top(&mut self, env: &E, k: usize) -> Result<Vec<Valued<E::Action>>, Error> {
        (**self).top(env, k)
    }

    fn best(&mut self, env: &E) -> Result<Option<Valued<E::Action>>, Error> {
        (**self).best(env)
    }
}

/// Keeps the actions in a priority queue, so that after each step only those that it changed are
/// valued again. The value of an action must depend on that action's features alone.
#[derive(Clone, Debug)]
pub struct Agenda<V> {
    function: V,
    queue: ActionQueue,
}

impl<V> Agenda<V> {
    /// A queue ordered by `function`.
    pub fn new(function: V) -> Self {
        Self { function, queue: ActionQueue::default() }
    }
}

impl<E: Env, V: ValueFunction<E>> ValueFunction<E> for Agenda<V> {
    fn values(&mut self, env: &E, actions: &[E::Action], out: &mut Vec<f32>) -> Result<(), Error> {
        self.function.values(env, actions, out)
    }

    fn stop_value(&mut self, env: &E) -> f32 {
        self.function.stop_value(env)
    }

    fn best(&mut self, env: &E) -> Result<Option<Valued<E::Action>>, Error> {
        let best =
            self.queue.best(env, |_, actions, out| self.function.values(env, actions, out))?;
        Ok(best.map(|(_, best)| best))
    }
}

/// Guards learned values against an environment with other features than they were learned on.
#[derive(Clone, Debug)]
pub(crate) struct SpaceCheck {
    pub space: FeatureSpace,
    has_passed: bool,
}

impl SpaceCheck {
    pub fn new(space: FeatureSpace) -> Self {
        Self { space, has_passed: false }
    }

    /// Comparing schemas is slow, so it does that only at first and as each episode starts.
    #[inline]
    pub fn check(&mut self, env: &impl Env) -> Result<(), Error> {
        if !self.has_passed || has_no_merges(env) {
            self.has_passed = false;
            self.space.check(&env.feature_space())?;
            self.has_passed = true;
        }
        Ok(())
    }
}

/// Whether `env` clusters items, and each of them is still alone.
#[inline]
pub(crate) fn has_no_merges(env: &impl Env) -> bool {
    env.partition().is_some_and(|partition| partition.cluster_count() == partition.items())
}

/// Overwrites `out` with a bias of 1, and then the features of the state.
#[inline]
pub(crate) fn write_state(env: &impl Env, out: &mut [f32]) {
    out[0] = 1.0;
    env.state_features(&mut out[1..]);
}

/// Whether an agent learns a value of the state, if `chosen` or else by its discount. With a low
/// discount the future matters too little to be worth the added noise.
pub fn uses_state_value(chosen: Option<bool>, gamma: f64) -> bool {
    chosen.unwrap_or(gamma > 0.5)
}

/// What a legal action would earn.
pub(crate) fn reward_of<E: Env>(env: &E, action: E::Action) -> Result<f64, Error> {
    Ok(env.preview(action, &mut vec![0.0; env.feature_space().state_width()])?.reward)
}
