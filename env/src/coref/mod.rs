//! The merging environment: it sequences the dynamics, the reward and the ends of episodes.

pub(crate) mod action;
mod as_env;
pub(crate) mod dynamics;
mod features;
mod history;
mod oracle;
mod rules;
mod state;
mod step;

use std::sync::Arc;

use corefgym_metrics::Clustering;
use rand::Rng;

pub use self::action::{Action, Pair};
pub use self::dynamics::partition::Partition;
pub use self::features::STATE_NAMES;
use self::oracle::Cursor;
pub use self::rules::{EnvConfig, RewardSpec, Rules, clusters_at_fraction};
pub use self::state::State;
pub use self::step::{Changes, Start, Step};
use crate::coref::dynamics::Dynamics;
use crate::instance::Extras;
use crate::reward::contingency::IncrementalContingency;
use crate::{Error, Illegal, Instance};

/// An episode of merging one [`Instance`]'s items into clusters.
///
/// A clone is an independent episode from the same state. It shares the instance and, under all
/// pairs, the merged clusters' features, so it costs O(n); with sparse candidates, O(pairs).
#[derive(Clone)]
pub struct CorefEnv {
    pub(crate) rules: Rules,
    pub(crate) now: Episode,
    /// The episode before each [`CorefEnv::apply`].
    applied: Vec<Episode>,
}

#[derive(Clone)]
pub(crate) struct Episode {
    pub dynamics: Dynamics,
    extras: Arc<Extras>,
    /// `None` without gold.
    contingency: Option<IncrementalContingency>,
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
        let dynamics = Dynamics::new(&instance.observable);
        let now = Episode {
            dynamics,
            extras: Arc::clone(&instance.extras),
            contingency: None,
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
        now.dynamics.reset(&instance.observable);
        now.extras = Arc::clone(&instance.extras);
        instance.cannot_link().iter().for_each(|&pair| now.dynamics.reject(pair));
        now.dynamics.last = None;
        let old = now.contingency.take();
        now.contingency = instance.gold.as_ref().map(|gold| {
            IncrementalContingency::new(gold, self.rules.singletons, instance.len(), old)
        });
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

    /// Merges the clusters of any two items, whether or not a candidate pair joins them.
    pub fn merge_items(&mut self, a: u32, b: u32) -> Result<Step<'_>, Error> {
        let action = self.now.dynamics.partition.merge_of(a, b);
        match self.check(action) {
            Ok(()) | Err(Error::IllegalAction { reason: Illegal::NotCandidates, .. }) => {}
            Err(error) => return Err(error),
        }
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
        let gold = self.now.contingency.as_ref().map(|contingency| Arc::clone(&contingency.gold));
        Instance {
            observable: Arc::clone(&self.now.dynamics.instance),
            extras: Arc::clone(&self.now.extras),
            gold,
        }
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
        self.now.dynamics.partition.cluster_count() as usize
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
        let clusters = self.now.dynamics.partition.cluster_count();
        if self.is_terminated() { 0 } else { self.steps_left_at(clusters, self.now.steps) }
    }

    #[inline]
    fn steps_left_at(&self, clusters: u32, steps: u32) -> u32 {
        let by_limit = self.rules.step_limit.map_or(u32::MAX, |limit| limit.saturating_sub(steps));
        clusters.saturating_sub(self.now.floor.max(1)).min(by_limit)
    }

    /// Whether a legal action would terminate the episode.
    #[inline]
    fn terminates(&self, action: Action) -> bool {
        let Episode { dynamics, floor, .. } = &self.now;
        match action {
            Action::Merge(a, b) => {
                dynamics.partition.cluster_count() - 1 <= *floor || dynamics.is_last_merge(a, b)
            }
            Action::Reject(..) => dynamics.merge_count() == 1,
            Action::Stop => true,
        }
    }

    /// Whether the agent stopped, the cluster fraction was reached, or no merge is left.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        let Episode { dynamics, stopped, floor, .. } = &self.now;
        *stopped || dynamics.partition.cluster_count() <= *floor || dynamics.merge_count() == 0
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
            Action::Reject(..) if !self.rules.reject_action => Err(Illegal::RejectDisabled),
            Action::Merge(a, b) | Action::Reject(a, b) => self.now.dynamics.slot(a, b).map(drop),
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
            if let (Some(effect), aligned, Some(contingency)) = (
                transition.effect,
                transition.aligned_after.into_inner(),
                &mut self.now.contingency,
            ) {
                contingency.record(&self.now.dynamics.partition, &effect, aligned);
            }
        }
        match action {
            Action::Merge(a, b) => self.now.dynamics.merge(Pair::new(a, b)),
            Action::Reject(a, b) => self.now.dynamics.reject(Pair::new(a, b)),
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

impl std::fmt::Debug for CorefEnv {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CorefEnv")
            .field("rules", &self.rules)
            .field("instance", &self.instance())
            .field("steps", &self.steps())
            .field("clusters", &self.cluster_count())
            .finish_non_exhaustive()
    }
}
