//! The settings of a built-in agent.

use corefgym_env::{BadParameter, EnvConfig, Metric, RewardSpec};
use serde::{Deserialize, Serialize};

use super::overrides::VERSION;
use crate::{
    FittedParams, Overrides, PerceptronParams, PolicyGradientParams, SearchParams, StopKind,
    StopRule, TdParams, TrainingError,
};

/// A built-in agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentKind {
    /// Linear SARSA(λ).
    #[default]
    Sarsa,
    /// Linear Watkins Q(λ).
    QLambda,
    /// Fitted Q-iteration.
    FittedQ,
    /// Stoyanov and Eisner's easy-first perceptron.
    Perceptron,
    /// Reconcile's pairwise perceptron, with single-link clustering.
    Pairwise,
    /// REINFORCE, with the mean of several episodes as its baseline.
    PolicyGradient,
    /// SARSA(λ), with rollouts over its values at test time.
    Search,
}

corefgym_common::by_name!(AgentKind);

/// When the trained policy stops. In TOML: `{ tune = "threshold" }` or `{ fixed = { fraction = 0.8 } }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stopping {
    /// By the rule of this kind that scores best on the dev instances. It takes the place of any
    /// value that the agent has learned for `Stop`.
    Tune(StopKind),
    /// By this rule.
    Fixed(StopRule),
}

/// The settings of a built-in agent's training, whatever its instances are made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    /// The version of this format.
    pub version: u32,
    /// The learner.
    pub agent: AgentKind,
    /// The source of all randomness.
    pub seed: u64,
    /// Passes over the training instances.
    pub epochs: u32,
    /// When the trained policy stops.
    pub stop: Stopping,
    /// The reward of a [`CorefEnv`](corefgym_env::CorefEnv), and how its episodes end.
    pub env: EnvConfig,
    /// The parameters of `sarsa` and `q-lambda`, and of the values that `search` starts from.
    pub linear: TdParams,
    /// The parameters of `fitted-q`.
    pub fitted: FittedParams,
    /// The parameters of `perceptron` and `pairwise`.
    pub perceptron: PerceptronParams,
    /// The parameters of `policy-gradient`, if that is the agent.
    pub policy_gradient: Option<PolicyGradientParams>,
    /// The parameters of `search`, if that is the agent.
    pub search: Option<SearchParams>,
}

impl Default for AgentConfig {
    fn default() -> Self {
        Self::new(AgentKind::default())
    }
}

impl AgentConfig {
    /// The best settings known for an agent that merges mentions by the paper's features.
    pub fn new(agent: AgentKind) -> Self {
        let is_gradient = agent == AgentKind::PolicyGradient;
        let reward =
            if is_gradient { RewardSpec::Terminal(Metric::Conll) } else { RewardSpec::PairShare };
        Self {
            version: VERSION,
            agent,
            seed: 0,
            epochs: match agent {
                AgentKind::FittedQ => 3,
                AgentKind::Perceptron | AgentKind::Pairwise => 5,
                AgentKind::PolicyGradient => 8,
                _ => 20,
            },
            stop: Stopping::Tune(StopKind::Threshold),
            env: EnvConfig { reward, ..EnvConfig::default() },
            linear: TdParams::default(),
            fitted: FittedParams::default(),
            perceptron: PerceptronParams::default(),
            policy_gradient: is_gradient
                .then(|| PolicyGradientParams { stop_fraction: 0.5, ..Default::default() }),
            search: (agent == AgentKind::Search).then(SearchParams::default),
        }
    }

    /// The paper's settings for an agent, to the letter. The linear agents diverge under them.
    pub fn paper(agent: AgentKind) -> Self {
        let (cluster_fraction, reward) = (0.8, RewardSpec::Difference(Metric::RandIndex));
        let base = Self::new(agent);
        Self {
            epochs: if agent == AgentKind::FittedQ { 2 } else { base.epochs },
            stop: Stopping::Fixed(StopRule::Fraction(cluster_fraction)),
            env: EnvConfig { reward, stop_action: false, cluster_fraction, ..EnvConfig::default() },
            linear: TdParams::paper(),
            fitted: FittedParams::paper(),
            perceptron: PerceptronParams::paper(),
            ..base
        }
    }

    /// These settings, with those that some TOML names in their place. A setting that the run would
    /// ignore is an error.
    pub fn with_toml(&self, text: &str) -> Result<Self, TrainingError> {
        let (overrides, _) = Overrides::parse::<Self>(text)?;
        let config = Self { agent: self.agent, ..overrides.apply(self)? };
        config.check()?;
        overrides.refuse(self, config.ignored()).map(|()| config)
    }

    /// The agent's discount, unless it learns from gold clusters rather than rewards.
    pub fn gamma(&self) -> Option<f64> {
        self.clone().gamma_mut().copied()
    }

    /// The place of that discount, to change it.
    pub fn gamma_mut(&mut self) -> Option<&mut f64> {
        match self.agent {
            AgentKind::Sarsa | AgentKind::QLambda | AgentKind::Search => {
                Some(&mut self.linear.gamma)
            }
            AgentKind::FittedQ => Some(&mut self.fitted.gamma),
            AgentKind::PolicyGradient => {
                Some(&mut self.policy_gradient.get_or_insert_default().gamma)
            }
            AgentKind::Perceptron | AgentKind::Pairwise => None,
        }
    }

    /// Whether the agent learns a value of the state.
    pub fn has_state_value(&self) -> bool {
        match self.agent {
            AgentKind::Sarsa | AgentKind::QLambda | AgentKind::Search => {
                self.linear.has_state_value()
            }
            AgentKind::FittedQ => self.fitted.has_state_value(),
            _ => false,
        }
    }

    /// The settings that this run does not read, each with the runs that do.
    pub fn ignored(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        use AgentKind::{FittedQ, Pairwise, PolicyGradient, QLambda, Sarsa, Search};
        let is_supervised = self.gamma().is_none();
        let (plays, players) = (self.agent != Pairwise, "by agents other than pairwise");
        [
            (
                "linear",
                matches!(self.agent, Sarsa | QLambda | Search),
                "by sarsa, q-lambda and search",
            ),
            ("fitted", self.agent == FittedQ, "by fitted-q"),
            ("perceptron", is_supervised, "by perceptron and pairwise"),
            ("policy_gradient", self.agent == PolicyGradient, "by policy-gradient"),
            ("search", self.agent == Search, "by search"),
            ("env.reward", !is_supervised, "by agents that learn from rewards"),
            ("env.stop_action", plays, players),
            ("env.reject_action", false, "by agents of your own"),
        ]
        .into_iter()
        .filter_map(|(setting, is_read, read)| (!is_read).then_some((setting, read)))
    }

    /// Passes if every setting is in range.
    pub fn check(&self) -> Result<(), TrainingError> {
        Overrides::check_version(self.version)?;
        let is_modest = (1..=100_000).contains(&self.epochs);
        BadParameter::unless(is_modest, "epochs", self.epochs, "from 1 to 100,000")?;
        if let Stopping::Fixed(rule) = self.stop {
            rule.check()?;
        }
        self.env.rules()?;
        self.linear.check()?;
        self.fitted.check()?;
        self.perceptron.check()?;
        self.policy_gradient.iter().try_for_each(PolicyGradientParams::check)?;
        Ok(self.search.iter().try_for_each(SearchParams::check)?)
    }
}
