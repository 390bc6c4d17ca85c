//! The numbering of actions that the views of merging tasks share.

use corefgym_common::BadParameter;

use crate::{Action, Env, Layout, Observations};

/// The merges on offer. Action `i` takes the merge in row `i`, action `capacity + i` rejects it
/// where that is allowed, and the last action is `Stop`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Offer {
    /// The ids of each merge's clusters.
    pub clusters: Vec<[u32; 2]>,
    /// The most merges that any state offers.
    pub capacity: usize,
    pub can_reject: bool,
}

pub(crate) fn check_cap(cap: usize) -> Result<(), BadParameter> {
    BadParameter::unless((1..=1 << 20).contains(&cap), "the cap", cap as f64, "from 1 to 2^20")
}

/// `Stop` is also shown after termination, so that a policy can always sample from the mask.
pub(crate) fn shows_stop(env: &impl Env) -> bool {
    env.can_stop() || env.is_terminated()
}

impl Offer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    fn actions_for(&self, rows: usize) -> usize {
        rows * (1 + usize::from(self.can_reject)) + 1
    }

    pub fn action_count(&self) -> usize {
        self.actions_for(self.capacity)
    }

    pub fn layout(&self, rows: usize, width: usize, state: usize) -> Layout {
        let actions = self.actions_for(rows);
        Layout { rows, width, has_clusters: true, actions, state, ..Layout::default() }
    }

    pub fn merge(&self, row: usize) -> Option<Action> {
        self.clusters.get(row).map(|&[a, b]| Action::Merge(a, b))
    }

    #[inline]
    pub fn action(&self, env: &impl Env, index: usize) -> Option<Action> {
        if index == self.action_count() - 1 {
            shows_stop(env).then_some(Action::Stop)
        } else if index < self.capacity {
            self.merge(index)
        } else {
            self.merge(index - self.capacity).filter(|_| self.can_reject).map(Action::rejected)
        }
    }

    /// Writes all of an observation but the features of the merges on offer.
    #[inline]
    pub fn observe(&self, env: &impl Env, width: usize, out: &mut Observations<'_>) {
        let (count, rows) = (self.clusters.len(), out.clusters.len() / 2);
        out.features[count * width..].fill(0.0);
        let (clusters, padding) = out.clusters.as_chunks_mut().0.split_at_mut(count);
        for (out, ids) in clusters.iter_mut().zip(&self.clusters) {
            *out = ids.map(u32::cast_signed);
        }
        padding.fill([-1; 2]);

        out.mask.fill(false);
        out.mask[..count].fill(true);
        if self.can_reject {
            out.mask[rows..][..count].fill(true);
        }
        out.mask[out.mask.len() - 1] = shows_stop(env);
        env.state_features(out.state);
    }
}
