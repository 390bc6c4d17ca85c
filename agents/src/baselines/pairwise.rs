//! Reconcile's recipe: an averaged perceptron over mention pairs, then single-link clustering.

use std::collections::HashMap;
use std::sync::Arc;

use corefgym_env::{
    Action, CorefEnv, LinearScorer, Pair, Rank, Rules, Schema, StateId, Valued, dot,
};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::averaging::Weights;
use crate::{
    Agent, Epoch, Error, Greedy, PerceptronParams, Policy, Rng, Stats, StopRule, ValueFunction,
};

/// Classifies each candidate pair on its own, from gold clusters rather than rewards. It plays no
/// episodes in training: its [`Stats`] counts pairs as steps.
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
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Stats, Error> {
        let (mut weights, mut stats) = (self.weights.begin(epoch)?, Stats::default());
        let mut dense = vec![0.0; self.weights.schema.width()];
        for instance in epoch.instances {
            let entities = instance.gold().ok_or(Error::NoGold)?.ids();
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
            stats.episodes += 1;
            stats.steps += slots.len() as u64;
        }
        self.weights.end(&weights);
        Ok(stats)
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

    /// Values merges by their best pair, so that a threshold gives single-link clustering.
    pub fn ranker(
        &self,
        schema: &Arc<Schema>,
    ) -> Result<impl ValueFunction + Send + Sync + use<>, Error> {
        let scorer = LinearScorer::new(Arc::clone(schema), &self.weights)?;
        Ok(Kruskal { scorer, state: None, pairs: Vec::new() })
    }
}

/// Single-link clustering takes the pairs in order, as Kruskal's algorithm does.
struct Kruskal {
    scorer: LinearScorer,
    state: Option<StateId>,
    /// The pairs of items that may yet be linked. The best is last.
    pairs: Vec<(Rank, [u32; 2])>,
}

impl Kruskal {
    /// Lists the pairs afresh, unless `env` is at most one step from where it was.
    fn follow(&mut self, env: &CorefEnv) -> Result<(), Error> {
        let follows = |known| known == env.state_id() || env.changes_since(known).is_some();
        if !self.state.take().is_some_and(follows) {
            let start = CorefEnv::new(Rules::default(), &env.instance().without_gold());
            self.pairs.clear();
            self.scorer.score(start.rows(), |row, score| {
                self.pairs.push((Rank::new(score, row.slot()), row.clusters()));
            })?;
            self.pairs.sort_unstable_by_key(|&(rank, _)| rank);
        }
        self.state = Some(env.state_id());
        Ok(())
    }
}

impl ValueFunction for Kruskal {
    fn values(
        &mut self,
        env: &CorefEnv,
        actions: &[Action],
        out: &mut Vec<f32>,
    ) -> Result<(), Error> {
        self.follow(env)?;
        let key = |[a, b]: [u32; 2]| Pair::new(env.cluster_of(a), env.cluster_of(b));
        // Better pairs come later, and so replace the worse.
        let best: HashMap<_, _> = self.pairs.iter().map(|it| (key(it.1), it.0.score())).collect();
        let value = |action: &Action| best.get(&key(action.clusters()?)).copied();
        out.extend(actions.iter().map(|action| value(action).unwrap_or(f32::MIN)));
        Ok(())
    }

    fn best(&mut self, env: &CorefEnv) -> Result<Option<Valued<Action>>, Error> {
        self.follow(env)?;
        while let Some(&(rank, [a, b])) = self.pairs.last().filter(|_| !env.is_terminated()) {
            match env.row(Action::Merge(env.cluster_of(a), env.cluster_of(b))) {
                Some(row) => return Ok(Some(Valued { action: row.action(), value: rank.score() })),
                None => self.pairs.pop(),
            };
        }
        Ok(None)
    }
}
