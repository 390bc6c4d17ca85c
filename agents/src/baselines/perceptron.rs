//! The easy-first learner of Stoyanov and Eisner (2012).

use std::sync::Arc;

use corefgym_env::{Action, CorefEnv, LinearScorer, Row, Schema};
use corefgym_learn::perceptron::Averaged;
use serde::{Deserialize, Serialize};

use super::averaging::Weights;
use crate::{Agent, Epoch, Error, Greedy, LinearQ, PerceptronParams, Policy, Rng, Stats, StopRule};

/// Learns from gold clusters rather than rewards. Where the best-scoring action is wrong, it moves
/// the weights from that toward the best-scoring right one, and takes the right one.
///
/// `Stop` scores 0, and is right only once no right merge is left. So it stops late, and does
/// better with a [tuned](crate::StopKind::tune) threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerceptronAgent {
    weights: Weights,
}

impl PerceptronAgent {
    /// An agent with zero weights.
    pub fn new(params: PerceptronParams, schema: Arc<Schema>) -> Result<Self, Error> {
        Ok(Self { weights: Weights::new(params, schema)? })
    }

    /// Its scores so far.
    pub fn q(&self) -> LinearQ {
        LinearQ::of_merges(self.weights.frozen())
    }

    fn episode(&self, env: &mut CorefEnv, weights: &mut Averaged) -> Result<Stats, Error> {
        let instance = env.instance();
        let entities = instance.gold().ok_or(Error::NoGold)?.ids();
        // Only right merges are taken, so any one item tells a cluster's entity.
        let is_right = |[a, b]: [u32; 2]| entities[a as usize] == entities[b as usize];
        let mut links =
            Vec::from_iter(env.rows().map(|row| row.clusters()).filter(|&it| is_right(it)));
        let mut scorer = LinearScorer::new(self.weights.schema.clone(), weights.current())?;
        let (margin, mut stats) = (self.weights.params.margin, Stats::episode());

        while let Some(best) = scorer.best(env)?.filter(|_| !env.is_over()) {
            let top = env.row_at(best.slot);
            let mut right = top.filter(|row| is_right(row.clusters())).map(|row| (row, best.value));
            let wrong = top.filter(|_| right.is_none() && best.value > -margin);
            if right.is_none() {
                links.retain(|&[a, b]| env.cluster_of(a) != env.cluster_of(b));
                right = best_of(&links, env, &mut scorer)?;
            }
            let missed = right.filter(|&(_, value)| wrong.is_some() || value <= margin);
            for (row, step) in [(wrong, -1.0), (missed.map(|(row, _)| row), 1.0)] {
                if let Some(row) = row {
                    weights.add_row(&row.to_dense(), step);
                    scorer.set_weights(weights.current())?;
                }
            }
            weights.tick();
            let Some(action) = right.map(|(row, _)| row.action()) else { break };
            stats.add_step(env.step(action)?.reward);
        }
        Ok(stats)
    }
}

/// The best-scoring merge that joins one of these pairs of items.
fn best_of<'a>(
    links: &[[u32; 2]],
    env: &'a CorefEnv,
    scorer: &mut LinearScorer,
) -> Result<Option<(Row<'a>, f32)>, Error> {
    let row = |&[a, b]: &[u32; 2]| env.row(Action::Merge(env.cluster_of(a), env.cluster_of(b)));
    let mut best = None;
    scorer.score(links.iter().filter_map(row), |row, value| {
        if best.is_none_or(|(_, most)| value > most) {
            best = Some((row, value));
        }
    })?;
    Ok(best)
}

impl Agent for PerceptronAgent {
    fn learn(&mut self, epoch: &Epoch<'_>, _: &mut Rng) -> Result<Stats, Error> {
        let mut weights = self.weights.begin(epoch)?;
        let stats = epoch.for_each_episode(|env, _| self.episode(env, &mut weights))?;
        self.weights.end(&weights);
        Ok(stats)
    }

    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error> {
        Ok(Box::new(Greedy::new(self.q().ranker(&self.weights.schema)?, StopRule::Threshold(0.0))))
    }
}
