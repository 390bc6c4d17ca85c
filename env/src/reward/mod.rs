//! Rewards, and the similarities that most of them are made of.

mod alignment;
pub(crate) mod contingency;
mod transition;

use std::sync::Arc;

use corefgym_metrics::conll_mean;
use serde::{Deserialize, Serialize};

pub use self::transition::{NewPairs, Table, Transition};

/// What an action earns.
pub trait Reward: Send + Sync {
    /// The reward of one transition.
    fn reward(&self, transition: &Transition<'_>) -> f64;

    /// Whether every step is paid the score so far. An agent would then never choose `Stop`, so the
    /// environment refuses the two together.
    fn is_level(&self) -> bool {
        false
    }
}

/// How close a clustering is to the gold one.
pub trait Similarity: Send + Sync {
    /// The similarity that a contingency table shows.
    fn similarity(&self, table: &Table<'_>) -> f64;
}

/// The built-in similarities. Each is 1 at best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The share of pairs that are rightly linked or rightly apart.
    RandIndex,
    /// The Rand index corrected for chance.
    AdjustedRand,
    /// The share of linked pairs that are right.
    PairPrecision,
    /// The share of right pairs that are linked.
    PairRecall,
    /// The harmonic mean of those two.
    PairF1,
    /// MUC F1.
    Muc,
    /// B³ F1.
    B3,
    /// LEA F1.
    Lea,
    /// The mean F1 of MUC, B³ and CEAF-e.
    Conll,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 9] = [
        Self::RandIndex,
        Self::AdjustedRand,
        Self::PairPrecision,
        Self::PairRecall,
        Self::PairF1,
        Self::Muc,
        Self::B3,
        Self::Lea,
        Self::Conll,
    ];
}

impl Similarity for Metric {
    #[inline]
    fn similarity(&self, table: &Table<'_>) -> f64 {
        match self {
            Self::RandIndex => table.links().rand_index(),
            Self::AdjustedRand => table.links().adjusted_rand_index(),
            Self::PairPrecision => table.links().tally().precision.value(),
            Self::PairRecall => table.links().tally().recall.value(),
            Self::PairF1 => table.links().tally().f1(),
            Self::Muc => table.muc().f1(),
            Self::B3 => table.b3().f1(),
            Self::Lea => table.lea().f1(),
            Self::Conll => conll_mean(table.muc(), table.b3(), table.ceaf_e()),
        }
    }
}

/// The similarity after the action.
#[derive(Clone, Copy, Debug)]
pub struct Level<S>(pub S);

impl<S: Similarity> Reward for Level<S> {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        self.0.similarity(&transition.after())
    }

    fn is_level(&self) -> bool {
        true
    }
}

/// The change in similarity. An episode's rewards sum to its final minus its starting score.
#[derive(Clone, Copy, Debug)]
pub struct Difference<S>(pub S);

impl<S: Similarity> Reward for Difference<S> {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        self.0.similarity(&transition.after()) - self.0.similarity(&transition.before())
    }
}

/// The final similarity at termination, and 0 before.
#[derive(Clone, Copy, Debug)]
pub struct Terminal<S>(pub S);

impl<S: Similarity> Reward for Terminal<S> {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        if transition.terminates() { self.0.similarity(&transition.after()) } else { 0.0 }
    }
}

/// Potential-based shaping, γΦ′ − Φ. Φ′ is 0 at termination, so adding it to another reward leaves
/// the best policy as it was.
#[derive(Clone, Copy, Debug)]
pub struct Potential<S> {
    /// Φ.
    pub similarity: S,
    /// The agent's discount.
    pub gamma: f64,
}

impl<S: Similarity> Reward for Potential<S> {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        let next = if transition.terminates() {
            0.0
        } else {
            self.similarity.similarity(&transition.after())
        };
        self.gamma * next - self.similarity.similarity(&transition.before())
    }
}

/// The merge's share of right pairs minus its share of wrong ones, from −1 to 1. Other actions
/// earn 0.
#[derive(Clone, Copy, Debug)]
pub struct PairShare;

impl Reward for PairShare {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        let pairs = transition.new_pairs();
        (pairs.right as f64 - pairs.wrong as f64) / (pairs.right + pairs.wrong).max(1) as f64
    }
}

/// A weighted sum of rewards.
#[derive(Clone)]
pub struct WeightedSum(pub Vec<(f64, Arc<dyn Reward>)>);

impl std::fmt::Debug for WeightedSum {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let weights = Vec::from_iter(self.0.iter().map(|term| term.0));
        f.debug_struct("WeightedSum").field("weights", &weights).finish_non_exhaustive()
    }
}

impl Reward for WeightedSum {
    fn reward(&self, transition: &Transition<'_>) -> f64 {
        self.0.iter().map(|(weight, term)| weight * term.reward(transition)).sum()
    }

    fn is_level(&self) -> bool {
        self.0.iter().any(|(_, term)| term.is_level())
    }
}
