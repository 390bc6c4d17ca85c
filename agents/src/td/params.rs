//! The parameters of SARSA(λ) and Q(λ).

use corefgym_env::BadParameter;
use serde::{Deserialize, Serialize};

use crate::Schedule;
use crate::values::uses_state_value;

/// Which value a step bootstraps from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// That of the action taken next.
    Sarsa,
    /// That of the best action, with the traces cut after exploring.
    QLambda,
}

/// How a feature's trace grows when the feature recurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Traces {
    /// By the feature's value.
    Accumulating,
    /// Up to the feature's value.
    Replacing,
}

/// The parameters of SARSA(λ) and Q(λ). All the numbers are from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TdParams {
    /// The step size, α.
    pub alpha: Schedule,
    /// Whether α is divided by the squared length of an action's features, which with a schema is
    /// its number of fields. The weights diverge unless α is below about 2 over that.
    pub normalize_alpha: bool,
    /// The discount, γ.
    pub gamma: f64,
    /// The decay of traces, λ.
    pub lambda: f64,
    /// The kind of traces.
    pub traces: Traces,
    /// The probability of a random action other than `Stop`, ε.
    pub epsilon: Schedule,
    /// The probability of `Stop` at any step. Rewards under which `Stop` earns 0 need none.
    pub stop_epsilon: Schedule,
    /// The probability of going on with the best other action when `Stop` is greedy. Without it, an agent whose
    /// first merges are bad stops at once for ever after.
    pub persistence: Schedule,
    /// Whether a value of the state is learned beside the actions' advantages. If this is not set,
    /// it is when γ is above 0.5.
    pub state_value: Option<bool>,
}

impl Default for TdParams {
    fn default() -> Self {
        Self {
            alpha: Schedule::Moving { from: 0.1, to: 0.002, decay: crate::Decay::Exponential },
            normalize_alpha: true,
            gamma: 0.1,
            lambda: 0.5,
            traces: Traces::Accumulating,
            epsilon: Schedule::Constant(0.01),
            stop_epsilon: Schedule::Constant(0.0),
            persistence: Schedule::Constant(1.0),
            state_value: None,
        }
    }
}

impl TdParams {
    /// The settings of the paper's Table 1, to the letter. They diverge on one-hot features.
    pub fn paper() -> Self {
        Self {
            alpha: Schedule::Constant(0.1),
            normalize_alpha: false,
            gamma: 0.2,
            lambda: 1.0,
            epsilon: Schedule::Constant(0.1),
            state_value: Some(false),
            ..Self::default()
        }
    }

    /// Whether a value of the state is learned.
    pub fn has_state_value(&self) -> bool {
        uses_state_value(self.state_value, self.gamma)
    }

    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), BadParameter> {
        self.alpha.check("alpha")?;
        BadParameter::unless(self.alpha.at(0.0) > 0.0, "alpha", 0.0, "above 0 at the start")?;
        BadParameter::unless_fraction("gamma", self.gamma)?;
        BadParameter::unless_fraction("lambda", self.lambda)?;
        self.epsilon.check("epsilon")?;
        self.stop_epsilon.check("stop_epsilon")?;
        self.persistence.check("persistence")
    }
}
