//! The migration of checkpoints of format version 1.

use std::collections::HashMap;
use std::sync::Arc;

use corefgym_env::{Action, CorefEnv, Instance, Rules, Schema};
use corefgym_learn::regressor::Input;
use corefgym_learn::trees::Forest;
use serde::Deserialize;

use crate::experiment::learner::Learner;
use crate::fitted_q::StopValue;
use crate::fitted_q::replay::{Trajectory, Visit};
use crate::{
    Approximation, Approximator, Method, PairwiseAgent, PerceptronAgent, Schedule, Traces,
};

// The parameters are only read past, since the run's checksum has shown that they are the same.
type TdSettings = (Method, Schedule, bool, [f64; 2], Traces, [Schedule; 3], usize);
type FittedSettings =
    ([f64; 3], Option<u32>, [f64; 2], u32, Option<String>, Approximator, Vec<Input>);

/// An episode: its instance's [fingerprint], then the untaken merges and the taken one of each state.
type OldTrajectory = (u64, Vec<(Vec<[u32; 2]>, Option<[u32; 2]>)>);

#[derive(Deserialize)]
pub(super) enum OldLearner {
    Linear {
        _settings: (Arc<Schema>, TdSettings),
        weights: Vec<f32>,
        steps: u64,
        reward_scale: f32,
        knows_stop: bool,
    },
    Fitted {
        _settings: (Arc<Schema>, FittedSettings),
        memory: Vec<(OldTrajectory, f32)>,
        model: Option<Arc<Approximation>>,
        stop: Option<Arc<Forest>>,
        knows_stop: bool,
    },
    Perceptron(PerceptronAgent),
    Pairwise(PairwiseAgent),
}

impl OldLearner {
    /// Moves a new learner to this one's place, unless it is another kind of agent. Version 1 had no
    /// value of the state, so the run goes on without.
    pub fn migrate(self, learner: &mut Learner, train: &[Instance]) -> Option<()> {
        match (self, learner) {
            (
                Self::Linear { weights, steps, reward_scale, knows_stop, .. },
                Learner::Linear(new),
            ) => {
                (new.weights, new.steps, new.reward_scale) = (weights, steps, reward_scale);
                (new.knows_stop, new.params.state_value) = (knows_stop, Some(false));
            }
            (Self::Fitted { memory, model, stop, knows_stop, .. }, Learner::Fitted(new)) => {
                let ids: HashMap<_, _> = train.iter().map(fingerprint).zip(0..).collect();
                for ((name, visits), weight) in memory {
                    let Some(&id) = ids.get(&name) else { continue };
                    new.memory.0.push_back((
                        Trajectory { id, visits: by_slot(&train[id], visits) },
                        weight,
                    ));
                }
                (new.q.actions, new.q.stop) = (model, StopValue::new(stop, None));
                (new.knows_stop, new.params.state_value) = (knows_stop, Some(false));
            }
            (Self::Perceptron(old), Learner::Perceptron(new)) => *new = old,
            (Self::Pairwise(old), Learner::Pairwise(new)) => *new = old,
            _ => return None,
        }
        Some(())
    }
}

/// Version 1 named a merge by an item of each cluster.
type Items = [u32; 2];

/// Finding the slot of such a merge takes a replay.
fn by_slot(instance: &Instance, visits: Vec<(Vec<Items>, Option<Items>)>) -> Vec<Visit> {
    let mut env = CorefEnv::new(Rules::default(), &instance.without_gold());
    let visit = |(untaken, taken): (Vec<_>, Option<_>)| {
        let find = |items: [u32; 2]| {
            let [a, b] =
                items.map(|it| ((it as usize) < env.item_count()).then(|| env.cluster_of(it)));
            env.row(Action::Merge(a?, b?)).map(|row| (row.slot().0, row.action()))
        };
        let untaken = untaken.into_iter().filter_map(find).map(|(slot, _)| slot).collect();
        let taken = taken.and_then(find).filter(|&(_, action)| env.step(action).is_ok());
        Visit { untaken, taken: taken.map(|(slot, _)| slot) }
    };
    visits.into_iter().map(visit).collect()
}

/// Version 1's name for an instance: the FNV-1a hash of its pairs, its gold and its first rows.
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
