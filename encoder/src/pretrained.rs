//! A loaded encoder, and what it makes of a document.

use std::fmt;
use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_neural::{EncodedDocument, Encoder, EncoderConfig, EncoderError};
use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;

use crate::cache::Cache;
use crate::heads::{Heads, LOGIT_SCALE, Predictions, VECTOR, word_numbers};
use crate::transformer::Transformer;
use crate::windows::Tokenizer;
use crate::{Error, Observer, Progress, Window};

/// A BERT or RoBERTa model, with any tuned adapters and heads. Threads can share one.
pub struct Pretrained {
    pub(crate) config: EncoderConfig,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) transformer: Transformer,
    pub(crate) heads: Option<Arc<Heads>>,
    pub(crate) cache: Option<Cache>,
    pub(crate) observer: Arc<Observer>,
}

impl Pretrained {
    /// The windows that a document is read in. Their number is linear in its length.
    pub fn windows(&self, document: &Document) -> Result<Vec<Window>, Error> {
        self.tokenizer.windows(document)
    }

    /// The output of the last layer that is run, with a row for each token of one of its
    /// [windows](Self::windows).
    pub fn hidden_states(&self, window: &Window) -> Vec<f32> {
        self.transformer.forward(&window.tokens)
    }

    /// The mean state of each word's tokens or, with heads, the vector that they make of it.
    fn word_vectors(&self, window: &Window) -> Vec<f32> {
        let (states, width) =
            (self.hidden_states(window), self.transformer.architecture.hidden_size);
        let mut means = vec![0.0; window.words.len() * width];
        for (mean, tokens) in means.chunks_mut(width).zip(&window.words) {
            for state in states[tokens.start * width..tokens.end * width].chunks(width) {
                mean.iter_mut().zip(state).for_each(|(mean, it)| *mean += it / tokens.len() as f32);
            }
        }
        match &self.heads {
            Some(heads) => heads.vectors(&means),
            None => means,
        }
    }

    fn vectors(&self, document: &Document) -> Result<Vectors, Error> {
        let (windows, words) = (self.windows(document)?, document.words.len());
        let width =
            self.heads.as_ref().map_or(self.transformer.architecture.hidden_size, |_| VECTOR);
        let compute = || {
            (self.observer)(Progress::Started { words });
            let mut values = vec![f16::ZERO; words * width];
            let mut rest = &mut values[..];
            let parts = Vec::from_iter(
                windows.iter().flat_map(|it| rest.split_off_mut(..it.words.len() * width)),
            );
            parts.into_par_iter().zip(&windows).for_each(|(out, window)| {
                out.convert_from_f32_slice(&self.word_vectors(window));
                (self.observer)(Progress::Encoded { words: window.words.len() });
            });
            values
        };
        let values = match &self.cache {
            Some(cache) => cache.get_or_insert(&windows, words * width, compute)?,
            None => compute(),
        };
        Ok(Vectors { values, width })
    }
}

impl Encoder for Pretrained {
    fn config(&self) -> &EncoderConfig {
        &self.config
    }

    fn encode(&self, document: &Document) -> Result<Arc<dyn EncodedDocument>, EncoderError> {
        let vectors = self.vectors(document)?;
        let Some(heads) = self.heads.clone() else { return Ok(Arc::new(vectors)) };
        let batches = vectors.values.chunks(256 * VECTOR);
        let predictions =
            batches.flat_map(|batch| heads.predictions(&batch.to_f32_vec())).collect();
        Ok(Arc::new(Tuned { numbers: word_numbers(document), vectors, predictions, heads }))
    }
}

impl fmt::Debug for Pretrained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pretrained").field("config", &self.config).finish_non_exhaustive()
    }
}

/// A vector for each word, in 16 bits since a book has many.
struct Vectors {
    values: Vec<f16>,
    width: usize,
}

impl Vectors {
    fn of(&self, words: &[u32]) -> Vec<f32> {
        let mut rows = vec![0.0; words.len() * self.width];
        for (row, &word) in rows.chunks_mut(self.width).zip(words) {
            self.values[word as usize * self.width..][..self.width].convert_to_f32_slice(row);
        }
        rows
    }
}

impl EncodedDocument for Vectors {
    fn dimensions(&self) -> usize {
        self.width
    }

    /// Clipped, as a transformer's few huge features would drown out all else in a small network.
    fn word_vector(&self, word: u32) -> Vec<f32> {
        self.of(&[word]).into_iter().map(|value| value.clamp(-1.5, 1.5) / 3.0).collect()
    }
}

/// The networks read the heads' predictions, and not the vectors. Only those mean the same in the
/// encoder that ships and in the ones that score its training documents.
struct Tuned {
    heads: Arc<Heads>,
    vectors: Vectors,
    predictions: Vec<Predictions>,
    numbers: Vec<[u32; 3]>,
}

impl EncodedDocument for Tuned {
    fn dimensions(&self) -> usize {
        Predictions::default().len()
    }

    fn word_vector(&self, word: u32) -> Vec<f32> {
        self.predictions[word as usize].to_vec()
    }

    fn mention_logit(&self, word: u32) -> f32 {
        self.predictions[word as usize][0] * LOGIT_SCALE
    }

    fn link_logits(&self, pairs: &[[u32; 2]]) -> Option<Vec<[f32; 2]>> {
        Some(self.heads.link_logits(pairs, &self.numbers, |words| self.vectors.of(words)))
    }
}
