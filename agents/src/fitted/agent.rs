//! Fitted Q-iteration on [`CorefEnv`].

use std::collections::BTreeMap;
use std::sync::Arc;

use corefgym_env::{Action, CorefEnv, Illegal, Instance, Rules, Schema};
use corefgym_learn::regressor::{Predictor, Regressor, Samples};
use corefgym_learn::trees::{Forest, TreeParams};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::q::{STOP_INPUTS, inputs_of};
use super::rollout::{Merge, roll_out};
use crate::{
    Agenda, Agent, Approximator, Effort, Epoch, Error, FittedLearner, FittedParams, FittedQ,
    Greedy, Outcome, Policy, Ranker, Rng, Simulator, StopRule, Trajectory, seeded,
};

/// Fitted Q-iteration with any regressor of a row's fields.
///
/// It keeps episodes as actions, not as rows, so it is small when serialised. It finds their
/// instances again among those of each epoch.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "R: Serialize, R::Model: Serialize",
    deserialize = "R: Deserialize<'de> + Default, R::Model: Deserialize<'de>"
))]
pub struct FittedAgent<R: Regressor = Approximator> {
    schema: Arc<Schema>,
    learner: FittedLearner<R, Merge>,
    stop: Option<Arc<Forest>>,
    /// Whether it has been trained with the `Stop` action. If not, it leaves stopping to the
    /// environment.
    knows_stop: bool,
}

impl<R: Regressor> FittedAgent<R> {
    /// An agent that has fitted nothing yet.
    pub fn new(params: FittedParams<R>, schema: Arc<Schema>) -> Result<Self, Error> {
        let learner = FittedLearner::new(params, inputs_of(&schema))?;
        let agent = Self { schema, learner, stop: None, knows_stop: false };
        agent.guide()?;
        Ok(agent)
    }

    /// Its action values so far.
    pub fn q(&self) -> FittedQ<R::Model> {
        FittedQ { merges: self.learner.model().cloned(), stop: self.stop.clone() }
    }

    fn guide(&self) -> Result<Option<usize>, Error> {
        let find = |name: &String| {
            self.schema.field(name).ok_or_else(|| Error::UnknownGuide { name: name.clone() })
        };
        self.learner.params().guide.as_ref().map(find).transpose()
    }
}

impl<R: Regressor> Agent for FittedAgent<R> {
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Effort, Error> {
        self.learner.params().check()?;
        if epoch.instances.iter().any(|instance| *instance.schema() != self.schema) {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        self.knows_stop = epoch.rules.allows_stop();
        let named: Vec<_> = epoch.instances.par_iter().map(|it| (fingerprint(it), it)).collect();
        let by_name = BTreeMap::from_iter(named.iter().copied());

        let (guide, mut effort) = (self.guide()?, Effort::default());
        for batch in named.chunks(self.learner.params().batch.unwrap_or(u32::MAX) as usize) {
            let (params, q, seed) = (self.learner.params(), self.q(), rng.random());
            let rollouts = batch.par_iter().enumerate().map(|(index, (_, instance))| {
                roll_out(params, &q, guide, epoch.rules, instance, &mut seeded(seed, index as u64))
            });
            let (mut trajectories, mut stops) = (Vec::new(), Samples::new(&STOP_INPUTS));
            for (rollout, &(start, _)) in rollouts.collect::<Vec<_>>().into_iter().zip(batch) {
                let rollout = rollout?;
                trajectories.push(Trajectory { start, visits: rollout.visits });
                stops.append(rollout.stops);
                effort += rollout.effort;
            }

            // Nothing follows `Stop`, so its value is its reward.
            if stops.targets().iter().any(|&reward| reward != 0.0) {
                self.stop = Some(Arc::new(STOP_TREE.fit(&stops, None, 0)));
            }
            let q = self.q();
            let restart = |start| {
                let env = CorefEnv::new(epoch.rules.clone(), by_name.get(&start)?);
                Some(Replay { env, agenda: Agenda::new(q.clone()) })
            };
            self.learner.iterate(trajectories, restart, rng.random())?;
        }
        Ok(effort)
    }

    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error> {
        let rule = if self.knows_stop { StopRule::Threshold(0.0) } else { StopRule::NEVER };
        Ok(Box::new(Greedy::new(self.q().ranker(&self.schema)?, rule)))
    }
}

const STOP_TREE: TreeParams = TreeParams { leaves: 32, min_weight: 5.0 };

/// Names an instance across runs, by FNV-1a. It covers all that decides which actions are legal, so
/// an episode can be replayed on any instance of the same name.
fn fingerprint(instance: &Instance) -> u64 {
    let env = CorefEnv::new(Rules::default(), &instance.without_gold());
    let edges = instance.sparse_pairs().into_iter().flatten();
    let rows = env.rows().take(4 * instance.len());
    let words = std::iter::once(instance.len() as u32)
        .chain(edges.flat_map(|pair| [pair.first, pair.second]))
        .chain(instance.gold().into_iter().flat_map(|gold| gold.ids().iter().copied()))
        .chain(rows.flat_map(|row| (0..row.fields().len()).map(move |at| row.field(at).into())));
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| {
        (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
    })
}

/// The environment as a [`Simulator`].
#[derive(Clone)]
struct Replay<M> {
    env: CorefEnv,
    agenda: Agenda<FittedQ<M>>,
}

impl<M> Replay<M> {
    fn action(&self, merge: Merge) -> Action {
        // An item out of range, from a damaged checkpoint, is left for the environment to refuse.
        let is_item = |item| (item as usize) < self.env.item_count();
        let [a, b] = merge.map(|item| if is_item(item) { self.env.cluster_of(item) } else { item });
        Action::Merge(a, b)
    }
}

impl<M: Predictor> Simulator for Replay<M> {
    type Action = Merge;

    fn row(&self, merge: Merge) -> Result<Vec<u16>, Error> {
        let action = self.action(merge);
        let illegal = corefgym_env::Error::IllegalAction { action, reason: Illegal::NotCandidates };
        Ok(self.env.row(action).ok_or(illegal)?.fields().collect())
    }

    fn step(&mut self, merge: Merge) -> Result<Outcome, Error> {
        Ok(self.env.step(self.action(merge))?.into())
    }

    fn best_value(&mut self) -> Result<f32, Error> {
        let merge = self.agenda.best(&self.env)?.map(|best| best.value);
        let allows_stop = self.env.rules().allows_stop();
        let stop = allows_stop.then(|| self.agenda.values_mut().stop_value(&self.env));
        Ok(merge.into_iter().chain(stop).reduce(f32::max).unwrap_or(0.0))
    }

    fn reward_of(&self, merge: Merge) -> Result<f64, Error> {
        Ok(self.env.reward_of(self.action(merge))?)
    }
}
