//! From mentions to the instance that a model's agent sees.

use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use corefgym_env::{Clustering, Instance, Schema};
use corefgym_features::{CandidateRule, Extractor, PairFeature};
use ndarray::Array2;

use crate::detector::Mentions;
use crate::flagship::{self, Networks, Rivals, Tie};
use crate::{Config, Error, limits};

/// Dense vectors of your own for each mention, such as a transformer's. The flagship's networks
/// read them, and the cosine of each pair. They must not be made from the gold entities.
pub trait MentionVectors: Send + Sync {
    /// A row for each of a document's mentions, always of the same length.
    fn vectors(&self, document: &Document, mentions: &[Mention]) -> Array2<f32>;
}

/// Inputs of your own. A model file cannot hold code, so a model needs the same ones to load.
#[derive(Clone, Default)]
pub struct Extensions {
    /// Pair features, which the configuration names beside the built-in ones.
    pub features: Vec<Arc<dyn PairFeature>>,
    /// Mention vectors.
    pub vectors: Option<Arc<dyn MentionVectors>>,
}

/// The inputs that are not learned.
#[derive(Clone)]
pub(crate) struct Sources {
    pub extractor: Extractor,
    vectors: Option<Arc<dyn MentionVectors>>,
}

impl Sources {
    pub fn new(
        config: &Config,
        Extensions { features, vectors }: Extensions,
    ) -> Result<Self, Error> {
        if vectors.is_some() && !config.learned_inputs {
            return Err(Error::Vectors {
                problem: "are read only with learned_inputs = true".into(),
            });
        }
        Ok(Self { extractor: Extractor::with_custom(config.features.clone(), features)?, vectors })
    }

    /// The user's vectors, or rows of length 0 without any.
    pub fn vectors(&self, document: &Document, mentions: &[Mention]) -> Result<Array2<f32>, Error> {
        let Some(source) = &self.vectors else { return Ok(Array2::zeros((mentions.len(), 0))) };
        let vectors = source.vectors(document, mentions);
        if vectors.nrows() != mentions.len() || !vectors.iter().all(|value| value.is_finite()) {
            let problem =
                format!("of {} must be {} rows of finite numbers", document.name(), mentions.len());
            return Err(Error::Vectors { problem });
        }
        Ok(vectors.as_standard_layout().into_owned())
    }
}

/// A document's instance, and what is decided by rule beside it.
pub(crate) struct Problem {
    pub instance: Instance,
    pub ties: Vec<Tie>,
    pub rivals: Rivals,
}

#[derive(Clone)]
pub(crate) struct Inputs {
    pub sources: Sources,
    pub networks: Option<Networks>,
}

impl Inputs {
    pub fn schema(&self) -> &Arc<Schema> {
        if self.networks.is_some() { &flagship::SCHEMA } else { self.sources.extractor.schema() }
    }

    pub fn problem(
        &self,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<Problem, Error> {
        let (extractor, spans) = (&self.sources.extractor, &mentions.spans);
        // All pairs have the environment's own, lower limit.
        if let rule @ CandidateRule::Sparse(_) = extractor.config().candidates {
            let pairs =
                self.networks.as_ref().map_or(limits::PLAIN_PAIRS, |_| limits::SCORED_PAIRS);
            limits::check_pairs(document, spans.len(), rule, pairs)?;
        }
        match &self.networks {
            Some(networks) => networks.problem(&self.sources, document, mentions, gold),
            None => Ok(Problem {
                instance: extractor.instance_of(document, spans, gold)?,
                ties: Vec::new(),
                rivals: Rivals::default(),
            }),
        }
    }
}
