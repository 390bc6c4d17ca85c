//! The parameters of fitted Q-iteration, and its built-in regressors.

use corefgym_env::BadParameter;
use corefgym_learn::linear::{LinearModel, RidgeParams};
use corefgym_learn::mlp::{Mlp, MlpParams};
use corefgym_learn::regressor::{Input, Predictor, Regressor, Samples};
use corefgym_learn::trees::{BoostParams, Forest, TreeParams};
use serde::{Deserialize, Serialize};

/// The parameters of fitted Q-iteration with the regressor `R`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(bound(deserialize = "R: Deserialize<'de> + Default"))]
pub struct FittedParams<R = Approximator> {
    /// The discount, γ. Above 0 and without a value of the state, every untaken sample costs a
    /// copy of the environment at each fit.
    pub gamma: f64,
    /// The probability of a random action, ε.
    pub epsilon: f64,
    /// The probability of going on with the best other action when `Stop` is greedy.
    pub persistence: f64,
    /// The instances rolled out between fits. Without it there is one fit in each epoch.
    pub batch: Option<u32>,
    /// What each fit multiplies the weights of the older samples by.
    pub decay: f64,
    /// The untaken actions sampled in an episode, for each of its items.
    pub alternatives: f64,
    /// The oldest episodes are forgotten once there are more samples than this.
    pub max_samples: u32,
    /// The field whose value orders the merges before the first fit. Without it they are random.
    pub guide: Option<String>,
    /// What is fitted.
    pub regressor: R,
    /// Whether a linear value of the state is learned, and the regressor fits the actions'
    /// advantages. If this is not set, it is when γ is above 0.5.
    pub state_value: Option<bool>,
}

impl<R: Default> Default for FittedParams<R> {
    fn default() -> Self {
        Self::with(R::default())
    }
}

impl FittedParams {
    /// The settings of the paper's Figure 3: one tree, fitted to the merges taken. The paper gives
    /// neither the batch nor a chosen decay, so these are values from its sweeps.
    pub fn paper() -> Self {
        let tree = Self::with(Approximator::Tree(TreeParams::default()));
        Self {
            gamma: 0.2,
            epsilon: 0.1,
            batch: Some(10),
            decay: 0.5,
            alternatives: 0.0,
            state_value: Some(false),
            ..tree
        }
    }
}

impl<R> FittedParams<R> {
    /// The default settings with any regressor.
    pub fn with(regressor: R) -> Self {
        Self {
            gamma: 0.0,
            epsilon: 0.0,
            persistence: 0.9,
            batch: None,
            decay: 0.7,
            alternatives: 4.0,
            max_samples: 700_000,
            guide: None,
            regressor,
            state_value: None,
        }
    }

    /// Whether a value of the state is learned.
    pub fn has_state_value(&self) -> bool {
        crate::values::uses_state_value(self.state_value, self.gamma)
    }
}

impl<R: Regressor> FittedParams<R> {
    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), BadParameter> {
        BadParameter::unless_fraction("gamma", self.gamma)?;
        BadParameter::unless_fraction("epsilon", self.epsilon)?;
        BadParameter::unless_fraction("persistence", self.persistence)?;
        BadParameter::unless_fraction("decay", self.decay)?;
        BadParameter::unless(self.batch != Some(0), "batch", 0.0, "at least 1")?;
        let is_modest = (0.0..=1000.0).contains(&self.alternatives);
        BadParameter::unless(is_modest, "alternatives", self.alternatives, "from 0 to 1,000")?;
        BadParameter::unless(self.max_samples > 0, "max_samples", 0.0, "at least 1")?;
        self.regressor.check()
    }
}

/// A built-in regressor. In TOML: `regressor.boosted = { trees = 200 }`, `regressor.tree = {}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approximator {
    /// One regression tree.
    Tree(TreeParams),
    /// Boosted trees.
    Boosted(BoostParams),
    /// A multilayer perceptron.
    Mlp(MlpParams),
    /// Linear least squares.
    Linear(RidgeParams),
}

impl Default for Approximator {
    fn default() -> Self {
        Self::Boosted(BoostParams::default())
    }
}

/// What an [`Approximator`] fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Approximation {
    /// One tree or many.
    Forest(Forest),
    /// A network.
    Mlp(Mlp),
    /// A linear function.
    Linear(LinearModel),
}

impl Regressor for Approximator {
    type Model = Approximation;

    fn check(&self) -> Result<(), BadParameter> {
        match self {
            Self::Tree(params) => params.check(),
            Self::Boosted(params) => params.check(),
            Self::Mlp(params) => params.check(),
            Self::Linear(params) => params.check(),
        }
    }

    fn fit(&self, samples: &Samples, previous: Option<&Approximation>, seed: u64) -> Approximation {
        match self {
            Self::Tree(params) => Approximation::Forest(params.fit(samples, None, seed)),
            Self::Boosted(params) => Approximation::Forest(params.fit(samples, None, seed)),
            Self::Linear(params) => Approximation::Linear(params.fit(samples, None, seed)),
            Self::Mlp(params) => {
                let previous = match previous {
                    Some(Approximation::Mlp(mlp)) => Some(mlp),
                    _ => None,
                };
                Approximation::Mlp(params.fit(samples, previous, seed))
            }
        }
    }
}

impl Predictor for Approximation {
    fn inputs(&self) -> &[Input] {
        match self {
            Self::Forest(forest) => forest.inputs(),
            Self::Mlp(mlp) => mlp.inputs(),
            Self::Linear(linear) => linear.inputs(),
        }
    }

    fn predict<R>(&self, rows: &[R], field: impl Fn(&R, usize) -> u16, values: &mut Vec<f32>) {
        match self {
            Self::Forest(forest) => forest.predict(rows, field, values),
            Self::Mlp(mlp) => mlp.predict(rows, field, values),
            Self::Linear(linear) => linear.predict(rows, field, values),
        }
    }
}
