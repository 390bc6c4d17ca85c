//! What the gold clusters tell: rewards, scores and the oracle.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{CorefEnv, Episode};
use crate::coref::dynamics::Merge;
use crate::{Action, Error, Slot, Table, Transition};

/// A slot that a shared borrow can move forward.
#[derive(Default)]
pub(super) struct Cursor(AtomicU32);

impl Clone for Cursor {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

impl CorefEnv {
    /// The same episode with no rewards and no oracle, so that no search in it can cheat.
    #[must_use]
    pub fn without_gold(&self) -> Self {
        let now = Episode {
            dynamics: self.now.dynamics.clone(),
            extras: Arc::clone(&self.now.extras),
            contingency: None,
            oracle_from: Cursor::default(),
            ..self.now
        };
        Self { rules: self.rules.clone(), now, applied: Vec::new() }
    }

    /// The table of the current clusters against the gold ones. `None` without gold.
    pub fn table(&self) -> Option<Table<'_>> {
        Some(Table {
            contingency: self.now.contingency.as_ref()?,
            partition: &self.now.dynamics.partition,
            merge: None,
        })
    }

    /// What a legal action would earn, without taking it.
    pub fn reward_of(&self, action: Action) -> Result<f64, Error> {
        self.check(action)?;
        Ok(self.rules.reward.reward(&self.transition(action).ok_or(Error::NoGold)?))
    }

    /// The first legal merge whose items all belong to one entity. If there is none, `Stop` where
    /// that is legal, and otherwise `None`.
    pub fn oracle_action(&self) -> Result<Option<Action>, Error> {
        let is_right = self.within_one_entity()?;
        if self.is_over() {
            return Ok(None);
        }
        let mut merges = self.now.dynamics.merges(Slot(self.now.oracle_from.0.load(Relaxed)));
        let found = merges.find(|merge| is_right(merge.clusters));
        self.now.oracle_from.0.store(found.map_or(u32::MAX, |merge| merge.slot.0), Relaxed);
        Ok(found.map(Merge::action).or(self.rules.stop_action.then_some(Action::Stop)))
    }

    /// A test of whether all the items of two clusters belong to one gold entity.
    #[inline]
    pub(crate) fn within_one_entity(&self) -> Result<impl Fn([u32; 2]) -> bool, Error> {
        let contingency = self.now.contingency.as_ref().ok_or(Error::NoGold)?;
        let partition = &self.now.dynamics.partition;
        let entity = move |id| contingency.sole_entity(partition, partition.root(id));
        Ok(move |[a, b]: [u32; 2]| entity(a).is_some_and(|it| Some(it) == entity(b)))
    }

    #[inline]
    pub(super) fn transition(&self, action: Action) -> Option<Transition<'_>> {
        let (contingency, dynamics) = (self.now.contingency.as_ref()?, &self.now.dynamics);
        let partition = &dynamics.partition;
        let effect = match action {
            Action::Merge(a, b) => Some(contingency.preview(partition, partition.roots(a, b))),
            Action::Reject(..) | Action::Stop => None,
        };
        let terminates = self.terminates(action);
        Some(Transition {
            contingency,
            partition,
            effect,
            aligned_after: OnceCell::new(),
            action,
            terminates,
        })
    }
}
