//! Finds mentions over a dependency tree. One network gives each word its probability of heading a
//! mention, and for those likely enough, chooses the first word and the last.

mod examples;
mod spans;

use std::sync::Arc;

use corefgym_common::{Rng, seeded};
use corefgym_corpus::{Document, Mention};
use corefgym_learn::net::Net;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::excerpts::marks_singletons;
use crate::fitting::{Dropout, NetParams, choice_gradients, sigmoid};
use crate::folds::cross_fit;
use crate::pass::{Part, Pass, batch_ranges};
use crate::sparse::anchor::{Anchor, Phrases};
use crate::sparse::{Lists, Vocabulary};
use crate::{EncodedDocument, Error, Mentions, WordClusters, sources};
use examples::TrainingDocument;

/// The anchors in a training minibatch, and the words in a batch at prediction time.
const STEP: usize = 128;
const BATCH: usize = 256;

/// The parameters of mention detection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DetectorParams {
    /// The least probability at which a span is offered to the agent. One that the agent leaves alone is
    /// reported only if it is likelier than not.
    #[serde(rename = "least_chance")]
    pub min_probability: f32,
    /// The fewest training documents that a feature must be in.
    #[serde(rename = "least_documents")]
    pub min_documents: u32,
    /// The network.
    pub net: NetParams,
}

impl Default for DetectorParams {
    fn default() -> Self {
        Self {
            min_probability: 0.1,
            min_documents: 8,
            net: NetParams {
                hidden: vec![64, 32],
                epochs: 4,
                rate: 0.003,
                weight_decay: 0.05,
                dropout: 0.2,
            },
        }
    }
}

impl DetectorParams {
    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), corefgym_env::Error> {
        Ok(corefgym_env::BadParameter::unless_fraction("least_chance", self.min_probability)?)
            .and(self.net.check())
    }
}

/// A trained mention detector.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detector {
    features: Vocabulary,
    net: Net,
    min_probability: f32,
    finds_singletons: bool,
}

impl Detector {
    /// Trains a detector on parsed documents. Also returns each document's mentions as found by a
    /// detector that was trained without its fold.
    pub fn train(
        params: &DetectorParams,
        folds: usize,
        clusters: WordClusters,
        documents: &[&Document],
        seed: u64,
    ) -> (Self, Vec<Mentions>) {
        Self::train_with(params, folds, clusters, documents, &vec![None; documents.len()], seed)
    }

    /// As [`train`](Self::train), with one encoder's output for each document, or with none for any.
    pub fn train_with(
        params: &DetectorParams,
        folds: usize,
        clusters: WordClusters,
        documents: &[&Document],
        encoded: &[Option<Arc<dyn EncodedDocument>>],
        seed: u64,
    ) -> (Self, Vec<Mentions>) {
        let mut annotated: Vec<_> = documents
            .par_iter()
            .zip(encoded)
            .map(|(document, encoded)| TrainingDocument::new(document, encoded.clone(), clusters))
            .collect();
        let sources = sources(documents);
        let least = Vocabulary::threshold(params.min_documents, &sources);
        let lists = sources.iter().copied().zip(annotated.iter().map(|it| &it.features));
        let features = Vocabulary::of(lists, least);
        annotated.par_iter_mut().for_each(|document| features.number(&mut document.features));

        let finds_singletons = marks_singletons(documents);
        let fit = |annotated: &[&TrainingDocument], fold| {
            let net =
                fit(&params.net, features.len(), annotated, &mut seeded(seed, 3 << 32 | fold));
            Self {
                features: features.clone(),
                net,
                min_probability: params.min_probability,
                finds_singletons,
            }
        };
        cross_fit(&Vec::from_iter(&annotated), &sources, folds, fit, |detector, document| {
            detector.find_among(&document.phrases, document.encoded.clone())
        })
    }

    /// Whether its training corpus marks entities of one mention.
    pub fn finds_singletons(&self) -> bool {
        self.finds_singletons
    }

    /// Whether its parts fit each other, as those of a damaged file may not.
    pub fn is_consistent(&self) -> bool {
        self.net.inputs() >= self.features.len() as usize && self.net.outputs() == OUTPUTS
    }

    /// The likely mentions of a document that has syntax. Its own mentions are not read.
    pub fn find(&self, clusters: WordClusters, document: &Document) -> Mentions {
        self.find_among(&Phrases::new(document, clusters), None)
    }

    /// As [`find`](Self::find), with the output of the encoder that it was trained with, if any.
    pub fn find_with(
        &self,
        clusters: WordClusters,
        document: &Document,
        encoded: Option<Arc<dyn EncodedDocument>>,
    ) -> Result<Mentions, Error> {
        let expected = self.net.inputs() - self.features.len() as usize;
        Error::check_dimensions(encoded.as_ref().map_or(0, |it| it.dimensions()), expected)?;
        Ok(self.find_among(&Phrases::new(document, clusters), encoded))
    }

    fn find_among(&self, phrases: &Phrases, encoded: Option<Arc<dyn EncodedDocument>>) -> Mentions {
        let batches: Vec<_> = batch_ranges(phrases.words.len() as usize, BATCH).collect();
        let found = batches.into_par_iter().map_init(Pass::default, |pass, words| {
            self.find_in(
                phrases,
                encoded.as_deref(),
                phrases.anchors(words.start as u32..words.end as u32).collect(),
                pass,
            )
        });
        let (spans, probabilities) = spans::nested(found.flatten_iter().collect());
        Mentions { spans, probabilities, found_in: Some(Arc::clone(&phrases.words)), encoded }
    }

    fn find_in(
        &self,
        phrases: &Phrases,
        encoded: Option<&dyn EncodedDocument>,
        anchors: Vec<Anchor>,
        pass: &mut Pass,
    ) -> Vec<(Mention, f32)> {
        let mut features = Vec::new();
        pass.clear();
        let mut parts = Vec::with_capacity(anchors.len());
        for anchor in anchors {
            phrases.anchor_features(anchor, &mut features);
            self.features.inputs(&mut features, &mut pass.inputs);
            parts.push((anchor, end_anchor(pass, self.features.len(), phrases, encoded, anchor)));
        }
        let probabilities =
            pass.forward(&self.net).chunks(OUTPUTS).map(|outputs| sigmoid(outputs[IS_MENTION]));
        let likely: Vec<_> = parts
            .into_iter()
            .zip(probabilities)
            .filter(|it| it.1 >= self.min_probability)
            .collect();

        pass.clear_rows();
        let mut edges = Lists::default();
        for &((anchor, part), _) in &likely {
            for side in 0..2 {
                edges.items.extend(phrases.edges(anchor, side));
                edges.close();
                for &edge in edges.get(edges.len() - 1) {
                    phrases.edge_features(anchor, side, edge, &mut features);
                    self.features.inputs(&mut features, &mut pass.inputs);
                    pass.end_row([Some(part), None]);
                }
            }
        }
        let rows = pass.forward(&self.net).as_chunks::<OUTPUTS>().0;
        let mention = |(at, ((anchor, _), probability)): (usize, ((Anchor, _), f32))| {
            let [first, last] = [0, 1].map(|side| {
                let by_logit =
                    |&a: &usize, &b: &usize| rows[a][IS_EDGE].total_cmp(&rows[b][IS_EDGE]);
                edges
                    .range(2 * at + side)
                    .max_by(by_logit)
                    .map_or(anchor.head, |it| edges.items[it])
            });
            (Mention::new(first..last + 1, anchor.head), probability)
        };
        likely.into_iter().enumerate().map(mention).collect()
    }
}

/// The network's outputs: an anchor's row has the first, and an edge's row the second.
const IS_MENTION: usize = 0;
const IS_EDGE: usize = 1;
const OUTPUTS: usize = 2;

/// Ends an anchor's part and its row. Any vector of its key word follows the sparse `features`.
#[inline]
fn end_anchor(
    pass: &mut Pass,
    features: u32,
    phrases: &Phrases,
    encoded: Option<&dyn EncodedDocument>,
    anchor: Anchor,
) -> Part {
    let encoded = encoded.map(|it| (it, phrases.words.key_word(anchor)));
    if let Some((encoded, word)) = encoded {
        pass.inputs.extend((features..).zip(encoded.word_vector(word)));
    }
    let part = pass.end_part();
    pass.end_row([Some(part), None]);
    pass.offset_row(encoded.map(|(encoded, word)| [encoded.mention_logit(word), 0.0]));
    part
}

fn fit(params: &NetParams, features: u32, annotated: &[&TrainingDocument], rng: &mut Rng) -> Net {
    let mut examples: Vec<_> = annotated
        .iter()
        .flat_map(|&document| document.anchors.iter().map(move |it| (document, it)))
        .collect();
    let (mut pass, mut logits) = (Pass::default(), Vec::new());
    let dimensions = annotated.iter().flat_map(|it| &it.encoded).map(|it| it.dimensions()).max();
    params.fit(
        [features + dimensions.unwrap_or(0) as u32, OUTPUTS as u32],
        &mut examples,
        STEP,
        rng,
        |trainer, examples, dropout| {
            pass.clear();
            for (document, anchor) in examples {
                dropout.inputs(document.features.get(anchor.list), 0, &mut pass.inputs);
                let encoded = document.encoded.as_deref();
                let part =
                    end_anchor(&mut pass, features, &document.phrases, encoded, anchor.anchor);
                for list in anchor.choices.iter().flat_map(|choice| choice.lists.clone()) {
                    Dropout::none().inputs(document.features.get(list), 0, &mut pass.inputs);
                    pass.end_row([Some(part), None]);
                }
            }
            let mut rows = pass.forward(trainer.net()).as_chunks_mut::<OUTPUTS>().0;
            for (_, anchor) in examples {
                let own = rows.split_off_first_mut().expect("a row for each anchor");
                *own = [sigmoid(own[IS_MENTION]) - f32::from(anchor.is_mention), 0.0];
                for choice in &anchor.choices {
                    let edges =
                        rows.split_off_mut(..choice.lists.len()).expect("a row for each edge");
                    logits.clear();
                    logits.extend(edges.iter().map(|row| row[IS_EDGE]));
                    choice_gradients(&mut logits, |edge| edge == choice.right);
                    edges.iter_mut().zip(&logits).for_each(|(row, &slope)| *row = [0.0, slope]);
                }
            }
            pass.backward(trainer);
        },
    )
}
