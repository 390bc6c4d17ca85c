//! The little that an update rule knows of an environment.

use corefgym_env::Step;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::{Error, Rng};

/// What a step gives back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// What the action earned.
    pub reward: f64,
    /// Whether no future reward follows.
    pub terminated: bool,
    /// Whether the episode was cut short, with future reward still to be had.
    pub truncated: bool,
}

impl From<Step<'_>> for Outcome {
    #[inline]
    fn from(Step { reward, terminated, truncated, .. }: Step<'_>) -> Self {
        Self { reward, terminated, truncated }
    }
}

/// The size of a task's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowSize {
    /// The number of features.
    pub width: usize,
    /// The most of them that are not 0 at once.
    pub active: usize,
}

/// The chances of leaving the greedy action at one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Exploration {
    /// Of a uniformly random action, other than `Stop`.
    pub epsilon: f64,
    /// Of `Stop`, where there is one.
    pub stop_epsilon: f64,
    /// Of the best merge, when `Stop` is greedy.
    pub persistence: f64,
}

/// An episode under way, as legal actions with a row of features each.
///
/// `greedy` and `explore` follow from the other methods. A task overrides them only to do the same
/// faster, as [`Merging`](crate::Merging) does.
pub trait Task {
    /// An action.
    type Action: Copy + PartialEq;

    /// The actions, in the order that breaks ties: none after termination, while after truncation
    /// they are those to bootstrap from.
    fn legal_actions(&self) -> Vec<Self::Action>;

    /// Overwrites `row` with a legal action's features.
    fn write_row(&self, action: Self::Action, row: &mut [f32]);

    /// Takes a legal action.
    fn step(&mut self, action: Self::Action) -> Result<Outcome, Error>;

    /// The first legal action whose row has the greatest dot product with `weights`.
    fn greedy(&mut self, weights: &[f32]) -> Result<Option<Self::Action>, Error> {
        let mut row = vec![0.0; weights.len()];
        let valued = self.legal_actions().into_iter().map(|action| {
            self.write_row(action, &mut row);
            (action, dot(weights, &row))
        });
        Ok(valued.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0))
    }

    /// The action to take in place of `greedy`, which may be that one.
    fn explore(&self, greedy: Self::Action, chances: Exploration, rng: &mut Rng) -> Self::Action {
        let random =
            rng.random_bool(chances.epsilon).then(|| self.legal_actions().choose(rng).copied());
        random.flatten().unwrap_or(greedy)
    }
}

/// A dot product in one fixed order that vectorises.
#[inline]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    let quarter: [f32; 4] =
        std::array::from_fn(|at| (lanes[at] + lanes[at + 4]) + (lanes[at + 8] + lanes[at + 12]));
    quarter.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
