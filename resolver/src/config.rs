//! Everything that decides a training run, apart from its documents.

use corefgym_agents::{FittedParams, PerceptronParams, StopKind, StopRule, TdParams};
use corefgym_env::{EnvConfig, Metric, RewardSpec, Singletons};
use corefgym_features::{CandidateRule, FeatureConfig, SparseRule};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{DetectorParams, Error, NetworkParams};

const VERSION: u32 = 1;

/// A built-in agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentKind {
    /// Linear SARSA(λ).
    #[default]
    Sarsa,
    /// Linear Watkins Q(λ).
    QLambda,
    /// Fitted Q-iteration. By default it reads learned link scores.
    FittedQ,
    /// Stoyanov and Eisner's easy-first perceptron.
    Perceptron,
    /// Reconcile's pairwise perceptron, with single-link clustering.
    Pairwise,
}

/// Where the mentions to cluster come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MentionSource {
    /// The document's own.
    #[default]
    Gold,
    /// The model's detector.
    Predicted,
}

/// When the trained policy stops. In TOML: `{ tune = "threshold" }` or `{ fixed = { fraction = 0.8 } }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stopping {
    /// By the rule of this kind that scores best on the dev documents or, without any, on every
    /// tenth training document, which is then not trained on.
    Tune(StopKind),
    /// By this rule.
    Fixed(StopRule),
}

/// The settings of a training run. A model keeps them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this format.
    pub version: u32,
    /// The learner.
    pub agent: AgentKind,
    /// The source of all randomness.
    pub seed: u64,
    /// Passes over the training documents.
    pub epochs: u32,
    /// When the trained policy stops.
    pub stop: Stopping,
    /// The mentions to train on. Only a model trained on predicted ones can find its own.
    pub mentions: MentionSource,
    /// Whether networks turn the features, and sparse ones of their own, into scores for the agent. If
    /// not, the agent reads the features themselves.
    pub learned_inputs: bool,
    /// The parts into which the training documents are split, so that each one's mentions and
    /// scores come from networks that have not seen it.
    pub folds: usize,
    /// The features and the candidate pairs.
    pub features: FeatureConfig,
    /// The reward, and how training episodes end.
    pub env: EnvConfig,
    /// The parameters of `sarsa` and `q-lambda`.
    pub linear: TdParams,
    /// The parameters of `fitted-q`.
    pub fitted: FittedParams,
    /// The parameters of `perceptron` and `pairwise`.
    pub perceptron: PerceptronParams,
    /// The parameters of the learned inputs.
    pub networks: NetworkParams,
    /// The parameters of mention detection.
    pub detector: DetectorParams,
}

impl Default for Config {
    fn default() -> Self {
        Self::new(AgentKind::default())
    }
}

impl Config {
    /// The best settings known for an agent.
    pub fn new(agent: AgentKind) -> Self {
        let linear = Self {
            version: VERSION,
            agent,
            seed: 0,
            epochs: 20,
            stop: Stopping::Tune(StopKind::Threshold),
            mentions: MentionSource::Gold,
            learned_inputs: false,
            folds: 5,
            features: FeatureConfig::default(),
            env: EnvConfig::default(),
            linear: TdParams::default(),
            fitted: FittedParams::default(),
            perceptron: PerceptronParams::default(),
            networks: NetworkParams::default(),
            detector: DetectorParams::default(),
        };
        match agent {
            AgentKind::Sarsa | AgentKind::QLambda => linear,
            AgentKind::Perceptron | AgentKind::Pairwise => Self { epochs: 5, ..linear },
            AgentKind::FittedQ => Self {
                epochs: 2,
                env: EnvConfig {
                    reward: RewardSpec::Difference(Metric::Conll),
                    ..EnvConfig::default()
                },
                stop: Stopping::Fixed(StopRule::Threshold(0.0)),
                learned_inputs: true,
                features: FeatureConfig {
                    candidates: CandidateRule::Sparse(SparseRule::default()),
                    ..FeatureConfig::default()
                },
                ..linear
            },
        }
    }

    /// The paper's settings for an agent, to the letter. The linear agents diverge under them.
    pub fn paper(agent: AgentKind) -> Self {
        let fraction = 0.8;
        let reward = RewardSpec::Difference(Metric::RandIndex);
        Self {
            stop: Stopping::Fixed(StopRule::Fraction(fraction)),
            env: EnvConfig {
                reward,
                stop_action: false,
                cluster_fraction: fraction,
                ..EnvConfig::default()
            },
            learned_inputs: false,
            features: FeatureConfig::default(),
            linear: TdParams::paper(),
            fitted: FittedParams::paper(),
            perceptron: PerceptronParams::paper(),
            ..Self::new(agent)
        }
    }

    /// The same settings for another source of mentions. A predicted mention that is left alone is
    /// part of the answer, so there the reward counts singletons.
    #[must_use]
    pub fn with_mentions(mut self, mentions: MentionSource) -> Self {
        if mentions == MentionSource::Predicted {
            self.env.singletons = Singletons::Keep;
        } else if self.mentions == MentionSource::Predicted {
            self.env.singletons = Singletons::Drop;
        }
        Self { mentions, ..self }
    }

    /// The same settings for an agent that reads the features themselves. Those say nothing of the
    /// clusters' sizes, on which the CoNLL reward depends, so it is paid by pair share instead.
    #[must_use]
    pub fn without_learned_inputs(mut self) -> Self {
        if std::mem::take(&mut self.learned_inputs) {
            self.env.reward = RewardSpec::PairShare;
            (self.epochs, self.stop) = (3, Stopping::Tune(StopKind::Threshold));
        }
        self
    }

    /// Reads TOML. What it leaves out comes from the `preset`, such as [`Config::new`], of `agent`
    /// or else of the agent that it names. A setting that the run would ignore is an error.
    pub fn from_toml(
        text: &str,
        agent: Option<AgentKind>,
        preset: impl Fn(AgentKind) -> Self,
    ) -> Result<Self, Error> {
        Self::from_toml_with_mentions(text, agent, None, preset)
    }

    /// Like [`from_toml`](Self::from_toml), with any `mentions` in place of those that it names.
    pub fn from_toml_with_mentions(
        text: &str,
        agent: Option<AgentKind>,
        mentions: Option<MentionSource>,
        preset: impl Fn(AgentKind) -> Self,
    ) -> Result<Self, Error> {
        let given: Table = text.parse()?;
        // A later version may have keys that this one does not know, and that is the better message.
        if let Some(found) =
            given.get("version").and_then(Value::as_integer).and_then(|it| it.try_into().ok())
        {
            check_version(found)?;
        }
        // Read on its own, the text gives errors that point to their line.
        let named: Self = toml::from_str(text)?;
        let agent = agent.unwrap_or(named.agent);
        let mut base = preset(agent);
        if let Some(mentions) =
            mentions.or(given.contains_key("mentions").then_some(named.mentions))
        {
            base = base.with_mentions(mentions);
        }
        if given.contains_key("learned_inputs") && !named.learned_inputs {
            base = base.without_learned_inputs();
        }
        let mut merged: Table = base.to_toml().parse()?;
        // A model stores every setting, used or not, and that complete form is nobody's mistake.
        let is_complete = merged.keys().all(|key| given.contains_key(key));
        for (key, value) in given.clone() {
            match (merged.get_mut(&key), value) {
                (Some(Value::Table(section)), Value::Table(entries)) if key != "stop" => {
                    section.extend(entries)
                }
                (_, value) => drop(merged.insert(key, value)),
            }
        }
        let config = Self { agent, mentions: base.mentions, ..merged.try_into()? };
        config.check()?;
        if !is_complete {
            // A text for predicted mentions may keep its detector when they are overridden.
            let has_detector =
                [named.mentions, config.mentions].contains(&MentionSource::Predicted);
            let is_given = |(setting, _): &(&str, _)| match setting.split_once('.') {
                Some((section, key)) => given.get(section).is_some_and(|it| it.get(key).is_some()),
                None => given.contains_key(*setting),
            };
            if let Some((setting, read)) = config.ignored(has_detector).find(is_given) {
                return Err(Error::IgnoredSetting { setting, read });
            }
        }
        Ok(config)
    }

    /// The settings that this run does not read, each with the runs that do.
    fn ignored(&self, has_detector: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
        use AgentKind::{FittedQ, Pairwise, Perceptron, QLambda, Sarsa};
        let is_supervised = matches!(self.agent, Perceptron | Pairwise);
        let (plays, players) = (self.agent != Pairwise, "by agents other than pairwise");
        let has_folds = self.learned_inputs || has_detector;
        [
            ("linear", matches!(self.agent, Sarsa | QLambda), "by sarsa and q-lambda"),
            ("fitted", self.agent == FittedQ, "by fitted-q"),
            ("perceptron", is_supervised, "by perceptron and pairwise"),
            ("networks", self.learned_inputs, "with learned_inputs = true"),
            ("detector", has_detector, "with predicted mentions"),
            ("folds", has_folds, "with learned inputs or predicted mentions"),
            ("env.reward", !is_supervised, "by sarsa, q-lambda and fitted-q"),
            ("env.stop_action", plays, players),
            ("env.cluster_fraction", plays, players),
            ("env.step_limit", plays, players),
        ]
        .into_iter()
        .filter_map(|(setting, is_read, read)| (!is_read).then_some((setting, read)))
    }

    /// The settings that a run reads, as TOML for a person to see and edit.
    pub fn to_effective_toml(&self) -> String {
        // The seed is written apart, as a table's integers cannot hold every one.
        let unseeded = Self { seed: 0, ..self.clone() }.to_toml();
        let mut table: Table = unseeded.parse().expect("it was written as TOML");
        table.remove("seed");
        for (setting, _) in self.ignored(self.mentions == MentionSource::Predicted) {
            match setting.split_once('.') {
                Some((section, key)) => table[section].as_table_mut().and_then(|it| it.remove(key)),
                None => table.remove(setting),
            };
        }
        format!("seed = {}\n{table}", self.seed)
    }

    /// Every setting, as TOML.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("TOML can hold every setting")
    }

    /// Passes if every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        check_version(self.version)?;
        let require = corefgym_env::Error::require;
        require(
            (1..=100_000).contains(&self.epochs),
            "epochs",
            self.epochs.into(),
            "from 1 to 100,000",
        )?;
        require((2..=100).contains(&self.folds), "folds", self.folds as f64, "from 2 to 100")?;
        if let Stopping::Fixed(rule) = self.stop {
            rule.check()?;
        }
        self.env.rules()?;
        self.linear.check()?;
        self.fitted.check()?;
        self.perceptron.check()?;
        self.networks.check()?;
        Ok(self.detector.check()?)
    }
}

fn check_version(found: u32) -> Result<(), Error> {
    if (1..=VERSION).contains(&found) {
        Ok(())
    } else {
        Err(Error::ConfigVersion { found, supported: VERSION })
    }
}

/// Reads and shows an enum by the names that it has in TOML.
macro_rules! by_name {
    ($($name:ty),+) => {$(
        impl std::str::FromStr for $name {
            type Err = serde::de::value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                serde::Deserialize::deserialize(serde::de::IntoDeserializer::into_deserializer(name))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}
pub(crate) use by_name;

by_name!(AgentKind, MentionSource);
