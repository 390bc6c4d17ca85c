//! The rules of an episode: as written in a file, and as checked.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use corefgym_common::BadParameter;

use crate::reward::{Difference, Level, PairShare, Potential, Terminal, WeightedSum};
use crate::{Error, Metric, Reward, Singletons};

/// A built-in reward by name. In TOML: `"pair-share"`, `{ difference = "b3" }` and so on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum RewardSpec {
    /// See [`Level`].
    Level(Metric),
    /// See [`Difference`].
    Difference(Metric),
    /// See [`Terminal`].
    Terminal(Metric),
    /// See [`Potential`].
    Potential {
        /// Φ.
        metric: Metric,
        /// The agent's discount.
        gamma: f64,
    },
    /// See [`PairShare`].
    PairShare,
    /// See [`WeightedSum`].
    Sum(Vec<(f64, RewardSpec)>),
}

impl RewardSpec {
    /// The reward that this names.
    pub fn build(&self) -> Result<Arc<dyn Reward>, Error> {
        Ok(match *self {
            Self::Level(metric) => Arc::new(Level(metric)),
            Self::Difference(metric) => Arc::new(Difference(metric)),
            Self::Terminal(metric) => Arc::new(Terminal(metric)),
            Self::Potential { metric, gamma } => {
                BadParameter::unless_fraction("the potential's gamma", gamma)?;
                Arc::new(Potential { similarity: metric, gamma })
            }
            Self::PairShare => Arc::new(PairShare),
            Self::Sum(ref terms) => {
                let build = |(weight, term): &(f64, Self)| {
                    BadParameter::unless(
                        weight.is_finite(),
                        "a reward's weight",
                        *weight,
                        "finite",
                    )?;
                    Ok((*weight, term.build()?))
                };
                Arc::new(WeightedSum(terms.iter().map(build).collect::<Result<_, Error>>()?))
            }
        })
    }
}

/// The settings of an environment. An episode always terminates when no merge is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EnvConfig {
    /// What an action earns. By default, [`PairShare`].
    pub reward: RewardSpec,
    /// The convention of the rewards' metrics.
    pub singletons: Singletons,
    /// Whether `Stop` is legal. By default it is.
    pub stop_action: bool,
    /// Whether `Reject` is legal. By default it is not.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reject_action: bool,
    /// Terminates once the clusters number this share of the items, rounded up. 0, the default,
    /// never does.
    pub cluster_fraction: f64,
    /// Truncates after this many steps.
    pub step_limit: Option<u32>,
}

impl Default for EnvConfig {
    fn default() -> Self {
        Self {
            reward: RewardSpec::PairShare,
            singletons: Singletons::Drop,
            stop_action: true,
            reject_action: false,
            cluster_fraction: 0.0,
            step_limit: None,
        }
    }
}

impl EnvConfig {
    /// Checks the settings.
    pub fn rules(&self) -> Result<Rules, Error> {
        self.rules_with(self.reward.build()?)
    }

    /// Checks the settings, with a reward of your own in place of [`Self::reward`].
    pub fn rules_with(&self, reward: Arc<dyn Reward>) -> Result<Rules, Error> {
        let Self { singletons, stop_action, reject_action, cluster_fraction, step_limit, .. } =
            *self;
        BadParameter::unless_fraction("cluster_fraction", cluster_fraction)?;
        BadParameter::unless(step_limit != Some(0), "step_limit", 0.0, "at least 1")?;
        if stop_action && reward.is_level() {
            return Err(Error::LevelRewardWithStop);
        }
        Ok(Rules { reward, singletons, stop_action, reject_action, cluster_fraction, step_limit })
    }
}

/// Checked settings, from [`EnvConfig::rules`]. Clones are cheap.
#[derive(Clone)]
pub struct Rules {
    pub(crate) reward: Arc<dyn Reward>,
    pub(crate) singletons: Singletons,
    pub(crate) stop_action: bool,
    pub(crate) reject_action: bool,
    pub(crate) cluster_fraction: f64,
    pub(crate) step_limit: Option<u32>,
}

impl Rules {
    /// Whether `Stop` is legal.
    pub fn allows_stop(&self) -> bool {
        self.stop_action
    }

    /// Whether `Reject` is legal.
    pub fn allows_reject(&self) -> bool {
        self.reject_action
    }

    /// The convention of the rewards' metrics.
    pub fn singletons(&self) -> Singletons {
        self.singletons
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rules")
            .field("singletons", &self.singletons)
            .field("stop_action", &self.stop_action)
            .field("reject_action", &self.reject_action)
            .field("cluster_fraction", &self.cluster_fraction)
            .field("step_limit", &self.step_limit)
            .finish_non_exhaustive()
    }
}

impl Default for Rules {
    fn default() -> Self {
        EnvConfig::default().rules().expect("the default settings are valid")
    }
}

/// The number of clusters at which `fraction` of `items` is reached.
pub fn clusters_at_fraction(items: usize, fraction: f64) -> usize {
    // Without the slack, 0.55 × 100 would round up to 56.
    (fraction * items as f64 - 1e-9).ceil() as usize
}
