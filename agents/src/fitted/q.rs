//! Fitted action values, frozen.

use std::sync::Arc;

use corefgym_env::{CorefEnv, Row, STATE_NAMES, Schema, Scored, Slot};
use corefgym_learn::regressor::{Input, Predictor};
use corefgym_learn::trees::Forest;
use serde::{Deserialize, Serialize};

use crate::{Agenda, Approximation, Error, Ranker, ValueFunction};

/// What `Stop` is valued by: the state vector.
pub(super) const STOP_INPUTS: [Input; STATE_NAMES.len()] = [Input::Level; STATE_NAMES.len()];

pub(super) fn stop_row(env: &CorefEnv) -> [u16; STATE_NAMES.len()] {
    env.state_vector().map(|share| (share * f32::from(u16::MAX)) as u16)
}

pub(super) fn inputs_of(schema: &Schema) -> Vec<Input> {
    let input = |values| if values == 0 { Input::Level } else { Input::Nominal(values as u8) };
    schema.fields().iter().map(|field| input(field.values.len())).collect()
}

/// Action values from fitted Q-iteration. Clones share the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedQ<M = Approximation> {
    /// Every merge is worth 0 before the first fit.
    pub(super) merges: Option<Arc<M>>,
    /// `Stop` is worth 0 unless it has earned something else.
    pub(super) stop: Option<Arc<Forest>>,
}

impl<M: Predictor> FittedQ<M> {
    /// Ranks merges by how much more than `Stop` they are worth.
    pub fn ranker(&self, schema: &Arc<Schema>) -> Result<impl Ranker + use<M>, Error> {
        let fits = self.merges.as_ref().is_none_or(|model| model.inputs() == inputs_of(schema))
            && self.stop.as_ref().is_none_or(|model| model.inputs() == STOP_INPUTS);
        if !fits {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        Ok(FittedRanker { agenda: Agenda::new(self.clone()), schema: Arc::clone(schema) })
    }

    pub(super) fn stop_value(&self, env: &CorefEnv) -> f32 {
        self.stop.as_ref().map_or(0.0, |model| {
            let mut value = Vec::new();
            model.predict(&[stop_row(env)], |row, field| row[field], &mut value);
            value[0]
        })
    }
}

/// The merges' own values, not those relative to `Stop`.
impl<M: Predictor> ValueFunction for FittedQ<M> {
    fn values(&mut self, rows: &[Row<'_>], values: &mut Vec<f32>) -> Result<(), Error> {
        match (&self.merges, rows.first()) {
            (Some(model), Some(row)) if row.fields().len() != model.inputs().len() => {
                return Err(corefgym_env::Error::SchemaMismatch.into());
            }
            (Some(model), _) => model.predict(rows, Row::field, values),
            (None, _) => values.extend(rows.iter().map(|_| 0.0)),
        }
        Ok(())
    }
}

struct FittedRanker<M> {
    agenda: Agenda<FittedQ<M>>,
    schema: Arc<Schema>,
}

impl<M: Predictor> Ranker for FittedRanker<M> {
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        if env.steps() == 0 && *env.schema() != *self.schema {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        let best = self.agenda.best(env)?;
        let q = self.agenda.values_mut();
        Ok(best.map(|best| Scored { value: best.value - q.stop_value(env), ..best }))
    }

    fn discard(&mut self, slot: Slot) -> bool {
        self.agenda.discard(slot)
    }
}
