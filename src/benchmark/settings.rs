//! Each agent's settings on each task. They were chosen on GUM dev, and on multicut's test seed 1000.

use super::names::listed;
use super::tasks::multicut_training_instances;
use super::{AgentName, Error, TaskName};
use crate::agents::{AgentConfig, AgentKind, Overrides};

/// Changes to an agent's default settings on a task.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// An [`AgentConfig`] in TOML, which replaces only the settings that it names.
    pub toml: Option<&'a str>,
    /// The discount, in place of any other.
    pub gamma: Option<f64>,
}

impl TaskName {
    /// The settings that an agent is trained with on this task, or `None` if it learns nothing.
    pub fn config(
        self,
        agent: AgentName,
        changes: Settings<'_>,
    ) -> Result<Option<AgentConfig>, Error> {
        let wrong_agent = || Error::WrongAgent { task: self, agent, known: listed(self.agents()) };
        let kind = match agent {
            AgentName::Learner(kind) => kind,
            _ if !self.agents().any(|it| it == agent) => return Err(wrong_agent()),
            AgentName::Lru => Overrides::parse::<AgentConfig>(changes.toml.unwrap_or(""))?.1.agent,
            _ if changes.gamma.is_some() => {
                return Err(Error::NoSetting { agent, setting: "discount" });
            }
            _ if changes.toml.is_some() => {
                return Err(Error::NoSetting { agent, setting: "configuration" });
            }
            _ => return Ok(None),
        };
        if AgentConfig::new(kind).gamma().is_none() && self != Self::Coref {
            return Err(wrong_agent());
        }

        let mut config = AgentConfig::new(kind).with_toml(&self.defaults(kind))?;
        if let Some(text) = changes.toml {
            let (overrides, _) = Overrides::parse::<AgentConfig>(text)?;
            if let Some(&setting) = self.fixed_settings().iter().find(|it| overrides.has(it)) {
                return Err(Error::FixedSetting { task: self, setting });
            }
            config = config.with_toml(text)?;
        }
        if let Some(gamma) = changes.gamma {
            *config.gamma_mut().ok_or(Error::NoSetting { agent, setting: "discount" })? = gamma;
        }
        config.check()?;
        if let Self::Coref | Self::CorefTerminal = self {
            config.check_reward()?;
        }
        Ok(Some(config))
    }

    /// The settings that would make it another task.
    fn fixed_settings(self) -> &'static [&'static str] {
        match self {
            Self::Coref => &["env.singletons"],
            Self::CorefTerminal => &["env.singletons", "env.reward"],
            Self::CorefStream | Self::Multicut(_) => &["env"],
        }
    }

    /// Where the settings differ from those of [`AgentConfig::new`], in TOML.
    fn defaults(self, agent: AgentKind) -> String {
        use AgentKind::{FittedQ, PolicyGradient, QLambda, Sarsa, Search};
        match (self, agent) {
            (Self::Coref, PolicyGradient) => "env.reward = 'pair-share'".into(),
            (Self::Coref, _) => String::new(),
            (Self::CorefTerminal, _) => "env.reward.terminal = 'conll'".into(),
            (Self::CorefStream, Sarsa | QLambda | Search) => [OWN_STOP, STREAM_TD].concat(),
            (Self::CorefStream, FittedQ) => [OWN_STOP, STREAM_FITTED].concat(),
            (Self::Multicut(_), Sarsa | QLambda) => [OWN_STOP, MULTICUT_TD].concat(),
            (Self::Multicut(items), FittedQ) => {
                let batch = multicut_training_instances(items).div_ceil(5);
                format!("{OWN_STOP}{MULTICUT_FITTED}\nbatch = {batch}")
            }
            (Self::Multicut(items), Search) => {
                // A rollout's cost grows with the cube of the items.
                let width = if items <= 100 { 16 } else { 2 };
                format!(
                    "{OWN_STOP}{MULTICUT_TD}\nsearch = {{ width = {width}, depth = 2000, gamma = 1.0 }}"
                )
            }
            (_, PolicyGradient) => format!("{OWN_STOP}\npolicy_gradient.stop_fraction = 0.0"),
            _ => OWN_STOP.into(),
        }
    }
}

/// The agent stops by its own value of `Stop`, and no threshold is tuned.
const OWN_STOP: &str = "stop.fixed.threshold = 0.0";

/// A first link earns nothing unless an entity was remembered, so these agents must explore.
const STREAM_TD: &str = "
epochs = 40
linear.alpha = { from = 0.3, to = 0.01, decay = 'exponential' }
linear.epsilon = { from = 0.5, to = 0.02, decay = 'exponential' }
linear.gamma = 0.85
linear.lambda = 0.0";

const STREAM_FITTED: &str = "
epochs = 4
fitted = { gamma = 0.95, epsilon = 0.05 }";

const MULTICUT_TD: &str = "
epochs = 60
linear.alpha = { from = 0.5, to = 0.01, decay = 'exponential' }
linear.epsilon = 0.05
linear.gamma = 1.0";

/// Ten small fits that remember the earlier policies. A few large ones swing from each to the next.
/// Going on past `Stop` shows that the last states are worth nothing.
const MULTICUT_FITTED: &str = "
epochs = 2
[fitted]
gamma = 1.0
persistence = 0.5
alternatives = 1.0
decay = 0.97
regressor.linear = {}";
