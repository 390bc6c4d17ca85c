//! The interface between any environment and any agent.

mod features;
mod slots;
mod task;
mod weights;

use std::fmt::Debug;

use rand::seq::IndexedRandom;

pub use self::features::FeatureSpace;
pub use self::slots::{ActionQueue, Slot, Slots, StateId};
pub use self::task::{EpisodeEnd, MeanReturn, Score, Task};
pub use self::weights::{LinearWeights, TopActions, Valued, dot};
use crate::{Error, Partition, Rng};

/// What an environment reports after an action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepResult {
    /// What the action earned.
    pub reward: f64,
    /// Whether the episode reached an end of its own, so that no reward follows.
    pub terminated: bool,
    /// Whether a time limit cut the episode short, with reward still to be had.
    pub truncated: bool,
}

/// An environment whose legal actions may differ from state to state, each with its own features.
///
/// Five methods make one, and every agent, the runner and the vector environment then work on it.
/// The other methods have defaults. A clone is an independent episode from the same state.
///
/// ```
/// use corefgym_env::{Env, Error, FeatureSpace, StepResult};
///
/// /// Walk left or right until you reach 0.
/// #[derive(Clone)]
/// struct Line(i32);
///
/// impl Env for Line {
///     type Instance = i32;
///     type Action = i32;
///
///     fn feature_space(&self) -> FeatureSpace {
///         FeatureSpace::new(1, 0)
///     }
///
///     fn reset(&mut self, start: &i32) -> Result<(), Error> {
///         Ok(self.0 = *start)
///     }
///
///     fn step(&mut self, direction: i32) -> Result<StepResult, Error> {
///         self.0 += direction;
///         Ok(StepResult { reward: -1.0, terminated: self.0 == 0, truncated: self.0.abs() > 9 })
///     }
///
///     fn legal_actions(&self) -> Vec<i32> {
///         if self.0 == 0 { vec![] } else { vec![-1, 1] }
///     }
///
///     fn action_features(&self, direction: i32, out: &mut [f32]) {
///         out[0] = (direction * self.0.signum()) as f32;
///     }
/// }
///
/// assert_eq!(Line(3).features_of(-1), [-1.0]);
/// ```
pub trait Env: Clone + Send + Sync {
    /// What an episode is played on, such as a document. It decides all that is random in the
    /// episode, so an environment with noise takes a seed here.
    type Instance: Clone + Send + Sync;

    /// An action.
    type Action: Copy + PartialEq + Debug + Send + Sync;

    /// The action that ends the episode at once, if there is one. Its features are all 0, and agents
    /// value it by the state's.
    const STOP: Option<Self::Action> = None;

    /// The numbers of features of an action and of a state.
    fn feature_space(&self) -> FeatureSpace;

    /// Starts an episode on `instance`.
    fn reset(&mut self, instance: &Self::Instance) -> Result<(), Error>;

    /// Takes an action. An illegal one is an error, and changes nothing.
    fn step(&mut self, action: Self::Action) -> Result<StepResult, Error>;

    /// The legal actions, of which the earlier wins a tie. There are none after termination. After
    /// truncation they remain, so that an agent can bootstrap from them.
    fn legal_actions(&self) -> Vec<Self::Action>;

    /// Overwrites every entry of `out` with the features of a legal action.
    fn action_features(&self, action: Self::Action, out: &mut [f32]);

    /// Overwrites every entry of `out` with the features of the state. By default it has none.
    fn state_features(&self, _out: &mut [f32]) {}

    /// The [features of an action](Self::action_features), in a new vector.
    fn features_of(&self, action: Self::Action) -> Vec<f32> {
        let mut features = vec![0.0; self.feature_space().action_width()];
        self.action_features(action, &mut features);
        features
    }

    /// Whether [`STOP`](Self::STOP) is legal in this environment's episodes.
    fn can_stop(&self) -> bool {
        Self::STOP.is_some()
    }

    /// The current clusters, if the environment clusters items.
    fn partition(&self) -> Option<&Partition> {
        None
    }

    /// How many more steps a perfect episode would take, if that is known. Fitted-Q ends its first
    /// episodes by it, while it has no values to stop by.
    fn oracle_steps_left(&self) -> Option<usize> {
        None
    }

    // The rest follow from the methods above. Override one only to do the same faster.

    /// Whether the episode has reached an end of its own.
    fn is_terminated(&self) -> bool {
        self.legal_actions().is_empty()
    }

    /// The legal actions other than [`STOP`](Self::STOP).
    fn actions_except_stop(&self) -> Vec<Self::Action> {
        let mut actions = self.legal_actions();
        actions.retain(|&action| Some(action) != Self::STOP);
        actions
    }

    /// One of the [actions other than `STOP`](Self::actions_except_stop), drawn uniformly.
    fn random_action(&self, rng: &mut Rng) -> Option<Self::Action> {
        self.actions_except_stop().choose(rng).copied()
    }

    /// Replaces `out` with the `k` actions, other than `STOP`, whose features have the greatest dot
    /// products with `weights`. The best comes first.
    fn best_actions(
        &self,
        weights: &mut LinearWeights,
        k: usize,
        out: &mut Vec<Valued<Self::Action>>,
    ) -> Result<(), Error> {
        weights.scan(self, k, out)
    }

    /// Overwrites `out` with an action's features in the 16-bit form that trees read: see
    /// [`FeatureSpace::field_arities`].
    fn action_fields(&self, action: Self::Action, out: &mut [u16]) {
        self.feature_space().quantize(&self.features_of(action), out);
    }

    /// What a legal action would give, without taking it. `next_state` is overwritten with the
    /// features of the state that would follow.
    fn preview(&self, action: Self::Action, next_state: &mut [f32]) -> Result<StepResult, Error> {
        preview_by_cloning(self, action, next_state)
    }

    /// Tells which actions each step changes, so that agents need not value the others again.
    fn slots(&self) -> Option<&dyn Slots<Self::Action>> {
        None
    }
}

pub(crate) fn preview_by_cloning<E: Env>(
    env: &E,
    action: E::Action,
    next_state: &mut [f32],
) -> Result<StepResult, Error> {
    let mut next = env.clone();
    let result = next.step(action)?;
    next.state_features(next_state);
    Ok(result)
}
