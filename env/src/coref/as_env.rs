//! [`CorefEnv`] behind the [`Env`] trait, and [`Rules`] as its [`Task`].

use std::sync::Arc;

use corefgym_metrics::{Contingency, Scores};

use crate::{
    Action, CorefEnv, Env, EpisodeEnd, Error, FeatureSpace, Instance, LinearWeights, Partition,
    Rng, Rules, STATE_NAMES, Singletons, Slot, Slots, StateId, StepResult, Task, Valued,
};

/// A merge's features are its dense row. With `Reject` on there are twice as many: a merge has its
/// row in the first half, and its rejection in the second.
impl Env for CorefEnv {
    type Instance = Instance;
    type Action = Action;

    const STOP: Option<Action> = Some(Action::Stop);

    fn feature_space(&self) -> FeatureSpace {
        match self.rules.reject_action {
            true => FeatureSpace::new(2 * self.schema().width(), STATE_NAMES.len()),
            false => Arc::clone(&self.now.dynamics.instance.schema).into(),
        }
    }

    #[inline]
    fn reset(&mut self, instance: &Instance) -> Result<(), Error> {
        self.reset(instance);
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: Action) -> Result<StepResult, Error> {
        Ok(self.step(action)?.into())
    }

    fn legal_actions(&self) -> Vec<Action> {
        self.legal_actions()
    }

    #[inline]
    fn action_features(&self, action: Action, out: &mut [f32]) {
        let (merge, reject) = out.split_at_mut(self.schema().width());
        let (own, other) = match action {
            Action::Reject(..) => (reject, merge),
            _ => (merge, reject),
        };
        other.fill(0.0);
        match self.row(action) {
            Some(row) if !own.is_empty() => row.write_dense(own),
            _ => own.fill(0.0),
        }
    }

    #[inline]
    fn state_features(&self, out: &mut [f32]) {
        out.copy_from_slice(&self.state_vector());
    }

    #[inline]
    fn can_stop(&self) -> bool {
        self.rules.stop_action
    }

    #[inline]
    fn partition(&self) -> Option<&Partition> {
        Some(&self.now.dynamics.partition)
    }

    fn oracle_steps_left(&self) -> Option<usize> {
        let gold = &self.now.contingency.as_ref()?.gold.clustering;
        Some(self.cluster_count().saturating_sub(gold.cluster_count()))
    }

    #[inline]
    fn is_terminated(&self) -> bool {
        self.is_terminated()
    }

    #[inline]
    fn random_action(&self, rng: &mut Rng) -> Option<Action> {
        Some(self.random_merge(rng)?.rejected_at_random(self.rules.reject_action, rng))
    }

    #[inline]
    fn best_actions(
        &self,
        weights: &mut LinearWeights,
        k: usize,
        out: &mut Vec<Valued<Action>>,
    ) -> Result<(), Error> {
        if self.rules.reject_action {
            return weights.scan(self, k, out);
        }
        let (scorer, queue) = weights.scorer(&self.now.dynamics.instance.schema)?;
        out.clear();
        match queue {
            // With sparse candidates a step changes few rows, so a heap keeps an episode near linear.
            Some(queue) if k == 1 && self.is_sparse() => {
                let best = queue.best(self, |slots, _, values| {
                    let rows = slots.iter().filter_map(|&slot| self.row_at(slot));
                    scorer.score(rows, |_, value| values.push(value))
                });
                out.extend(best?.map(|(_, best)| best));
            }
            _ if k == 1 => out.extend(scorer.best(self)?.map(Valued::from)),
            _ => out.extend(scorer.top(self, k)?.map(Valued::from)),
        }
        Ok(())
    }

    #[inline]
    fn action_fields(&self, action: Action, out: &mut [u16]) {
        match self.row(action).filter(|_| !self.rules.reject_action) {
            Some(row) => out.iter_mut().zip(row.fields()).for_each(|(out, field)| *out = field),
            None => self.feature_space().quantize(&self.features_of(action), out),
        }
    }

    #[inline]
    fn preview(&self, action: Action, next_state: &mut [f32]) -> Result<StepResult, Error> {
        self.check(action)?;
        let reward = self.transition(action).map_or(0.0, |it| self.rules.reward.reward(&it));
        let (terminated, steps) = (self.terminates(action), self.steps().saturating_add(1));
        let partition = &self.now.dynamics.partition;
        let counts = match action {
            Action::Merge(a, b) => partition.counts_after(partition.roots(a, b)),
            _ => partition.counts,
        };
        next_state.copy_from_slice(&self.summarize(counts, steps, terminated));
        let truncated = !terminated && self.rules.step_limit.is_some_and(|limit| steps >= limit);
        Ok(StepResult { reward, terminated, truncated })
    }

    #[inline]
    fn slots(&self) -> Option<&dyn Slots<Action>> {
        // With `Reject` on, a slot would hold two actions.
        (!self.rules.reject_action).then_some(self)
    }
}

impl Slots<Action> for CorefEnv {
    fn slot_count(&self) -> usize {
        self.slot_count()
    }

    fn action_count(&self) -> usize {
        self.merge_count()
    }

    fn state_id(&self) -> StateId {
        self.state_id()
    }

    fn action_in(&self, slot: Slot) -> Option<Action> {
        self.now.dynamics.clusters(slot).map(|[a, b]| Action::Merge(a, b))
    }

    fn slot_of(&self, action: Action) -> Option<Slot> {
        action.clusters().and_then(|[a, b]| self.now.dynamics.slot(a, b).ok())
    }

    fn list_all(&self, out: &mut Vec<(Slot, Action)>) {
        out.reserve(self.merge_count());
        if !self.is_terminated() {
            self.now.dynamics.for_each_merge(|merge| out.push((merge.slot, merge.action())));
        }
    }

    fn list_changed(&self, since: StateId, out: &mut Vec<(Slot, Action)>) -> bool {
        let follows = self.changes_since(since).is_some();
        if follows {
            out.extend(self.now.dynamics.changed().map(|merge| (merge.slot, merge.action())));
        }
        follows
    }

    fn list_vanished(&self, out: &mut Vec<Slot>) {
        out.extend(self.now.dynamics.vanished());
    }
}

impl Task for Rules {
    type Env = CorefEnv;
    type Score = Scores;

    const HIDES_REWARDS: bool = true;

    fn env(&self, instance: &Instance) -> Result<CorefEnv, Error> {
        Ok(CorefEnv::new(self.clone(), instance))
    }

    fn test_env(&self, instance: &Instance) -> Result<CorefEnv, Error> {
        self.env(&instance.without_gold())
    }

    fn score(&self, instance: &Instance, end: &EpisodeEnd) -> Result<Scores, Error> {
        instance.score(end, self.singletons)
    }

    fn check_training(&self, instances: &[Instance]) -> Result<(), Error> {
        Instance::check_training(instances)
    }
}

impl Instance {
    pub(crate) fn score(&self, end: &EpisodeEnd, singletons: Singletons) -> Result<Scores, Error> {
        let (gold, found) = self.gold().zip(end.clustering.as_ref()).ok_or(Error::NoGold)?;
        Ok(Contingency::between(gold, found).scores_with(singletons))
    }

    pub(crate) fn check_training(instances: &[Self]) -> Result<(), Error> {
        if instances.iter().any(|instance| instance.gold().is_none()) {
            Err(Error::NoGold)
        } else if instances.iter().all(|instance| instance.pair_count() == 0) {
            Err(Error::NothingToLearn)
        } else {
            Ok(())
        }
    }
}
