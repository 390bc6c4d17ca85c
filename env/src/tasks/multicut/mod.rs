//! Multicut, or correlation clustering: group items so that the weight inside the groups is greatest.
//!
//! A merge earns the weight between its two clusters. The heaviest merge is often not the best,
//! because it cancels positive weights against negative ones, and so looking ahead pays.
//!
//! ```
//! use corefgym_env::tasks::multicut::{Multicut, MulticutInstance};
//! use corefgym_env::{Env, Task};
//!
//! let instance = MulticutInstance::generate(10, 0)?;
//! let (mut env, mut total) = (Multicut::default().env(&instance)?, 0.0);
//! while let Some(merge) = env.heaviest_merge().filter(|merge| merge.value > 0.0) {
//!     total += env.step(merge.action)?.reward;
//! }
//! assert!(0.0 < total && total <= instance.weight_inside(&instance.optimum()?));
//! # Ok::<(), corefgym_env::Error>(())
//! ```

mod instance;
mod matrices;
mod solvers;
mod view;

use corefgym_common::dispatch;
use corefgym_common::simd::{InstructionSet, instruction_set};
use rand::RngExt;

pub use self::instance::{MAX_ITEMS, MulticutInstance};
use self::matrices::{Matrices, UNIT};
pub use self::solvers::MAX_EXACT_ITEMS;
pub use self::view::MulticutView;
use crate::coref::action::with_reject_and_stop;
use crate::coref::dynamics::CannotLink;
use crate::env::TopActions;
use crate::{
    Action, Env, EpisodeEnd, Error, FeatureSpace, Illegal, LinearWeights, MeanReturn, MergingEnv,
    Pair, Partition, Restore, Rng, State, StepResult, Task, Valued, dot,
};

/// The features of a merge.
///
/// `weight` is its reward. `positive_change` is its effect on the sum of the positive weights
/// between clusters. Both are divided by 2√n, which keeps them near 1 at any size. The others are
/// the state's.
pub const ACTION_NAMES: [&str; 6] =
    ["weight", "positive_change", "positive_change*clusters", "bias", "clusters", "positive_sum"];

/// The features of a state: the sum of the positive weights between clusters, over the number of
/// pairs of items, and the number of clusters as a share of the items.
pub const STATE_NAMES: [&str; 4] =
    ["positive_sum", "positive_sum*clusters", "clusters", "clusters^2"];

/// Features lie within this in all but hopeless merges of large clusters.
const FEATURE_BOUND: f32 = 32.0;

/// The multicut task. Its score is the weight inside the clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Multicut {
    /// Whether `Reject` is legal.
    pub reject_action: bool,
}

impl Task for Multicut {
    type Env = MulticutEnv;
    type Score = MeanReturn;

    fn env(&self, instance: &MulticutInstance) -> Result<MulticutEnv, Error> {
        let mut env = MulticutEnv {
            rules: *self,
            instance: instance.clone(),
            matrices: Matrices::default(),
            partition: Partition::default(),
            cannot_link: CannotLink::default(),
            isa: instruction_set(),
            scale: 0.0,
            steps: 0,
            stopped: false,
        };
        env.reset(instance).map(|()| env)
    }

    fn score(&self, instance: &MulticutInstance, end: &EpisodeEnd) -> Result<MeanReturn, Error> {
        let inside = end.clustering.as_ref().map(|clusters| instance.weight_inside(clusters));
        Ok(MeanReturn::of(inside.unwrap_or(end.total_reward)))
    }
}

/// An episode of [`Multicut`]. A merge costs O(n²), since it changes the features of all the others.
///
/// With `Reject` on there are twice as many features: a merge has its own in the first half, and its
/// rejection has them in the second.
#[derive(Clone, Debug)]
pub struct MulticutEnv {
    rules: Multicut,
    instance: MulticutInstance,
    matrices: Matrices,
    partition: Partition,
    cannot_link: CannotLink,
    isa: InstructionSet,
    /// Turns a fixed-point weight into a feature.
    scale: f32,
    steps: u32,
    stopped: bool,
}

impl MulticutEnv {
    /// The current instance.
    pub fn instance(&self) -> &MulticutInstance {
        &self.instance
    }

    /// The first legal merge of greatest weight, with that weight. It is the greedy baseline's choice.
    pub fn heaviest_merge(&self) -> Option<Valued<Action>> {
        let mut best = Vec::new();
        self.heaviest_merges(1, &mut best);
        best.pop()
    }

    fn heaviest_merges(&self, k: usize, out: &mut Vec<Valued<Action>>) {
        self.best_merges([UNIT, 0.0, 0.0], k, out);
    }

    /// The `k` best merges under a `slope` for the weight, one for the change in the positive
    /// weights, and a constant.
    fn best_merges(&self, slopes: [f32; 3], k: usize, out: &mut Vec<Valued<Action>>) {
        let mut top = TopActions::new(k, out);
        if !self.stopped {
            dispatch!(self.isa, simd => self.matrices.offer(simd, slopes, &self.cannot_link, &mut top));
        }
    }

    #[inline]
    fn check(&self, action: Action) -> Result<(), Error> {
        let verdict = match action {
            _ if self.is_terminated() => Err(Illegal::EpisodeOver),
            Action::Stop => Ok(()),
            Action::Reject(..) if !self.rules.reject_action => Err(Illegal::RejectDisabled),
            Action::Merge(a, b) | Action::Reject(a, b) if self.cannot_link.contains(a, b) => {
                Err(Illegal::CannotLink)
            }
            Action::Merge(a, b) | Action::Reject(a, b) => self.partition.check_ids(a, b),
        };
        verdict.map_err(|reason| Error::IllegalAction { action, reason })
    }

    #[inline]
    fn merge(&mut self, ids: Pair) {
        dispatch!(self.isa, simd => self.matrices.merge(simd, ids));
        self.partition.merge(self.partition.roots(ids.first, ids.second));
        self.cannot_link.merge(ids);
    }

    /// The clusters as a share of the items, and a fixed-point sum of weights as a feature.
    #[inline]
    fn shares(&self, clusters: u32, positive_sum: i64) -> [f32; 2] {
        let items = self.partition.items().max(1) as f32;
        [clusters as f32 / items, positive_sum as f32 * UNIT * 2.0 / (items * items)]
    }

    #[inline]
    fn summarize(&self, clusters: u32, positive_sum: i64) -> [f32; STATE_NAMES.len()] {
        let [clusters, positive] = self.shares(clusters, positive_sum);
        [positive, positive * clusters, clusters, clusters * clusters]
    }

    #[inline]
    fn features(&self, [weight, change]: [f32; 2]) -> [f32; ACTION_NAMES.len()] {
        let [clusters, positive] =
            self.shares(self.partition.cluster_count(), self.matrices.positive_sum());
        [weight, change, change * clusters, 1.0, clusters, positive]
    }

    #[inline]
    fn merge_features(&self, [a, b]: [u32; 2]) -> [f32; ACTION_NAMES.len()] {
        let (weight, change) = (self.matrices.weight(a, b), self.matrices.positive_change(a, b));
        self.features([weight, change].map(|fixed| fixed as f32 * self.scale))
    }
}

impl Env for MulticutEnv {
    type Instance = MulticutInstance;
    type Action = Action;

    const STOP: Option<Action> = Some(Action::Stop);

    fn feature_space(&self) -> FeatureSpace {
        let width = ACTION_NAMES.len() * (1 + usize::from(self.rules.reject_action));
        FeatureSpace::new(width, STATE_NAMES.len()).bounded(FEATURE_BOUND)
    }

    fn reset(&mut self, instance: &MulticutInstance) -> Result<(), Error> {
        self.instance = instance.clone();
        self.matrices.copy_from(instance.matrices());
        self.partition.reset(instance.len() as u32);
        self.cannot_link.clear();
        self.scale = UNIT / (2.0 * (instance.len().max(1) as f32).sqrt());
        (self.steps, self.stopped) = (0, false);
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: Action) -> Result<StepResult, Error> {
        self.check(action)?;
        let mut reward = 0.0;
        match action {
            Action::Merge(a, b) => {
                reward = f64::from(self.matrices.weight(a, b)) * f64::from(UNIT);
                self.merge(Pair::new(a, b));
            }
            Action::Reject(a, b) => self.cannot_link.insert(Pair::new(a, b)),
            Action::Stop => self.stopped = true,
        }
        self.steps = self.steps.saturating_add(1);
        Ok(StepResult { reward, terminated: self.is_terminated(), truncated: false })
    }

    fn legal_actions(&self) -> Vec<Action> {
        let ids = if self.stopped { &[] } else { self.matrices.ids() };
        let pairs = (1..).zip(ids).flat_map(|(next, &a)| ids[next..].iter().map(move |&b| (a, b)));
        let allowed = pairs.filter(|&(a, b)| !self.cannot_link.contains(a, b));
        let merges = allowed.map(|(a, b)| Action::Merge(a, b)).collect();
        with_reject_and_stop(merges, self.rules.reject_action, true)
    }

    #[inline]
    fn action_features(&self, action: Action, out: &mut [f32]) {
        out.fill(0.0);
        if let Some(ids) = action.clusters() {
            let start = if let Action::Reject(..) = action { ACTION_NAMES.len() } else { 0 };
            out[start..][..ACTION_NAMES.len()].copy_from_slice(&self.merge_features(ids));
        }
    }

    #[inline]
    fn state_features(&self, out: &mut [f32]) {
        let clusters = self.partition.cluster_count();
        out.copy_from_slice(&self.summarize(clusters, self.matrices.positive_sum()));
    }

    fn partition(&self) -> Option<&Partition> {
        Some(&self.partition)
    }

    /// It is known only once nothing is left to gain.
    fn oracle_steps_left(&self) -> Option<usize> {
        (self.matrices.positive_sum() == 0).then_some(0)
    }

    #[inline]
    fn is_terminated(&self) -> bool {
        let ids = self.matrices.ids();
        self.stopped || ids.iter().all(|&id| self.cannot_link.of(id).len() + 1 == ids.len())
    }

    #[inline]
    fn random_action(&self, rng: &mut Rng) -> Option<Action> {
        let ids = self.matrices.ids();
        while !self.is_terminated() {
            let [a, b] = [(); 2].map(|()| ids[rng.random_range(0..ids.len() as u32) as usize]);
            if a != b && !self.cannot_link.contains(a, b) {
                let merge = Action::Merge(a.min(b), a.max(b));
                return Some(merge.rejected_at_random(self.rules.reject_action, rng));
            }
        }
        None
    }

    fn best_actions(
        &self,
        weights: &mut LinearWeights,
        k: usize,
        out: &mut Vec<Valued<Action>>,
    ) -> Result<(), Error> {
        if self.rules.reject_action {
            return weights.scan(self, k, out);
        }
        let weights = weights.values();
        Error::require_length("weights", ACTION_NAMES.len(), weights.len())?;
        // Within a state, every feature is a linear function of the first two.
        let constant = self.features([0.0; 2]);
        let slope = |unit| {
            let features = self.features(unit);
            dot(weights, &std::array::from_fn::<_, 6, _>(|at| features[at] - constant[at]))
        };
        let [weight, change] = [[self.scale, 0.0], [0.0, self.scale]].map(slope);
        self.best_merges([weight, change, dot(weights, &constant)], k, out);
        Ok(())
    }

    fn preview(&self, action: Action, next_state: &mut [f32]) -> Result<StepResult, Error> {
        if !self.cannot_link.is_empty() || matches!(action, Action::Reject(..)) {
            return crate::env::preview_by_cloning(self, action, next_state);
        }
        self.check(action)?;
        let Action::Merge(a, b) = action else {
            self.state_features(next_state);
            return Ok(StepResult { terminated: true, ..StepResult::default() });
        };
        let clusters = self.partition.cluster_count() - 1;
        let positive_sum =
            self.matrices.positive_sum() + i64::from(self.matrices.positive_change(a, b));
        next_state.copy_from_slice(&self.summarize(clusters, positive_sum));
        let reward = f64::from(self.matrices.weight(a, b)) * f64::from(UNIT);
        Ok(StepResult { reward, terminated: clusters == 1, truncated: false })
    }
}

impl MergingEnv for MulticutEnv {
    fn item_shape(instance: &MulticutInstance) -> [usize; 2] {
        [instance.len(), 0]
    }

    fn item_features(&self, out: &mut Vec<f32>) {
        out.clear();
    }

    fn clusters(&self) -> &Partition {
        &self.partition
    }

    fn without_reject(self) -> Self {
        Self { rules: Multicut { reject_action: false }, ..self }
    }

    fn merge_items(&mut self, a: u32, b: u32) -> Result<StepResult, Error> {
        self.step(self.partition.merge_of(a, b))
    }
}

impl Restore for MulticutEnv {
    type State = State;

    fn state(&self) -> State {
        let (clustering, cannot_link) = (self.partition.clustering(), self.cannot_link.pairs());
        let Self { steps, stopped, .. } = *self;
        State { clustering, steps, stopped, cannot_link: cannot_link.collect() }
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        state.check(self.instance.len())?;
        self.reset(&self.instance.clone())?;
        state.merges().for_each(|ids| self.merge(ids));
        state.cannot_link.iter().for_each(|&ids| self.cannot_link.insert(ids));
        (self.steps, self.stopped) = (state.steps, state.stopped);
        Ok(())
    }
}
