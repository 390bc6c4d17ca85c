//! The environment: it sequences the dynamics, the reward and the stopping rules.

mod history;
mod outcome;
mod teacher;

use std::sync::Arc;

use corefgym_metrics::Clustering;
use rand::Rng;

pub use self::outcome::{Changes, Mark, Start, Step};
use self::teacher::Cursor;
use crate::dynamics::Dynamics;
use crate::ledger::Ledger;
use crate::{Action, Error, Illegal, Instance, Pair, Rules, clusters_at_fraction};

/// An episode of merging one [`Instance`]'s items into clusters.
///
/// A clone is an independent episode from the same state. It shares the instance and, under all
/// pairs, the merged clusters' features, so it costs O(n); with sparse candidates, O(pairs).
#[derive(Clone)]
pub struct CorefEnv {
    rules: Rules,
    pub(crate) now: Episode,
    /// The episode before each [`CorefEnv::apply`].
    applied: Vec<Episode>,
}

#[derive(Clone)]
pub(crate) struct Episode {
    pub dynamics: Dynamics,
    /// `None` without gold.
    ledger: Option<Ledger>,
    steps: u32,
    stopped: bool,
    /// The number of clusters at which the cluster fraction terminates.
    floor: u32,
    /// No earlier slot holds a gold-consistent merge, nor ever will again.
    oracle_from: Cursor,
}

impl CorefEnv {
    /// An environment at the start of an episode on `instance`.
    pub fn new(rules: Rules, instance: &Instance) -> Self {
        let dynamics = Dynamics::new(&instance.visible);
        let now = Episode {
            dynamics,
            ledger: None,
            steps: 0,
            stopped: false,
            floor: 0,
            oracle_from: Cursor::default(),
        };
        let mut env = Self { rules, now, applied: Vec::new() };
        env.reset(instance);
        env
    }

    /// Starts an episode with every item alone, reusing the memory of earlier ones.
    pub fn reset(&mut self, instance: &Instance) -> Start<'_> {
        self.applied.clear();
        let now = &mut self.now;
        now.dynamics.reset(&instance.visible);
        let old = now.ledger.take();
        now.ledger = instance
            .gold
            .as_ref()
            .map(|gold| Ledger::new(gold, self.rules.singletons, instance.len(), old));
        (now.steps, now.stopped, now.oracle_from) = (0, false, Cursor::default());
        now.floor = clusters_at_fraction(instance.len(), self.rules.cluster_fraction) as u32;
        Start { table: self.table(), terminated: self.is_terminated() }
    }

    /// Takes an action for good: earlier [`apply`](Self::apply) calls can no longer be undone.
    pub fn step(&mut self, action: Action) -> Result<Step<'_>, Error> {
        self.check(action)?;
        self.applied.clear();
        Ok(self.take(action))
    }

    /// Spends a step on nothing, for no reward. It serves wrappers that let an illegal action pass.
    pub fn idle(&mut self) -> Step<'_> {
        self.now.steps = self.now.steps.saturating_add(u32::from(!self.is_over()));
        self.now.dynamics.last = None;
        self.outcome(0.0)
    }

    /// The number of slots that merges may occupy.
    pub fn slot_count(&self) -> usize {
        self.now.dynamics.instance.slot_count()
    }

    /// Whether its candidates are sparse rather than all pairs.
    pub fn is_sparse(&self) -> bool {
        self.now.dynamics.instance.graph.is_some()
    }

    /// The rules of its episodes.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The current instance.
    pub fn instance(&self) -> Instance {
        let gold = self.now.ledger.as_ref().map(|ledger| Arc::clone(&ledger.gold));
        Instance { visible: Arc::clone(&self.now.dynamics.instance), gold }
    }

    /// The current clusters.
    pub fn clustering(&self) -> Clustering {
        self.now.dynamics.partition.clustering()
    }

    /// The number of items.
    #[inline]
    pub fn item_count(&self) -> usize {
        self.now.dynamics.partition.items() as usize
    }

    /// The number of clusters, singletons included.
    #[inline]
    pub fn cluster_count(&self) -> usize {
        self.now.dynamics.partition.clusters as usize
    }

    /// The id of an item's cluster.
    ///
    /// # Panics
    /// If there is no such item.
    #[inline]
    pub fn cluster_of(&self, item: u32) -> u32 {
        self.now.dynamics.partition.id(item)
    }

    /// The steps taken in this episode.
    #[inline]
    pub fn steps(&self) -> u32 {
        self.now.steps
    }

    /// The most merges that the cluster fraction and the step limit still allow.
    pub fn steps_left(&self) -> u32 {
        let merges = self.now.dynamics.partition.clusters.saturating_sub(self.now.floor.max(1));
        let steps =
            self.rules.step_limit.map_or(u32::MAX, |limit| limit.saturating_sub(self.now.steps));
        if self.is_terminated() { 0 } else { merges.min(steps) }
    }

    /// Whether the agent stopped, the cluster fraction was reached, or no merge is left.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        let Episode { dynamics, stopped, floor, .. } = &self.now;
        *stopped || dynamics.partition.clusters <= *floor || dynamics.merge_count() == 0
    }

    /// Whether the step limit ended an episode that had not terminated.
    #[inline]
    pub fn is_truncated(&self) -> bool {
        self.rules.step_limit.is_some_and(|limit| self.now.steps >= limit) && !self.is_terminated()
    }

    /// Whether it terminated or was truncated.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.is_terminated() || self.is_truncated()
    }

    /// A uniformly random merge, or `None` after termination.
    #[inline]
    pub fn random_merge(&self, rng: &mut impl Rng) -> Option<Action> {
        let [a, b] = (!self.is_terminated()).then(|| self.now.dynamics.random_merge(rng))?;
        Some(Action::Merge(a, b))
    }

    /// Passes if `action` is legal now.
    #[inline]
    pub fn check(&self, action: Action) -> Result<(), Error> {
        let verdict = match action {
            _ if self.is_over() => Err(Illegal::EpisodeOver),
            Action::Stop if self.rules.stop_action => Ok(()),
            Action::Stop => Err(Illegal::StopDisabled),
            Action::Merge(a, b) => self.now.dynamics.slot(a, b).map(drop),
        };
        verdict.map_err(|reason| Error::IllegalAction { action, reason })
    }

    /// Takes an action that has passed `check`.
    fn take(&mut self, action: Action) -> Step<'_> {
        if let Action::Merge(a, b) = action {
            self.now.dynamics.prefetch([a, b]);
        }
        let mut reward = 0.0;
        if let Some(transition) = self.transition(action) {
            reward = self.rules.reward.reward(&transition);
            if let (Some(posting), aligned, Some(ledger)) =
                (transition.posting, transition.aligned_after.into_inner(), &mut self.now.ledger)
            {
                ledger.post(&self.now.dynamics.partition, &posting, aligned);
            }
        }
        match action {
            Action::Merge(a, b) => self.now.dynamics.merge(Pair::new(a, b)),
            Action::Stop => (self.now.stopped, self.now.dynamics.last) = (true, None),
        }
        self.now.steps = self.now.steps.saturating_add(1);
        self.outcome(reward)
    }

    fn outcome(&self, reward: f64) -> Step<'_> {
        let changes = Changes(&self.now.dynamics);
        Step { reward, terminated: self.is_terminated(), truncated: self.is_truncated(), changes }
    }
}
