//! What agents are measured against: policies that learn nothing, and two supervised learners.

mod averaging;
mod pairwise;
mod perceptron;

use corefgym_env::tasks::multicut::MulticutEnv;
use corefgym_env::tasks::stream::{StreamAction, StreamEnv};
use corefgym_env::{Action, CorefEnv, Env, Schema};
use rand::RngExt;
use rand::seq::IndexedRandom;

pub use self::averaging::PerceptronParams;
pub use self::pairwise::{PairwiseAgent, SingleLink};
pub use self::perceptron::PerceptronAgent;
use crate::{Agenda, Error, Greedy, Policy, Rng, StopRule, ValueFunction};

/// Takes a uniformly random legal action.
#[derive(Clone, Copy, Debug)]
pub struct Random;

impl<E: Env> Policy<E> for Random {
    fn act(&mut self, env: &E, rng: &mut Rng) -> Result<E::Action, Error> {
        let action = match E::STOP.filter(|_| env.can_stop()).zip(env.slots()) {
            // Listing every merge of a long document at every step would be slow.
            Some((stop, slots)) if rng.random_range(0..=slots.action_count()) == 0 => Some(stop),
            Some(_) => env.random_action(rng),
            None => env.legal_actions().choose(rng).copied(),
        };
        action.or(E::STOP).ok_or(Error::NeedsReset)
    }
}

/// Takes the actions that the gold clusters call for: the best that the candidates allow.
///
/// It needs gold, so it works with [`play`](crate::play) and fails in [`evaluate`](crate::evaluate).
#[derive(Clone, Copy, Debug)]
pub struct Oracle;

impl Policy for Oracle {
    fn act(&mut self, env: &CorefEnv, _: &mut Rng) -> Result<Action, Error> {
        Ok(env.oracle_action()?.unwrap_or(Action::Stop))
    }
}

impl Policy<StreamEnv> for Oracle {
    fn act(&mut self, env: &StreamEnv, _: &mut Rng) -> Result<StreamAction, Error> {
        Ok(env.oracle_action()?.unwrap_or(StreamAction::Pass))
    }
}

/// Multicut's greedy baseline: it takes the heaviest merge while that is positive.
#[derive(Clone, Copy, Debug)]
pub struct HeaviestMerge;

impl Policy<MulticutEnv> for HeaviestMerge {
    fn act(&mut self, env: &MulticutEnv, _: &mut Rng) -> Result<Action, Error> {
        Ok(env.heaviest_merge().filter(|it| it.value > 0.0).map_or(Action::Stop, |it| it.action))
    }
}

/// The stream's baseline: it links as the policy `P` does, and where that makes no link, it forgets
/// the least recently used entity.
#[derive(Clone, Copy, Debug)]
pub struct LeastRecentlyUsed<P>(pub P);

impl<P: Policy<StreamEnv>> Policy<StreamEnv> for LeastRecentlyUsed<P> {
    fn act(&mut self, env: &StreamEnv, rng: &mut Rng) -> Result<StreamAction, Error> {
        Ok(match self.0.act(env, rng)? {
            join @ StreamAction::Join(_) => join,
            _ => StreamAction::Replace(env.least_recently_used()),
        })
    }
}

/// Merges all mentions with the same head lemma: those whose `HeadMatch` is `C`.
pub fn same_head(schema: &Schema) -> Result<impl Policy + use<>, Error> {
    let (column, value) = ("HeadMatch", "C");
    let found = schema.field(column).and_then(|field| {
        let code = schema.fields()[field].values.iter().position(|name| name == value)?;
        Some(HasValue { field, code: code as u16 })
    });
    let indicator = found.ok_or(Error::MissingColumn { column, value })?;
    Ok(Greedy::new(Agenda::new(indicator), StopRule::Threshold(0.0)))
}

/// Values a merge at 1 if a nominal field has a certain value, and otherwise at 0.
struct HasValue {
    field: usize,
    code: u16,
}

impl ValueFunction for HasValue {
    fn values(
        &mut self,
        env: &CorefEnv,
        actions: &[Action],
        out: &mut Vec<f32>,
    ) -> Result<(), Error> {
        let has_value =
            |action| env.row(action).is_some_and(|row| row.field(self.field) == self.code);
        out.extend(
            actions.iter().map(|&it| f32::from(matches!(it, Action::Merge(..)) && has_value(it))),
        );
        Ok(())
    }
}
