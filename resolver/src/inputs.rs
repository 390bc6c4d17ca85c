//! From mentions to the instance that a model's agent sees.

use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_env::{Clustering, Schema};
use corefgym_features::{CandidateRule, Extractor, PairFeature};
use corefgym_neural::{Constraints, Featurizer, MentionVectors, Mentions, Networks, Problem};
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

    pub fn problem(
        &self,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<Problem, Error> {
        let (extractor, spans) = (&self.featurizer.extractor, mentions.spans());
        // All pairs have the environment's own, lower limit.
        if let rule @ CandidateRule::Sparse(_) = extractor.config().candidates {
            let pairs =
                self.networks.as_ref().map_or(limits::PLAIN_PAIRS, |_| limits::SCORED_PAIRS);
            limits::check_pairs(document, spans.len(), rule, pairs)?;
        }
        match &self.networks {
            Some(networks) => Ok(networks.problem(&self.featurizer, document, mentions, gold)?),
            None => Ok(Problem {
                instance: extractor.instance_of(document, spans, gold)?,
                ties: Vec::new(),
                constraints: Constraints::default(),
            }),
        }
    }
}
