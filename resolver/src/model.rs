//! A trained model, and its file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use corefgym_agents::{AgentKind, Greedy, LearnedValues, StopRule, TrainedPolicy, ValueFunction};
use corefgym_common::{Frame, Header};
use corefgym_env::{Rules, Schema};
use corefgym_neural::{Calibrator, Detector, Networks};
use serde::{Deserialize, Serialize};

use crate::inputs::Inputs;
use crate::{Config, Error, Extensions};

const FILE: Frame =
    Frame { kind: "model", magic: b"corefgym model\0\0", version: 2, header: Header::WithLength };

/// A policy, with all that makes its inputs and the settings that made it.
#[derive(Clone)]
pub struct Model {
    pub(crate) config: Config,
    pub(crate) detector: Option<Detector>,
    pub(crate) inputs: Inputs,
    pub(crate) policy: TrainedPolicy,
    pub(crate) calibrator: Option<Calibrator>,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    /// As TOML, so that later releases can add settings.
    config: String,
    schema: Arc<Schema>,
    detector: Cow<'a, Option<Detector>>,
    networks: Cow<'a, Option<Networks>>,
    values: Cow<'a, LearnedValues>,
    stop: StopRule,
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, Extensions::default())
    }

    /// Reads a model file, given any inputs of your own that it was trained with.
    pub fn load_with(path: impl AsRef<Path>, extensions: Extensions) -> Result<Self, Error> {
        let path = path.as_ref();
        match FILE
            .read(path)
            .map_err(Error::from)
            .and_then(|bytes| Self::from_bytes(&bytes, extensions))
        {
            Err(Error::Bytes(problem)) => Err(Error::File { path: path.into(), problem }),
            outcome => outcome,
        }
    }

    /// Reads the bytes of a model file, given any inputs of your own that it was trained with.
    pub fn from_bytes(bytes: &[u8], extensions: Extensions) -> Result<Self, Error> {
        let (version, body) = FILE.open(bytes)?;
        // Version 1 ends before the calibrator.
        let (stored, calibrator): (Stored, Option<Calibrator>) =
            if version == 1 { (FILE.decode(body)?, None) } else { FILE.decode(body)? };
        let Stored { config, schema, detector, networks, values, stop } = stored;
        let mut config: Config =
            toml::from_str(&config).map_err(|cause| FILE.damaged(cause.message()))?;
        config.limited_in_training_only |=
            version == 1 && (config.env.cluster_fraction > 0.0 || config.env.step_limit.is_some());
        let inputs = extensions.inputs(&config, networks.into_owned())?;
        if *inputs.schema() != schema {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        let search = (config.agent == AgentKind::Search).then(|| config.search.unwrap_or_default());
        let policy =
            TrainedPolicy { space: schema.into(), values: values.into_owned(), stop, search };
        config.rules().and(policy.policy::<Rules>()).map_err(|cause| FILE.damaged(cause))?;
        if !detector.iter().all(Detector::is_consistent)
            || !inputs.networks.iter().all(Networks::is_consistent)
            || !calibrator.iter().all(Calibrator::is_consistent)
        {
            return Err(FILE.damaged("a network does not fit its inputs").into());
        }
        Ok(Self { config, detector: detector.into_owned(), inputs, policy, calibrator })
    }

    /// Writes its file, replacing any old one whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FILE.write(path.as_ref(), &(self.stored(), &self.calibrator))
            .map_err(|problem| Error::File { path: path.as_ref().into(), problem })
    }

    /// The bytes of its file. The same documents and configuration give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.seal(&(self.stored(), &self.calibrator))
    }

    fn stored(&self) -> Stored<'_> {
        Stored {
            config: self.config.to_toml(),
            schema: Arc::clone(self.schema()),
            detector: Cow::Borrowed(&self.detector),
            networks: Cow::Borrowed(&self.inputs.networks),
            values: Cow::Borrowed(&self.policy.values),
            stop: self.policy.stop,
        }
    }

    /// The settings that it was trained with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The feature columns that its policy reads.
    pub fn schema(&self) -> &Arc<Schema> {
        self.inputs.schema()
    }

    /// When its policy stops.
    pub fn stop_rule(&self) -> StopRule {
        self.policy.stop
    }

    /// Each weight with its feature's name, if the model is linear.
    pub fn weights(&self) -> Option<Vec<(String, f32)>> {
        self.policy.values.named_weights(self.schema())
    }

    /// Its learned values and its stopping rule, apart from what makes its instances.
    pub fn trained_policy(&self) -> &TrainedPolicy {
        &self.policy
    }

    /// Its greedy policy, for instances of its [schema](Self::schema) under its [rules](Config::rules).
    pub fn policy(
        &self,
    ) -> Result<Greedy<Box<dyn ValueFunction + Send + Sync>>, corefgym_env::Error> {
        self.policy.policy::<Rules>()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("config", &self.config)
            .field("stop", &self.policy.stop)
            .finish_non_exhaustive()
    }
}
