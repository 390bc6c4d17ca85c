//! What the gold clusters tell: rewards, scores and the oracle.

use std::cell::OnceCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{CorefEnv, Episode};
use crate::dynamics::Merge;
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
            ledger: None,
            oracle_from: Cursor::default(),
            ..self.now
        };
        Self { rules: self.rules.clone(), now, applied: Vec::new() }
    }

    /// The table of the current clusters against the gold ones. `None` without gold.
    pub fn table(&self) -> Option<Table<'_>> {
        Some(Table {
            ledger: self.now.ledger.as_ref()?,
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
        let (dynamics, ledger) =
            (&self.now.dynamics, self.now.ledger.as_ref().ok_or(Error::NoGold)?);
        if self.is_over() {
            return Ok(None);
        }
        let entity = |id| ledger.sole_entity(&dynamics.partition, dynamics.partition.root(id));
        let mut merges = dynamics.merges(Slot(self.now.oracle_from.0.load(Relaxed)));
        let found = merges.find_map(|Merge { slot, clusters: [a, b] }| {
            (entity(a)? == entity(b)?).then_some((slot, Action::Merge(a, b)))
        });
        self.now.oracle_from.0.store(found.map_or(u32::MAX, |(slot, _)| slot.0), Relaxed);
        Ok(found.map(|(_, action)| action).or(self.rules.stop_action.then_some(Action::Stop)))
    }

    #[inline]
    pub(super) fn transition(&self, action: Action) -> Option<Transition<'_>> {
        let (ledger, dynamics) = (self.now.ledger.as_ref()?, &self.now.dynamics);
        let partition = &dynamics.partition;
        let posting = match action {
            Action::Merge(a, b) => Some(ledger.preview(partition, partition.roots(a, b))),
            Action::Stop => None,
        };
        let terminates = posting.is_none()
            || partition.clusters - 1 <= self.now.floor
            || dynamics.merge_count() == 1;
        Some(Transition {
            ledger,
            partition,
            posting,
            aligned_after: OnceCell::new(),
            action,
            terminates,
        })
    }
}
