//! Everything that decides a training run, apart from its documents.

use corefgym_agents::{
    AgentConfig, AgentKind, FittedParams, Overrides, PerceptronParams, PolicyGradientParams,
    SearchParams, StopKind, StopRule, Stopping, TdParams,
};
use corefgym_env::{BadParameter, EnvConfig, Metric, RewardSpec, Rules, Singletons};
use corefgym_features::{CandidateRule, FeatureConfig, SparseRule};
use corefgym_neural::BEST_LINK_FIELD;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::{DetectorParams, EncoderConfig, Error, NetworkParams};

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

/// The settings of a training run: an [`AgentConfig`], and how documents become its instances. A model
/// keeps them.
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
    /// When the trained policy stops. A rule is tuned on the dev documents or, without any, on every
    /// tenth training document, which is then not trained on.
    pub stop: Stopping,
    /// The mentions to train on. Only a model trained on predicted ones can find its own.
    pub mentions: MentionSource,
    /// Whether networks turn the features, and sparse ones of their own, into scores for the agent. If
    /// not, the agent reads the features themselves.
    pub learned_inputs: bool,
    /// The parts into which the training documents are split, so that each one's mentions and
    /// scores come from networks that have not seen it.
    pub folds: usize,
    /// Whether `env.cluster_fraction` and `env.step_limit` ended the training episodes only. That is
    /// so of models that were stored in format version 1.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub limited_in_training_only: bool,
    /// The features and the candidate pairs.
    pub features: FeatureConfig,
    /// The reward, and how episodes end.
    pub env: EnvConfig,
    /// The parameters of `sarsa` and `q-lambda`.
    pub linear: TdParams,
    /// The parameters of `fitted-q`.
    pub fitted: FittedParams,
    /// The parameters of `perceptron` and `pairwise`.
    pub perceptron: PerceptronParams,
    /// The parameters of `policy-gradient`, if that is the agent.
    pub policy_gradient: Option<PolicyGradientParams>,
    /// The parameters of `search`, if that is the agent.
    pub search: Option<SearchParams>,
    /// The parameters of the learned inputs.
    pub networks: NetworkParams,
    /// The parameters of mention detection.
    pub detector: DetectorParams,
    /// A pretrained encoder, whose vectors the detector and the learned inputs then read.
    pub encoder: Option<EncoderConfig>,
}

impl Default for Config {
    fn default() -> Self {
        Self::new(AgentKind::default())
    }
}

impl Config {
    /// The best settings known for an agent.
    pub fn new(agent: AgentKind) -> Self {
        let plain = Self::plain(AgentConfig::new(agent));
        if agent != AgentKind::FittedQ {
            return plain;
        }
        Self {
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
            ..plain
        }
    }

    /// The paper's settings for an agent, to the letter. The linear agents diverge under them.
    pub fn paper(agent: AgentKind) -> Self {
        Self::plain(AgentConfig::paper(agent))
    }

    /// An agent on the paper's features of all pairs of gold mentions.
    pub fn plain(config: AgentConfig) -> Self {
        let AgentConfig {
            version,
            agent,
            seed,
            epochs,
            stop,
            env,
            linear,
            fitted,
            perceptron,
            policy_gradient,
            search,
        } = config;
        Self {
            version,
            agent,
            seed,
            epochs,
            stop,
            env,
            linear,
            fitted,
            perceptron,
            policy_gradient,
            search,
            mentions: MentionSource::Gold,
            learned_inputs: false,
            folds: 5,
            limited_in_training_only: false,
            features: FeatureConfig::default(),
            networks: NetworkParams::default(),
            detector: DetectorParams::default(),
            encoder: None,
        }
    }

    /// The settings of its agent. With learned inputs, the link scores guide fitted-Q's first rollouts.
    pub fn agent_config(&self) -> AgentConfig {
        let Self {
            version,
            agent,
            seed,
            epochs,
            stop,
            env,
            linear,
            mut fitted,
            perceptron,
            policy_gradient,
            search,
            ..
        } = self.clone();
        fitted.guide = fitted.guide.or(self.learned_inputs.then(|| BEST_LINK_FIELD.into()));
        AgentConfig {
            version,
            agent,
            seed,
            epochs,
            stop,
            env,
            linear,
            fitted,
            perceptron,
            policy_gradient,
            search,
        }
    }

    /// The rules of its episodes, in training, tuning and prediction alike.
    pub fn rules(&self) -> Result<Rules, corefgym_env::Error> {
        let env = EnvConfig { reject_action: false, ..self.env.clone() };
        match self.limited_in_training_only {
            true => EnvConfig { cluster_fraction: 0.0, step_limit: None, ..env }.rules(),
            false => env.rules(),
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

    /// The same settings with a pretrained encoder, and the learned inputs that read it.
    #[must_use]
    pub fn with_encoder(mut self, encoder: EncoderConfig) -> Self {
        if self.features.candidates == CandidateRule::All {
            self.features.candidates = CandidateRule::Sparse(SparseRule::default());
        }
        Self { learned_inputs: true, encoder: Some(encoder), ..self }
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
        let (overrides, named) = Overrides::parse::<Self>(text)?;
        let agent = agent.unwrap_or(named.agent);
        let mut base = preset(agent);
        if let Some(mentions) = mentions.or(overrides.has("mentions").then_some(named.mentions)) {
            base = base.with_mentions(mentions);
        }
        if let Some(encoder) = named.encoder.clone() {
            base = base.with_encoder(encoder);
        }
        if overrides.has("learned_inputs") && !named.learned_inputs {
            base = base.without_learned_inputs();
        }
        let mut config = Self { agent, mentions: base.mentions, ..overrides.apply(&base)? };
        // The state vector tells too little of the links that are left for its value to stop by.
        let has_own_stop = config.stop == Stopping::Fixed(StopRule::Threshold(0.0));
        if has_own_stop && !overrides.has("stop") && config.agent_config().has_state_value() {
            config.stop = Stopping::Tune(StopKind::Threshold);
        }
        config.check()?;
        // A text for predicted mentions may keep its detector when they are overridden.
        let has_detector = [named.mentions, config.mentions].contains(&MentionSource::Predicted);
        overrides.refuse(&base, config.ignored(has_detector))?;
        Ok(config)
    }

    /// The settings that this run does not read, each with the runs that do.
    fn ignored(&self, has_detector: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
        let has_folds = self.learned_inputs || has_detector;
        let own = [
            ("networks", self.learned_inputs, "with learned_inputs = true"),
            ("detector", has_detector, "with predicted mentions"),
            ("folds", has_folds, "with learned inputs or predicted mentions"),
            ("limited_in_training_only", false, "from stored models"),
        ];
        let own = own
            .into_iter()
            .filter_map(|(setting, is_read, read)| (!is_read).then_some((setting, read)));
        self.agent_config().ignored().chain(own)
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
        self.agent_config().check()?;
        BadParameter::unless(
            (2..=100).contains(&self.folds),
            "folds",
            self.folds as f64,
            "from 2 to 100",
        )?;
        if self.encoder.is_some() && !self.learned_inputs {
            return Err(Error::Vectors {
                problem: "of an encoder are read only with learned_inputs = true".into(),
            });
        }
        self.networks.check()?;
        Ok(self.detector.check()?)
    }
}

corefgym_common::by_name!(MentionSource);
