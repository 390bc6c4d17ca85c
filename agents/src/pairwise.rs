//! Reconcile's recipe: an averaged perceptron over mention pairs, then single-link clustering.

use std::sync::Arc;

use corefgym_env::{Action, CorefEnv, LinearScorer, Mark, Rank, Rules, Schema, Scored};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::averaging::Weights;
use crate::task::dot;
use crate::{Agent, Effort, Epoch, Error, Greedy, PerceptronParams, Policy, Ranker, Rng, StopRule};

/// Classifies each candidate pair on its own, from gold clusters rather than rewards. It plays no
/// episodes in training: its [`Effort`] counts pairs as steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairwiseAgent {
    weights: Weights,
}

impl PairwiseAgent {
    /// An agent with zero weights.
    pub fn new(params: PerceptronParams, schema: Arc<Schema>) -> Result<Self, Error> {
        Ok(Self { weights: Weights::new(params, schema)? })
    }

    /// Its scores so far.
    pub fn q(&self) -> SingleLink {
        SingleLink { weights: self.weights.frozen().to_vec() }
    }
}

impl Agent for PairwiseAgent {
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Effort, Error> {
        let (mut weights, mut effort) = (self.weights.begin(epoch)?, Effort::default());
        let mut dense = vec![0.0; self.weights.schema.width()];
        for instance in epoch.instances {
            let entities = instance.gold().ok_or(corefgym_env::Error::NoGold)?.ids();
            let env = CorefEnv::new(Rules::default(), instance);
            let mut slots = Vec::from_iter(env.rows().map(|row| row.slot()));
            slots.shuffle(rng);
            for row in slots.iter().filter_map(|&slot| env.row_at(slot)) {
                let [a, b] = row.clusters().map(|item| entities[item as usize]);
                let sign = if a == b { 1.0 } else { -1.0 };
                row.write_dense(&mut dense);
                if sign * dot(weights.current(), &dense) <= self.weights.params.margin {
                    weights.add_row(&dense, sign);
                }
                weights.tick();
            }
            effort += Effort { episodes: 1, steps: slots.len() as u64, reward: 0.0 };
        }
        self.weights.end(&weights);
        Ok(effort)
    }

    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error> {
        Ok(Box::new(Greedy::new(self.q().ranker(&self.weights.schema)?, StopRule::Threshold(0.0))))
    }
}

/// Linear scores of pairs of items. A merge is worth the best score across its two clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SingleLink {
    weights: Vec<f32>,
}

impl SingleLink {
    /// Each weight with its feature's name.
    pub fn named_weights(&self, schema: &Schema) -> Vec<(String, f32)> {
        schema.dense_names().into_iter().zip(self.weights.iter().copied()).collect()
    }

    /// Ranks merges by their best pair, so that a threshold gives single-link clustering.
    pub fn ranker(&self, schema: &Arc<Schema>) -> Result<impl Ranker + use<>, Error> {
        let scorer = LinearScorer::new(Arc::clone(schema), &self.weights)?;
        Ok(Kruskal { scorer, mark: None, pairs: Vec::new() })
    }
}

struct Kruskal {
    scorer: LinearScorer,
    mark: Option<Mark>,
    /// The best pair is last.
    pairs: Vec<(Rank, [u32; 2])>,
}

impl Ranker for Kruskal {
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        if env.is_terminated() {
            return Ok(None);
        }
        let follows = |mark| mark == env.mark() || env.changes_since(mark).is_some();
        if !self.mark.take().is_some_and(follows) {
            let start = CorefEnv::new(Rules::default(), &env.instance().without_gold());
            self.pairs.clear();
            self.scorer.score(start.rows(), |row, score| {
                self.pairs.push((Rank::new(score, row.slot()), row.clusters()));
            })?;
            self.pairs.sort_unstable_by_key(|&(rank, _)| rank);
        }
        self.mark = Some(env.mark());
        while let Some(&(rank, [a, b])) = self.pairs.last() {
            match env.row(Action::Merge(env.cluster_of(a), env.cluster_of(b))) {
                Some(row) => {
                    let (action, slot) = (row.action(), row.slot());
                    return Ok(Some(Scored { action, slot, value: rank.score() }));
                }
                None => self.pairs.pop(),
            };
        }
        Ok(None)
    }
}
