//! Fitted Q-iteration: roll out the current policy, decay the older samples, and refit.
//!
//! In the textbook form the regressor fits r + γ max Q(s′, ·). With a *state value*, a linear V is
//! fitted to the rollouts by LSTD(λ), and the regressor fits the advantage r + γ(V(s′) − V(s)).

mod params;
mod q;
pub(crate) mod replay;
mod rollout;
mod state_value;

use std::collections::HashMap;
use std::sync::Arc;

use corefgym_common::try_map;
use corefgym_env::{Env, FeatureSpace};
use corefgym_learn::regressor::{Predictor, Regressor, Samples};
use corefgym_learn::trees::TreeParams;
use rand::RngExt;
use serde::{Deserialize, Serialize};

pub use self::params::{Approximation, Approximator, FittedParams};
pub(crate) use self::q::StopValue;
pub use self::q::{FittedQ, FittedValues};
use self::q::{action_inputs, state_inputs};
use self::replay::{Memory, Targets, Trajectory};
use self::rollout::roll_out;
pub(crate) use self::state_value::Lstd;
use crate::{Agent, Epoch, Error, Greedy, Policy, Rng, Stats, StopRule, seeded};

/// The tree that learns what `Stop` earns.
const STOP_TREE: TreeParams = TreeParams { leaves: 32, min_weight: 5.0 };

/// Fitted Q-iteration with any regressor of an action's [fields](Env::action_fields).
///
/// It keeps episodes as actions, not as features, so it is small when serialised. It replays them
/// on the instances of the same [ids](Epoch::ids), so the training set must stay the same.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "R: Serialize, R::Model: Serialize",
    deserialize = "R: Deserialize<'de> + Default, R::Model: Deserialize<'de>"
))]
pub struct FittedAgent<R: Regressor = Approximator> {
    pub(crate) space: FeatureSpace,
    pub(crate) params: FittedParams<R>,
    pub(crate) memory: Memory,
    pub(crate) q: FittedQ<R::Model>,
    pub(crate) lstd: Lstd,
    /// Whether it has been trained with the `Stop` action. If not, it leaves stopping to the
    /// environment.
    pub(crate) knows_stop: bool,
}

impl<R: Regressor> FittedAgent<R> {
    /// An agent that has fitted nothing yet, for environments of this schema or [`FeatureSpace`].
    pub fn new(params: FittedParams<R>, space: impl Into<FeatureSpace>) -> Result<Self, Error> {
        params.check()?;
        let (memory, lstd) = Default::default();
        let q = FittedQ { actions: None, stop: StopValue::Zero };
        let agent = Self { space: space.into(), params, memory, q, lstd, knows_stop: false };
        agent.guide()?;
        Ok(agent)
    }

    /// Its action values so far.
    pub fn q(&self) -> FittedQ<R::Model> {
        self.q.clone()
    }

    /// The index of the field that orders the first rollouts.
    fn guide(&self) -> Result<Option<usize>, Error> {
        let find = |name: &String| {
            let field = self.space.schema().and_then(|schema| schema.field(name));
            field.ok_or_else(|| Error::UnknownGuide { name: name.clone() })
        };
        self.params.guide.as_ref().map(find).transpose()
    }

    /// One iteration, on the epoch's instances at the places in `batch`.
    fn iterate<E: Env>(
        &mut self,
        epoch: &Epoch<'_, E>,
        batch: &[usize],
        rng: &mut Rng,
    ) -> Result<Stats, Error> {
        let (values, guide, seed) = (self.q.values(&self.space)?, self.guide()?, rng.random());
        let rollouts = try_map(0..batch.len(), |index| {
            let env = epoch.start(&epoch.instances[batch[index]])?;
            self.space.check(&env.feature_space())?;
            roll_out(&self.params, values.clone(), guide, env, &mut seeded(seed, index as u64))
        })?;

        self.memory.decay(self.params.decay as f32);
        self.lstd.decay(self.params.decay);
        let (mut stats, mut stops) = (Stats::default(), Samples::new(&state_inputs(&self.space)));
        for (rollout, &place) in rollouts.into_iter().zip(batch) {
            self.memory.push(Trajectory { id: epoch.ids[place], visits: rollout.visits });
            self.lstd.add(&rollout.lstd);
            stops.append(rollout.stops);
            stats += rollout.stats;
        }
        self.memory.trim(self.params.max_samples as usize);

        // Nothing follows `Stop`, so its value is its reward.
        let earns = stops.targets().iter().any(|&reward| reward != 0.0);
        let reward = earns.then(|| Arc::new(STOP_TREE.fit(&stops, None, 0)));
        let reward = reward.or(self.q.stop.reward().cloned());
        let gamma = self.params.gamma as f32;
        let future = self
            .lstd
            .solve(&self.space)
            .map(|weights| weights.iter().map(|it| gamma * it).collect());
        self.q.stop = StopValue::new(reward, future);
        self.refit(epoch, rng.random(), &mut stats)?;
        Ok(stats)
    }

    /// Replays every episode that is kept, for fresh targets, and fits the regressor to them.
    fn refit<E: Env>(
        &mut self,
        epoch: &Epoch<'_, E>,
        seed: u64,
        stats: &mut Stats,
    ) -> Result<(), Error> {
        let targets = match self.q.stop.future() {
            Some(weights) => Targets::Advantages(weights),
            // Before the first fit every value is 0.
            None if self.q.actions.is_none()
                || self.params.gamma == 0.0
                || self.params.has_state_value() =>
            {
                Targets::Rewards
            }
            None => Targets::Returns(self.params.gamma as f32, self.q.values(&self.space)?),
        };
        let instances: HashMap<_, _> = epoch.ids.iter().zip(epoch.instances).collect();
        let restart = |id| instances.get(&id).map(|instance| epoch.start(instance));
        let samples = self.memory.samples(&action_inputs(&self.space), &targets, restart)?;
        if let Some(&target) = samples.targets().iter().find(|target| !target.is_finite()) {
            return Err(Error::NonFiniteTarget { target });
        }
        if samples.is_empty() {
            return Ok(());
        }

        let model = self.params.regressor.fit(&samples, self.q.actions.as_deref(), seed);
        // A thousand samples or so are enough to log the error by, and to tell an overflow.
        let probes = Vec::from_iter((0..samples.len()).step_by(samples.len() / 1000 + 1));
        let mut values = Vec::new();
        model.predict(&probes, |&row, field| samples.row(row)[field], &mut values);
        for (row, value) in probes.into_iter().zip(values) {
            if !value.is_finite() {
                return Err(Error::NonFiniteFit);
            }
            stats.add_td_error(samples.targets()[row] - value);
        }
        self.q.actions = Some(Arc::new(model));
        Ok(())
    }
}

impl<E: Env, R: Regressor> Agent<E> for FittedAgent<R> {
    fn learn(&mut self, epoch: &Epoch<'_, E>, rng: &mut Rng) -> Result<Stats, Error> {
        self.params.check()?;
        self.knows_stop = epoch.env.can_stop();
        let (places, mut stats) = (Vec::from_iter(0..epoch.instances.len()), Stats::default());
        for batch in places.chunks(self.params.batch.unwrap_or(u32::MAX) as usize) {
            stats += self.iterate(epoch, batch, rng)?;
        }
        Ok(stats)
    }

    fn policy(&self) -> Result<Box<dyn Policy<E> + '_>, Error> {
        Ok(Box::new(Greedy::new(self.q.ranker(&self.space)?, StopRule::own(self.knows_stop))))
    }
}

impl<R: Regressor> std::fmt::Debug for FittedAgent<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FittedAgent")
            .field("gamma", &self.params.gamma)
            .field("is_fitted", &self.q.actions.is_some())
            .finish_non_exhaustive()
    }
}
