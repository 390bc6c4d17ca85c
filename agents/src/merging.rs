//! [`CorefEnv`] as a [`Task`].

use corefgym_env::{Action, CorefEnv, Instance, LinearScorer, Rules, STATE_NAMES, Schema};
use rand::RngExt;

use crate::task::dot;
use crate::{Error, Exploration, Outcome, Rng, RowSize, Task};

/// `Stop`'s features: a bias, then the state vector.
pub(crate) const STOP_WIDTH: usize = 1 + STATE_NAMES.len();

pub(crate) fn stop_row(env: &CorefEnv) -> [f32; STOP_WIDTH] {
    let mut row = [1.0; STOP_WIDTH];
    row[1..].copy_from_slice(&env.state_vector());
    row
}

pub(crate) fn row_size(schema: &Schema) -> RowSize {
    RowSize { width: schema.width() + STOP_WIDTH, active: schema.fields().len().max(STOP_WIDTH) }
}

/// An environment as a [`Task`], with a fast greedy search.
///
/// A row is a merge's dense columns followed by `Stop`'s, and each action is 0 in the other's.
/// Where `Stop` earns nothing, its weights therefore stay 0.
#[derive(Clone)]
pub struct Merging {
    /// The environment. Reset it for each episode.
    pub env: CorefEnv,
    scorer: LinearScorer,
    best_merge: Option<Action>,
}

impl Merging {
    /// A task at the start of an episode on `instance`.
    pub fn new(rules: Rules, instance: &Instance) -> Result<Self, Error> {
        let schema = instance.schema();
        let scorer = LinearScorer::new(schema.clone(), &vec![0.0; schema.width()])?;
        Ok(Self { env: CorefEnv::new(rules, instance), scorer, best_merge: None })
    }

    /// The size of its rows.
    pub fn size(&self) -> RowSize {
        row_size(self.env.schema())
    }
}

impl Task for Merging {
    type Action = Action;

    fn legal_actions(&self) -> Vec<Action> {
        let stop =
            (self.env.rules().allows_stop() && !self.env.is_terminated()).then_some(Action::Stop);
        self.env.rows().map(|row| row.action()).chain(stop).collect()
    }

    #[inline]
    fn write_row(&self, action: Action, row: &mut [f32]) {
        let (merge, stop) = row.split_at_mut(self.env.schema().width());
        match self.env.row(action) {
            Some(row) => {
                row.write_dense(merge);
                stop.fill(0.0);
            }
            None => {
                merge.fill(0.0);
                stop.copy_from_slice(&stop_row(&self.env));
            }
        }
    }

    #[inline]
    fn step(&mut self, action: Action) -> Result<Outcome, Error> {
        Ok(self.env.step(action)?.into())
    }

    fn greedy(&mut self, weights: &[f32]) -> Result<Option<Action>, Error> {
        let (merge, stop) = weights.split_at(weights.len().saturating_sub(STOP_WIDTH));
        self.scorer.set_weights(merge)?;
        let Some(best) = self.scorer.best(&self.env)? else { return Ok(None) };
        self.best_merge = Some(best.action);
        let stops = self.env.rules().allows_stop() && dot(stop, &stop_row(&self.env)) > best.value;
        Ok(Some(if stops { Action::Stop } else { best.action }))
    }

    fn explore(&self, greedy: Action, chances: Exploration, rng: &mut Rng) -> Action {
        let other = if rng.random_bool(chances.epsilon) {
            self.env.random_merge(rng)
        } else if greedy == Action::Stop {
            self.best_merge.filter(|_| rng.random_bool(chances.persistence))
        } else {
            (self.env.rules().allows_stop() && rng.random_bool(chances.stop_epsilon))
                .then_some(Action::Stop)
        };
        other.unwrap_or(greedy)
    }
}
