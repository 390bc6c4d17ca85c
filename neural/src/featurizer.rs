//! The inputs of the networks that are not learned.

use std::fmt;
use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use corefgym_features::{CandidateRule, Extractor, FeatureConfig, SparseRule};
use ndarray::Array2;

use crate::Error;

/// Dense vectors of your own for each mention, such as a transformer's. The networks read them,
/// and the cosine of each pair. They must not be made from the gold entities.
pub trait MentionVectors: Send + Sync {
    /// A row for each of a document's mentions, always of the same length.
    fn vectors(&self, document: &Document, mentions: &[Mention]) -> Array2<f32>;
}

/// Gives a word's Brown cluster, as a path from the root that starts at the low bit.
/// `corefgym::syntax::word_cluster` is one.
pub type WordClusters = fn(&str) -> Option<u32>;

/// What the networks read besides words and trees. Use the same one in training and afterwards.
///
/// The default has the paper's features on sparse candidates, and no word clusters or vectors.
#[derive(Clone)]
pub struct Featurizer {
    /// Proposes the candidate antecedents, and computes the pair features that the scorer reads.
    pub extractor: Extractor,
    /// Word clusters, which let the networks generalise to words that they have not seen.
    pub word_clusters: WordClusters,
    /// Mention vectors.
    pub vectors: Option<Arc<dyn MentionVectors>>,
}

impl Featurizer {
    /// The mention vectors, or rows of length 0 if there are none.
    pub(crate) fn vectors(
        &self,
        document: &Document,
        mentions: &[Mention],
    ) -> Result<Array2<f32>, Error> {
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

impl Default for Featurizer {
    fn default() -> Self {
        let candidates = CandidateRule::Sparse(SparseRule::default());
        let extractor = Extractor::new(FeatureConfig { candidates, ..FeatureConfig::default() })
            .expect("the paper's features make a valid schema");
        Self { extractor, word_clusters: |_| None, vectors: None }
    }
}

impl fmt::Debug for Featurizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Featurizer")
            .field("extractor", &self.extractor)
            .field("has_vectors", &self.vectors.is_some())
            .finish_non_exhaustive()
    }
}
