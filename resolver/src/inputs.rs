//! From mentions to the instance that a model's agent sees.

use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_env::{Clustering, Instance, Schema};
use corefgym_features::{CandidateRule, Extractor, PairFeature};
use corefgym_neural::{Featurizer, MentionVectors, Mentions, Networks, ScoredDocument};
use corefgym_syntax::word_cluster;

use crate::{Config, Error, limits};

/// Inputs of your own. A model file cannot hold code, so a model needs the same ones to load.
#[derive(Clone, Default)]
pub struct Extensions {
    /// Pair features, which the configuration names beside the built-in ones.
    pub features: Vec<Arc<dyn PairFeature>>,
    /// Mention vectors.
    pub vectors: Option<Arc<dyn MentionVectors>>,
}

impl Extensions {
    /// The configuration's features together with these.
    pub(crate) fn featurizer(self, config: &Config) -> Result<Featurizer, Error> {
        let Self { features, vectors } = self;
        if vectors.is_some() && !config.learned_inputs {
            return Err(Error::Vectors {
                problem: "are read only with learned_inputs = true".into(),
            });
        }
        let extractor = Extractor::with_custom(config.features.clone(), features)?;
        Ok(Featurizer { extractor, word_clusters: word_cluster, vectors })
    }
}

impl std::fmt::Debug for Extensions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Extensions")
            .field("features", &Vec::from_iter(self.features.iter().map(|it| it.column().name)))
            .field("has_vectors", &self.vectors.is_some())
            .finish()
    }
}

#[derive(Clone)]
pub(crate) struct Inputs {
    pub featurizer: Featurizer,
    pub networks: Option<Networks>,
}

impl Inputs {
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
