//! Training the whole pipeline.

use corefgym_corpus::Document;
use hashbrown::HashSet;

use crate::easy_first::{Templates, Token, Trainer};
use crate::error::{Error, check_range};
use crate::lemmatizer::Lemmatizer;
use crate::parser::{Models, Parser};
use crate::splitter::Splitter;
use crate::tagger::Tagger;
use crate::treebank::Treebank;

/// How to train a [`Parser`]. The defaults made the shipped model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Training {
    /// Passes over the data, from 1 to 1,000. Time grows in proportion.
    pub epochs: usize,
    /// The parser trains on each of this many parts as tagged by a tagger trained on the others.
    /// From 2 to 20.
    pub folds: usize,
    /// The parser's feature templates.
    pub templates: Templates,
    /// The same seed and documents give the same model, at any number of threads.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self { epochs: 16, folds: 5, templates: Templates::default(), seed: 0 }
    }
}

impl Training {
    /// Trains on documents in which every sentence has a tree.
    ///
    /// # Errors
    /// If a setting is out of range, a sentence is not one tree or has more than 2,000 words,
    /// there are more than 126 relations, or the memory that it would need is not there.
    pub fn fit<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a Document>,
    ) -> Result<Parser, Error> {
        self.fit_with_progress(documents, |_| {})
    }

    /// Like [`fit`](Self::fit), and reports the number of the parser's epochs done, from 0.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_with_progress<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a Document>,
        mut progress: impl FnMut(usize),
    ) -> Result<Parser, Error> {
        let Self { epochs, folds, templates, seed } = *self;
        check_range("epochs", epochs, 1, 1_000)?;
        check_range("folds", folds, 2, 20)?;
        let documents: Vec<&Document> = documents.into_iter().collect();
        let treebank = Treebank::new(&documents)?;
        check_memory(&documents, epochs)?;

        let (tagger, taggings) = Tagger::train(&treebank, folds, epochs.div_ceil(2), seed);
        let examples = treebank.examples.iter().zip(&taggings);
        let sentences: Vec<_> =
            examples.map(|(it, tags)| Token::all(&it.words, tags, &treebank.tags)).collect();
        let mut trainer = Trainer::new(&treebank, &sentences, templates, seed);
        for epoch in 0..epochs {
            progress(epoch);
            trainer.epoch(&treebank.examples, &sentences);
        }
        progress(epochs);
        Ok(Parser(Models {
            splitter: Splitter::train(&documents, epochs.div_ceil(3), seed),
            lemmatizer: Lemmatizer::train(documents.iter().flat_map(|document| &document.words)),
            tagger,
            easy_first: trainer.freeze(),
        }))
    }
}

/// Most of the memory is weights, whose number grows ever more slowly with the distinct pairs of
/// adjacent words and with the epochs. The constants fit the peak memory of runs on GUM and EWT.
fn check_memory(documents: &[&Document], epochs: usize) -> Result<(), Error> {
    let words: usize = documents.iter().map(|document| document.words.len()).sum();
    let adjacent = documents.iter().flat_map(|document| document.words.windows(2));
    let pairs = HashSet::<_>::from_iter(adjacent.map(|it| (&*it[0].form, &*it[1].form))).len();
    let weights = 250_000.0 * (pairs as f64).powf(0.72) * (epochs.min(32) as f64).powf(0.3);
    corefgym_common::memory::require((200.0 * words as f64 + weights) as u64)
        .map_err(|shortage| Error::Memory { words, shortage })
}
