//! The linear agents on [`CorefEnv`].

use std::sync::Arc;

use corefgym_env::{CorefEnv, LinearScorer, Row, STATE_NAMES, Schema, Scored};
use serde::{Deserialize, Serialize};

use crate::merging::{STOP_WIDTH, row_size, stop_row};
use crate::task::dot;
use crate::{
    Agenda, Agent, Effort, Epoch, Error, Greedy, Merging, Method, Policy, Ranker, Rng, StopRule,
    TdLearner, TdParams, ValueFunction,
};

/// Linear action values: a weight for each dense column, then `Stop`'s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearQ {
    weights: Vec<f32>,
}

impl LinearQ {
    /// These weights for the merges, with `Stop` worth 0.
    pub fn of_merges(weights: &[f32]) -> Self {
        Self { weights: [weights, &[0.0; STOP_WIDTH]].concat() }
    }

    /// Each weight with its feature's name.
    pub fn named_weights(&self, schema: &Schema) -> Vec<(String, f32)> {
        let stop = std::iter::once("bias").chain(STATE_NAMES).map(|name| format!("Stop.{name}"));
        schema.dense_names().into_iter().chain(stop).zip(self.weights.iter().copied()).collect()
    }

    /// Scores merges by their own values, leaving `Stop`'s aside.
    pub fn scorer(&self, schema: &Arc<Schema>) -> Result<LinearScorer, Error> {
        let merges = &self.weights[..self.weights.len().saturating_sub(STOP_WIDTH)];
        Ok(LinearScorer::new(Arc::clone(schema), merges)?)
    }

    /// Ranks merges by how much more than `Stop` they are worth.
    pub fn ranker(&self, schema: &Arc<Schema>) -> Result<impl Ranker + use<>, Error> {
        let agenda = Agenda::new(self.scorer(schema)?);
        Ok(LinearRanker { agenda, stop: self.weights[schema.width()..].to_vec() })
    }
}

struct LinearRanker {
    agenda: Agenda<LinearScorer>,
    stop: Vec<f32>,
}

impl Ranker for LinearRanker {
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        // With sparse candidates a step changes few rows, and a heap keeps the episode near linear.
        let best = if env.is_sparse() {
            self.agenda.best(env)?
        } else {
            self.agenda.values_mut().best(env)?
        };
        Ok(best.map(|best| Scored { value: best.value - dot(&self.stop, &stop_row(env)), ..best }))
    }
}

impl ValueFunction for LinearScorer {
    fn values(&mut self, rows: &[Row<'_>], values: &mut Vec<f32>) -> Result<(), Error> {
        Ok(self.score(rows.iter().copied(), |_, value| values.push(value))?)
    }
}

/// SARSA(λ) or Watkins' Q(λ) with a linear function of the schema's dense columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearAgent {
    schema: Arc<Schema>,
    learner: TdLearner,
    /// Whether it has been trained with the `Stop` action. If not, its values do not say when to
    /// stop, and it leaves that to the environment.
    knows_stop: bool,
}

impl LinearAgent {
    /// An agent with zero weights.
    pub fn new(method: Method, params: TdParams, schema: Arc<Schema>) -> Result<Self, Error> {
        let learner = TdLearner::new(method, params, row_size(&schema))?;
        Ok(Self { schema, learner, knows_stop: false })
    }

    /// Its action values so far.
    pub fn q(&self) -> LinearQ {
        LinearQ { weights: self.learner.weights().to_vec() }
    }
}

impl Agent for LinearAgent {
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Effort, Error> {
        let mut effort = Effort::default();
        let Some(first) = epoch.instances.first() else { return Ok(effort) };
        if *first.schema() != self.schema {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        let mut task = Merging::new(epoch.rules.clone(), first)?;
        self.knows_stop = epoch.rules.allows_stop();
        for (done, instance) in epoch.instances.iter().enumerate() {
            task.env.reset(instance).table.ok_or(corefgym_env::Error::NoGold)?;
            effort += self.learner.episode(&mut task, epoch.progress(done), rng)?;
        }
        Ok(effort)
    }

    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error> {
        let rule = if self.knows_stop { StopRule::Threshold(0.0) } else { StopRule::NEVER };
        Ok(Box::new(Greedy::new(self.q().ranker(&self.schema)?, rule)))
    }
}
