//! The value of a state, by least-squares temporal differences: LSTD(λ) (Boyan, 2002).

use corefgym_env::FeatureSpace;
use corefgym_learn::linear::LinearSystem;
use serde::{Deserialize, Serialize};

/// The decay of traces. Near 1 the fit is close to one on returns, and relies little on itself.
const LAMBDA: f64 = 0.9;

/// Keeps the system solvable when a feature is constant, or repeats others.
const RIDGE: f64 = 1e-7;

/// `CorefEnv`'s state says little of the links that are left, so a closer fit would only add its
/// errors to every target.
const COREF_RIDGE: f64 = 0.03;

/// The equations whose solution is the weights of V, summed over some steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lstd {
    system: LinearSystem,
    #[serde(skip)]
    trace: Vec<f64>,
}

impl Lstd {
    /// Adds the next step of an episode. `next` is `None` if the policy's own episode ends there.
    pub fn add_step(&mut self, state: &[f32], reward: f64, next: Option<&[f32]>, gamma: f64) {
        self.trace.resize(state.len(), 0.0);
        self.trace.iter_mut().zip(state).for_each(|(trace, &feature)| *trace += f64::from(feature));
        let difference =
            |at: usize| f64::from(state[at]) - gamma * next.map_or(0.0, |it| it[at].into());
        self.system.add(&self.trace, &Vec::from_iter((0..state.len()).map(difference)), reward);
        let decay = if next.is_some() { gamma * LAMBDA } else { 0.0 };
        self.trace.iter_mut().for_each(|trace| *trace *= decay);
    }

    pub fn add(&mut self, other: &Self) {
        self.system.merge(&other.system);
    }

    pub fn decay(&mut self, factor: f64) {
        self.system.scale(factor);
    }

    /// The weights, if any step has been added.
    pub fn solve(&self, space: &FeatureSpace) -> Option<Vec<f32>> {
        let ridge = if space.schema().is_some() { COREF_RIDGE } else { RIDGE };
        Some(self.system.solve(ridge)).filter(|weights| !weights.is_empty())
    }
}
