//! The environment: it sequences the dynamics, the reward and the stopping rules.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use corefgym_metrics::Clustering;
use rand::Rng;

use crate::dynamics::Dynamics;
use crate::ledger::Ledger;
use crate::{
    Action, Error, Illegal, Instance, Pair, Row, Rules, Slot, State, Table, Transition,
    clusters_at_fraction,
};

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

/// A slot that a shared borrow can move forward.
#[derive(Default)]
struct Cursor(AtomicU32);

impl Clone for Cursor {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

/// Names a point in an episode, so that a cache can ask what [changed](CorefEnv::changes_since).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u64);

/// How an episode starts.
#[derive(Clone, Copy)]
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

/// The merges that a step changed or took away. All other slots keep their rows.
#[derive(Clone, Copy)]
pub struct Changes<'a>(&'a Dynamics);

impl<'a> Changes<'a> {
    /// The merges whose features may have changed.
    pub fn changed(self) -> impl Iterator<Item = Row<'a>> {
        self.0.changed().filter_map(|slot| self.0.row(slot))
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

    /// Takes an action that [`undo`](Self::undo) can take back, at the added cost of a clone.
    pub fn apply(&mut self, action: Action) -> Result<Step<'_>, Error> {
        self.check(action)?;
        self.applied.push(self.now.clone());
        Ok(self.take(action))
    }

    /// Takes back the latest [`apply`](Self::apply), and tells whether there was one.
    pub fn undo(&mut self) -> bool {
        self.applied.pop().map(|before| self.now = before).is_some()
    }

    /// Spends a step on nothing, for no reward. It serves wrappers that let an illegal action pass.
    pub fn idle(&mut self) -> Step<'_> {
        self.now.steps = self.now.steps.saturating_add(u32::from(!self.is_over()));
        self.now.dynamics.last = None;
        self.outcome(0.0)
    }

    /// Takes each action in turn, and returns their rewards.
    pub fn replay(&mut self, actions: impl IntoIterator<Item = Action>) -> Result<Vec<f64>, Error> {
        let mut trial = self.clone();
        let rewards = actions
            .into_iter()
            .map(|action| Ok(trial.step(action)?.reward))
            .collect::<Result<_, Error>>()?;
        *self = trial;
        Ok(rewards)
    }

    /// The state, which is all that must be kept to come back here.
    pub fn state(&self) -> State {
        State { clustering: self.clustering(), steps: self.now.steps, stopped: self.now.stopped }
    }

    /// Moves to a state of the current instance.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        let (instance, ids) = (self.instance(), state.clustering.ids());
        Error::require_length("items in the state", instance.len(), ids.len())?;
        let mut restored = Self::new(self.rules.clone(), &instance);
        let to_first: Vec<_> = (0..).zip(ids).map(|(item, &id)| Pair::new(id, item)).collect();
        for pair in instance.sparse_pairs().unwrap_or(&to_first) {
            let (a, b) = (restored.cluster_of(pair.first), restored.cluster_of(pair.second));
            if a != b && ids[a as usize] == ids[b as usize] {
                restored.take(Action::Merge(a, b));
            }
        }
        if restored.cluster_count() != state.clustering.cluster_count() {
            return Err(Error::Stored {
                what: "state",
                problem: "candidate pairs do not connect its clusters",
            });
        }
        (restored.now.steps, restored.now.stopped, restored.now.dynamics.last) =
            (state.steps, state.stopped, None);
        *self = restored;
        Ok(())
    }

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

    /// The present point in the episode. It moves with each merge.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.now.dynamics.fingerprint)
    }

    /// What the last step changed, if that was a merge taken at `mark`.
    #[inline]
    pub fn changes_since(&self, mark: Mark) -> Option<Changes<'_>> {
        let dynamics = &self.now.dynamics;
        (dynamics.last?.fingerprint_before == mark.0).then_some(Changes(dynamics))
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
        let found = dynamics.slots(Slot(self.now.oracle_from.0.load(Relaxed))).find_map(|slot| {
            let [a, b] = dynamics.clusters(slot)?;
            (entity(a)? == entity(b)?).then_some((slot, Action::Merge(a, b)))
        });
        self.now.oracle_from.0.store(found.map_or(u32::MAX, |(slot, _)| slot.0), Relaxed);
        Ok(found.map(|(_, action)| action).or(self.rules.stop_action.then_some(Action::Stop)))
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

    #[inline]
    fn transition(&self, action: Action) -> Option<Transition<'_>> {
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

    /// Takes an action that has passed `check`.
    fn take(&mut self, action: Action) -> Step<'_> {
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
