//! From mentions to the instance that a model's agent sees.

use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_env::{Clustering, Instance, Schema};
use corefgym_features::{CandidateRule, Extractor, PairFeature};
use corefgym_neural::{
    Detector, EncodedDocument, Encoder, EncoderLoader, Featurizer, MentionVectors, Mentions,
    Networks, ScoredDocument,
};
use corefgym_syntax::word_cluster;

use crate::{Config, EncoderConfig, Error, limits};

/// Inputs of your own. A model file cannot hold code, so a model needs the same ones to load.
#[derive(Clone, Default)]
pub struct Extensions {
    /// Pair features, which the configuration names beside the built-in ones.
    pub features: Vec<Arc<dyn PairFeature>>,
    /// Mention vectors.
    pub vectors: Option<Arc<dyn MentionVectors>>,
    /// What loads the configuration's encoder, in place of the default `encoder::Loader`.
    pub encoders: Option<Arc<dyn EncoderLoader>>,
}

impl Extensions {
    /// The configuration's features together with these, and its encoder.
    pub(crate) fn inputs(
        self,
        config: &Config,
        networks: Option<Networks>,
    ) -> Result<Inputs, Error> {
        let Self { features, vectors, encoders } = self;
        if vectors.is_some() && !config.learned_inputs {
            return Err(Error::Vectors {
                problem: "are read only with learned_inputs = true".into(),
            });
        }
        let extractor = Extractor::with_custom(config.features.clone(), features)?;
        let featurizer = Featurizer { extractor, word_clusters: word_cluster, vectors };
        let load = |encoder: &EncoderConfig| {
            let missing = || Error::NoEncoders { name: encoder.name.clone() };
            let loader = encoders.or_else(|| default_loader(false)).ok_or_else(missing)?;
            loader.load(encoder).map_err(Error::Encoder)
        };
        Ok(Inputs { featurizer, networks, encoder: config.encoder.as_ref().map(load).transpose()? })
    }
}

/// Only training caches vectors on disk. A text that is resolved leaves no trace.
#[cfg(feature = "encoder")]
pub(crate) fn default_loader(is_cached: bool) -> Option<Arc<dyn EncoderLoader>> {
    let loader = corefgym_encoder::Loader::default();
    Some(Arc::new(if is_cached { loader.cached() } else { loader }))
}

#[cfg(not(feature = "encoder"))]
pub(crate) fn default_loader(_is_cached: bool) -> Option<Arc<dyn EncoderLoader>> {
    None
}

impl std::fmt::Debug for Extensions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extensions")
            .field("features", &Vec::from_iter(self.features.iter().map(|it| it.column().name)))
            .field("has_vectors", &self.vectors.is_some())
            .finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub(crate) struct Inputs {
    pub featurizer: Featurizer,
    pub networks: Option<Networks>,
    pub encoder: Option<Arc<dyn Encoder>>,
}

impl Inputs {
    /// The encoder's output for a document, or `None` if there is no encoder.
    pub fn encode(&self, document: &Document) -> Result<Option<Arc<dyn EncodedDocument>>, Error> {
        self.encoder.as_ref().map(|it| it.encode(document).map_err(Error::Encoder)).transpose()
    }

    /// The mentions that a detector finds or, without one, the document's own.
    pub fn mentions(
        &self,
        detector: Option<&Detector>,
        document: &Document,
    ) -> Result<Mentions, Error> {
        let encoded = self.encode(document)?;
        Ok(match detector {
            Some(detector) => {
                detector.find_with(self.featurizer.word_clusters, document, encoded)?
            }
            None => Mentions::gold(document).with_encoded(encoded),
        })
    }

    pub fn schema(&self) -> &Arc<Schema> {
        match self.networks {
            Some(_) => corefgym_neural::schema(),
            None => self.featurizer.extractor.schema(),
        }
    }

    /// The networks' outputs for some mentions, or `None` if there are no networks.
    pub fn score(
        &self,
        document: &Document,
        mentions: &Mentions,
    ) -> Result<Option<ScoredDocument>, Error> {
        let Some(networks) = &self.networks else { return Ok(None) };
        self.check_pairs(document, mentions, limits::SCORED_PAIRS)?;
        Ok(Some(networks.score(&self.featurizer, document, mentions)?))
    }

    pub fn instance(
        &self,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<Instance, Error> {
        if let Some(scored) = self.score(document, mentions)? {
            return Ok(scored.instance(gold)?);
        }
        self.check_pairs(document, mentions, limits::PLAIN_PAIRS)?;
        Ok(self.featurizer.extractor.instance_of(document, mentions.spans(), gold)?)
    }

    fn check_pairs(
        &self,
        document: &Document,
        mentions: &Mentions,
        limit: usize,
    ) -> Result<(), Error> {
        match self.featurizer.extractor.config().candidates {
            // All pairs have the environment's own, lower limit.
            CandidateRule::All => Ok(()),
            rule => limits::check_pairs(document, mentions.spans().len(), rule, limit),
        }
    }
}
