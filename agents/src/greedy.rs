//! Greedy policies, and the rules that tell them when to stop.

use corefgym_env::{BadParameter, Env, Valued, clusters_at_fraction};
use serde::{Deserialize, Serialize};

use crate::values::has_no_merges;
use crate::{Error, Policy, Rng, ValueFunction};

/// When a [`Greedy`] policy stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopRule {
    /// When no action is worth this much more than stopping. At 0 the agent's own values decide.
    Threshold(f32),
    /// When the best value falls by more than this from one step to the next.
    Gap(f32),
    /// When the clusters number this share of the items.
    Fraction(f64),
}

impl StopRule {
    /// Goes on while there are actions.
    pub const NEVER: Self = Self::Fraction(0.0);

    /// The rule of an agent that goes by its own values, if it has learned the value of stopping.
    pub(crate) fn own(knows_stop: bool) -> Self {
        if knows_stop { Self::Threshold(0.0) } else { Self::NEVER }
    }

    /// Passes if its number is in range.
    pub fn check(self) -> Result<(), BadParameter> {
        match self {
            Self::Threshold(value) => {
                BadParameter::unless(value.is_finite(), "the threshold", value, "finite")
            }
            Self::Gap(gap) => BadParameter::unless(gap >= 0.0, "the gap", gap, "at least 0"),
            Self::Fraction(fraction) => BadParameter::unless_fraction("the fraction", fraction),
        }
    }

    /// Whether to stop when the best action is worth `value`, and a step ago was worth `previous`.
    pub(crate) fn fires(self, env: &impl Env, value: f32, previous: Option<f32>) -> bool {
        match self {
            Self::Threshold(threshold) => value <= threshold,
            Self::Gap(gap) => previous.is_some_and(|previous| previous - value > gap),
            Self::Fraction(fraction) => env.partition().is_some_and(|it| {
                it.cluster_count() as usize <= clusters_at_fraction(it.items() as usize, fraction)
            }),
        }
    }
}

/// Takes the action of greatest value until a rule says to stop. In an environment that has no
/// [`Env::STOP`], the rule has no effect.
#[derive(Clone, Debug)]
pub struct Greedy<V> {
    values: V,
    rule: StopRule,
    previous: Option<f32>,
}

impl<V> Greedy<V> {
    /// The policy of a [`ValueFunction`] and a rule.
    pub fn new(values: V, rule: StopRule) -> Self {
        Self { values, rule, previous: None }
    }

    /// The next action, with how much more than stopping it is worth, or `None` to stop.
    pub fn next_action<E: Env>(&mut self, env: &E) -> Result<Option<Valued<E::Action>>, Error>
    where
        V: ValueFunction<E>,
    {
        let Some(mut best) = self.values.best(env)? else { return Ok(None) };
        best.value -= self.values.stop_value(env);
        let previous = self.previous.replace(best.value).filter(|_| !has_no_merges(env));
        let stops = E::STOP.is_some() && self.rule.fires(env, best.value, previous);
        Ok((!stops).then_some(best))
    }
}

impl<E: Env, V: ValueFunction<E>> Policy<E> for Greedy<V> {
    fn act(&mut self, env: &E, _: &mut Rng) -> Result<E::Action, Error> {
        self.next_action(env)?.map(|best| best.action).or(E::STOP).ok_or(Error::NeedsReset)
    }
}
