//! Policies that learn nothing, to measure agents against.

use corefgym_env::{Action, CorefEnv, Row, Schema};
use rand::RngExt;

use crate::{Agenda, Error, Greedy, Policy, Rng, StopRule, ValueFunction};

/// Takes a uniformly random legal action.
#[derive(Clone, Copy, Debug)]
pub struct Random;

impl Policy for Random {
    fn act(&mut self, env: &CorefEnv, rng: &mut Rng) -> Result<Action, Error> {
        let stops = env.rules().allows_stop() && rng.random_range(0..=env.merge_count()) == 0;
        Ok(env.random_merge(rng).filter(|_| !stops).unwrap_or(Action::Stop))
    }
}

/// Takes gold-consistent merges while there are any: the best that the candidates allow.
///
/// It needs gold, so it works with [`play`](crate::play) and fails in [`evaluate`](crate::evaluate).
#[derive(Clone, Copy, Debug)]
pub struct Oracle;

impl Policy for Oracle {
    fn act(&mut self, env: &CorefEnv, _: &mut Rng) -> Result<Action, Error> {
        Ok(env.oracle_action()?.unwrap_or(Action::Stop))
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

struct HasValue {
    field: usize,
    code: u16,
}

impl ValueFunction for HasValue {
    fn values(&mut self, rows: &[Row<'_>], values: &mut Vec<f32>) -> Result<(), Error> {
        values.extend(rows.iter().map(|row| f32::from(row.field(self.field) == self.code)));
        Ok(())
    }
}
