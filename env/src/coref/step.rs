//! What a reset and a step report.

use super::CorefEnv;
use crate::coref::dynamics::Dynamics;
use crate::{Row, Slot, StateId, StepResult, Table};

/// How an episode starts.
#[derive(Clone, Copy, Debug)]
pub struct Start<'a> {
    /// The table of the starting clustering, from which any score follows. `None` without gold.
    pub table: Option<Table<'a>>,
    /// Whether there is nothing to do, as with 0 or 1 items.
    pub terminated: bool,
}

/// The outcome of an action.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// What the action earned. Always 0 without gold.
    pub reward: f64,
    /// Whether the episode reached an end of its own: no future reward follows.
    pub terminated: bool,
    /// Whether the step limit cut it short instead.
    pub truncated: bool,
    /// What became of the other actions.
    pub changes: Changes<'a>,
}

impl From<Step<'_>> for StepResult {
    #[inline]
    fn from(Step { reward, terminated, truncated, .. }: Step<'_>) -> Self {
        Self { reward, terminated, truncated }
    }
}

/// The merges that a step changed or took away. All other slots keep their rows.
#[derive(Clone, Copy)]
pub struct Changes<'a>(pub(super) &'a Dynamics);

impl<'a> Changes<'a> {
    /// The merges whose features may have changed.
    pub fn changed(self) -> impl Iterator<Item = Row<'a>> {
        self.0.changed().map(|merge| self.0.row(merge))
    }

    /// The slots that no longer hold a merge, that of the merge just taken among them.
    pub fn vanished(self) -> impl Iterator<Item = Slot> {
        self.0.vanished()
    }
}

impl std::fmt::Debug for Changes<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} changed, {} vanished", self.changed().count(), self.vanished().count())
    }
}

impl CorefEnv {
    /// Names the current state, so that a cache can later ask what [changed](Self::changes_since).
    #[inline]
    pub fn state_id(&self) -> StateId {
        StateId(self.now.dynamics.fingerprint)
    }

    /// What the last step changed, if it was a merge or a rejection taken in the state `since`.
    #[inline]
    pub fn changes_since(&self, since: StateId) -> Option<Changes<'_>> {
        let dynamics = &self.now.dynamics;
        (dynamics.last?.fingerprint_before == since.0).then_some(Changes(dynamics))
    }
}
