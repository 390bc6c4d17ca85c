//! A trained model, and its file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use corefgym_agents::{Greedy, Ranker, StopRule};
use corefgym_corpus::{Document, Mention};
use corefgym_env::{Action, Clustering, CorefEnv, Instance, Rules, Schema, Scored};
use serde::{Deserialize, Serialize};

use crate::detector::{Detector, Mentions, align};
use crate::envelope::Envelope;
use crate::flagship::{Networks, joins};
use crate::inputs::{Inputs, Sources};
use crate::learners::Values;
use crate::parsing::with_syntax;
use crate::{Config, Error, Extensions, MentionSource, Merge};

const FILE: Envelope = Envelope { kind: "model", magic: b"corefgym model\0\0", version: 1 };

/// A policy, with all that makes its inputs and the settings that made it.
#[derive(Clone)]
pub struct Model {
    pub(crate) config: Config,
    pub(crate) detector: Option<Detector>,
    pub(crate) inputs: Inputs,
    pub(crate) values: Values,
    pub(crate) stop: StopRule,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    /// As TOML, so that later releases can add settings.
    config: String,
    schema: Arc<Schema>,
    detector: Cow<'a, Option<Detector>>,
    networks: Cow<'a, Option<Networks>>,
    values: Cow<'a, Values>,
    stop: StopRule,
}

/// What a model made of one document.
pub(crate) struct Outcome {
    /// The mentions that it reports, and their entities.
    pub mentions: Vec<Mention>,
    pub clustering: Clustering,
    pub merges: Vec<Merge>,
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match FILE
            .read(path)
            .map_err(Error::from)
            .and_then(|bytes| Self::from_bytes(&bytes, Extensions::default()))
        {
            Err(Error::Bytes(problem)) => Err(Error::File { path: path.into(), problem }),
            outcome => outcome,
        }
    }

    /// Reads the bytes of a model file, given any inputs of your own that it was trained with.
    pub fn from_bytes(bytes: &[u8], extensions: Extensions) -> Result<Self, Error> {
        let Stored { config, schema, detector, networks, values, stop } = FILE.open(bytes)?;
        let config: Config =
            toml::from_str(&config).map_err(|cause| FILE.damaged(cause.message()))?;
        let inputs =
            Inputs { sources: Sources::new(&config, extensions)?, networks: networks.into_owned() };
        if *inputs.schema() != schema {
            return Err(corefgym_env::Error::SchemaMismatch.into());
        }
        values.ranker(&schema).map_err(|cause| FILE.damaged(cause))?;
        if !detector.iter().all(Detector::is_whole)
            || !inputs.networks.iter().all(Networks::is_whole)
        {
            return Err(FILE.damaged("a network does not fit its inputs").into());
        }
        Ok(Self {
            config,
            detector: detector.into_owned(),
            inputs,
            values: values.into_owned(),
            stop,
        })
    }

    /// Writes its file, replacing any old one whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        FILE.write(path.as_ref(), &self.stored())
            .map_err(|problem| Error::File { path: path.as_ref().into(), problem })
    }

    /// The bytes of its file. The same documents and configuration give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.seal(&self.stored())
    }

    fn stored(&self) -> Stored<'_> {
        Stored {
            config: self.config.to_toml(),
            schema: Arc::clone(self.schema()),
            detector: Cow::Borrowed(&self.detector),
            networks: Cow::Borrowed(&self.inputs.networks),
            values: Cow::Borrowed(&self.values),
            stop: self.stop,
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
        self.stop
    }

    /// Each weight with its feature's name, if the model is linear.
    pub fn weights(&self) -> Option<Vec<(String, f32)>> {
        self.values.named_weights(self.schema())
    }

    /// Its greedy policy, for instances of its [schema](Self::schema).
    pub fn policy(&self) -> Result<Greedy<Box<dyn Ranker + '_>>, corefgym_agents::Error> {
        Ok(Greedy::new(self.values.ranker(self.schema())?, self.stop))
    }

    /// An instance of a document with this model's features, with gold if it is annotated. The
    /// rewards on predicted mentions count those that are spurious and those that are missed.
    pub fn instance(&self, document: &Document, source: MentionSource) -> Result<Instance, Error> {
        let document = with_syntax(document);
        let mentions = self.mentions(&document, source)?;
        let gold = document.has_coreference().then(|| align(&document, &mentions.spans).1);
        Ok(self.inputs.instance(&document, &mentions, gold)?.0)
    }

    /// The document with the model's entities in place of its own, which are not read. A document
    /// that lacks syntax is parsed.
    pub fn predict(&self, document: &Document, source: MentionSource) -> Result<Document, Error> {
        let document = with_syntax(document);
        let Outcome { mentions, clustering, .. } = self.run(&document, source)?;
        Ok(document.regrouped(&mentions, &clustering))
    }

    fn mentions(&self, document: &Document, source: MentionSource) -> Result<Mentions, Error> {
        match source {
            MentionSource::Gold => Ok(Mentions::given(document.gold().0)),
            MentionSource::Predicted => {
                Ok(self.detector.as_ref().ok_or(Error::NoDetector)?.find(document))
            }
        }
    }

    pub(crate) fn run(&self, document: &Document, source: MentionSource) -> Result<Outcome, Error> {
        let mentions = self.mentions(document, source)?;
        let (instance, ties) = self.inputs.instance(document, &mentions, None)?;
        let (mut env, mut policy, mut merges) =
            (CorefEnv::new(Rules::default(), &instance), self.policy()?, Vec::new());
        while let Some(Scored { action: action @ Action::Merge(a, b), value, .. }) =
            policy.next_merge(&env)?
        {
            merges.push((value, [a, b]));
            env.step(action)?;
        }
        // By cluster of a passage. Joins come in order, so an earlier cluster's entity is settled.
        let mut entities = Vec::from(env.clustering());
        for [earlier, cluster] in joins(&ties, &env.clustering()) {
            entities[cluster as usize] = entities[env.cluster_of(earlier) as usize];
            merges.push((0.0, [entities[cluster as usize], cluster]));
        }
        let mut is_merged = vec![false; mentions.spans.len()];
        merges.iter().flat_map(|merge| merge.1).for_each(|id| is_merged[id as usize] = true);

        // A predicted mention that is left alone must stand on its own chance.
        let keeps_singletons = source == MentionSource::Gold
            || self.detector.as_ref().is_some_and(|it| it.finds_singletons);
        let is_kept =
            |&index: &usize| is_merged[index] || keeps_singletons && mentions.chances[index] >= 0.5;
        let kept: Vec<usize> = (0..is_merged.len()).filter(is_kept).collect();
        let renumbered = |id: u32| kept.partition_point(|&index| index < id as usize);
        Ok(Outcome {
            mentions: kept.iter().map(|&index| mentions.spans[index].clone()).collect(),
            clustering: Clustering::from_labels(
                kept.iter().map(|&index| entities[env.cluster_of(index as u32) as usize]),
            ),
            merges: merges
                .into_iter()
                .map(|(value, clusters)| Merge { clusters: clusters.map(renumbered), value })
                .collect(),
        })
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("config", &self.config)
            .field("stop", &self.stop)
            .finish_non_exhaustive()
    }
}
