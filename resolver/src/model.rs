//! A trained model, and its file.

use std::path::Path;
use std::sync::Arc;

use corefgym_agents::{Greedy, Ranker, StopRule, resolve, seeded};
use corefgym_corpus::Document;
use corefgym_env::{Instance, Rules, Schema};
use corefgym_features::{Extractor, PairFeature};
use serde::{Deserialize, Serialize};

use crate::envelope::Envelope;
use crate::learners::Values;
use crate::{Config, Error};

const FILE: Envelope = Envelope { kind: "model", magic: b"corefgym model\0\0", version: 1 };

/// A policy with the features that it reads and the settings that made it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) config: Config,
    pub(crate) extractor: Extractor,
    pub(crate) values: Values,
    pub(crate) stop: StopRule,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// As TOML, so that later releases can add settings.
    config: String,
    schema: Arc<Schema>,
    values: Values,
    stop: StopRule,
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match FILE.read(path).map_err(Error::from).and_then(|bytes| Self::from_bytes(&bytes, [])) {
            Err(Error::Bytes(problem)) => Err(Error::File { path: path.into(), problem }),
            outcome => outcome,
        }
    }

    /// Reads the bytes of a model file, given any features of your own that it was trained with.
    pub fn from_bytes(
        bytes: &[u8],
        custom: impl IntoIterator<Item = Arc<dyn PairFeature>>,
    ) -> Result<Self, Error> {
        let Stored { config, schema, values, stop } = FILE.open(bytes)?;
        let config: Config =
            toml::from_str(&config).map_err(|cause| FILE.damaged(cause.message()))?;
        let extractor = Extractor::with_custom(config.features.clone(), custom)?;
        if *extractor.schema() != schema {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        values.ranker(&schema).map_err(|cause| FILE.damaged(cause))?;
        Ok(Self { config, extractor, values, stop })
    }

    /// The bytes of its file. The same documents and configuration give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (schema, values) = (Arc::clone(self.schema()), self.values.clone());
        FILE.seal(&Stored { config: self.config.to_toml(), schema, values, stop: self.stop })
    }

    /// The settings that it was trained with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The feature columns that its policy reads.
    pub fn schema(&self) -> &Arc<Schema> {
        self.extractor.schema()
    }

    /// When its policy stops.
    pub fn stop_rule(&self) -> StopRule {
        self.stop
    }

    /// Each weight with its feature's name, if the model is linear.
    pub fn weights(&self) -> Option<Vec<(String, f32)>> {
        self.values.named_weights(self.schema())
    }

    /// The instance of a document's own mentions, with this model's features.
    pub fn instance(&self, document: &Document) -> Result<Instance, Error> {
        Ok(self.extractor.instance(document)?)
    }

    /// Its greedy policy, for instances of its [schema](Self::schema).
    pub fn policy(&self) -> Result<Greedy<Box<dyn Ranker + '_>>, corefgym_agents::Error> {
        Ok(Greedy::new(self.values.ranker(self.schema())?, self.stop))
    }

    /// The document with its own mentions grouped as the model sees fit. Their entities are not read.
    pub fn cluster(&self, document: &Document) -> Result<Document, Error> {
        let (mentions, _) = document.gold();
        let instance = self.extractor.instance_of(document, &mentions, None)?;
        let clustering =
            resolve(&mut self.policy()?, &Rules::default(), &instance, &mut seeded(0, 0))?;
        Ok(document.regrouped(&mentions, &clustering))
    }
}
