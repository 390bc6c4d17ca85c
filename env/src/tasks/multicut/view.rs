//! The padded view of multicut.

use super::{ACTION_NAMES, MulticutEnv, MulticutInstance, STATE_NAMES};
use crate::observation::offer::{Offer, check_cap};
use crate::{Action, Error, Layout, Observations, Observer, Valued};

/// Offers the heaviest merges, heaviest first. Actions are numbered as in a [`View`](crate::View).
#[derive(Clone, Debug)]
pub struct MulticutView {
    offer: Offer,
    heaviest: Vec<Valued<Action>>,
}

impl MulticutView {
    /// A view of up to `cap` merges.
    pub fn new(cap: usize) -> Result<Self, Error> {
        check_cap(cap)?;
        Ok(Self { offer: Offer::with_capacity(cap), heaviest: Vec::new() })
    }
}

impl Observer for MulticutView {
    type Env = MulticutEnv;

    fn prepare(&mut self, env: &MulticutEnv, _: &[MulticutInstance]) -> Result<(), Error> {
        self.offer.can_reject = env.rules.reject_action;
        Ok(())
    }

    fn action_count(&self) -> usize {
        self.offer.action_count()
    }

    fn layout(&self) -> Layout {
        self.offer.layout(self.offer.capacity, ACTION_NAMES.len(), STATE_NAMES.len())
    }

    fn update(&mut self, env: &MulticutEnv) -> Result<(), Error> {
        env.heaviest_merges(self.offer.capacity, &mut self.heaviest);
        self.offer.clusters.clear();
        self.offer.clusters.extend(self.heaviest.iter().filter_map(|it| it.action.clusters()));
        Ok(())
    }

    fn action(&self, env: &MulticutEnv, index: usize) -> Option<Action> {
        self.offer.action(env, index)
    }

    fn observe(&self, env: &MulticutEnv, out: &mut Observations<'_>) {
        for (row, &ids) in out.features.as_chunks_mut().0.iter_mut().zip(&self.offer.clusters) {
            *row = env.merge_features(ids);
        }
        self.offer.observe(env, ACTION_NAMES.len(), out);
    }

    fn episode_bytes(instance: &MulticutInstance) -> u64 {
        MulticutInstance::bytes(instance.len())
    }
}
