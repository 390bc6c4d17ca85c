//! What the networks ask of a pretrained encoder. `corefgym-encoder` has one for BERT and RoBERTa.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use serde::{Deserialize, Serialize};

use crate::sparse::Words;

/// Why an encoder could not be loaded or run.
pub type EncoderError = Box<dyn std::error::Error + Send + Sync>;

/// Which encoder a model reads. Training fills in what is left out, so that the model can refuse
/// any other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EncoderConfig {
    /// A model on the Hugging Face hub, or a folder with its files.
    pub name: String,
    /// The commit on the hub. The default is that of the main branch.
    pub revision: Option<String>,
    /// How many of its layers are run. The default is three quarters, as the last ones are
    /// specialised in guessing masked words.
    pub layers: Option<usize>,
    /// With tuned adapters: the annotation scheme whose heads are read.
    pub heads: Option<String>,
    /// The SHA-256 of each of its files.
    pub sha256: BTreeMap<String, String>,
}

impl EncoderConfig {
    /// A model on the hub or in a folder, as it was pretrained.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// Finds the encoder that a configuration names.
pub trait EncoderLoader: Send + Sync {
    /// It must fail if the encoder lacks any checksum that `config` gives.
    fn load(&self, config: &EncoderConfig) -> Result<Arc<dyn Encoder>, EncoderError>;
}

/// Gives each word a vector that depends on its context.
pub trait Encoder: Send + Sync {
    /// The complete configuration, for a model to keep.
    fn config(&self) -> &EncoderConfig;

    /// Reads a document's words, sentences and speakers, and none of its annotation.
    fn encode(&self, document: &Document) -> Result<Arc<dyn EncodedDocument>, EncoderError>;
}

/// An encoder's output for one document. If the encoder was tuned on coreference, it also has
/// predictions, and the networks learn only how to correct them.
pub trait EncodedDocument: Send + Sync {
    /// The length of every word's vector.
    fn dimensions(&self) -> usize;

    /// What the networks read of a word. The values should be about 1 in size, or less.
    fn word_vector(&self, word: u32) -> Vec<f32>;

    /// The log-odds that a word is the [key word](key_words) of a mention.
    fn mention_logit(&self, _word: u32) -> f32 {
        0.0
    }

    /// For pairs of key words: the logit that the second chooses the first as its antecedent, where
    /// choosing none has 0, and the log-odds that the two corefer.
    fn link_logits(&self, _pairs: &[[u32; 2]]) -> Option<Vec<[f32; 2]>> {
        None
    }
}

impl fmt::Debug for dyn EncodedDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncodedDocument").field("dimensions", &self.dimensions()).finish()
    }
}

/// The word whose vector stands for each mention of a parsed document: its head or, for *Ann and
/// Bob*, which has the same head as *Ann*, its conjunction.
pub fn key_words(document: &Document, mentions: &[Mention]) -> Vec<u32> {
    Words::new(document, |_| None).key_words(mentions)
}
