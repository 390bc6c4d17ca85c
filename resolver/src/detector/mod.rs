//! Finds mentions over a dependency tree. One network gives each word its chance of heading a
//! mention, and for those likely enough, chooses the first word and the last.

mod alignment;
mod lesson;
mod spans;

use std::sync::Arc;

use corefgym_agents::{Rng, seeded};
use corefgym_corpus::{Document, Mention};
use corefgym_learn::net::Net;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cues::anchor::{Anchor, Phrases};
use crate::cues::{Lists, Vocabulary, Words};
use crate::fitting::{Dropout, NetParams, choice_slopes, sigmoid};
use crate::folds::cross_fit;
use crate::pass::{Pass, stretches};
pub(crate) use alignment::align;
use lesson::Lesson;

/// Anchors in a training step, and words in a batch in use.
const STEP: usize = 128;
const BATCH: usize = 256;

/// The parameters of mention detection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DetectorParams {
    /// The least chance at which a span is offered to the agent. One that the agent leaves alone is
    /// reported only if it is likelier than not.
    pub least_chance: f32,
    /// The fewest training documents that a cue must be in.
    pub least_documents: u32,
    /// The network.
    pub net: NetParams,
}

impl Default for DetectorParams {
    fn default() -> Self {
        Self {
            least_chance: 0.1,
            least_documents: 8,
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
    pub(crate) fn check(&self) -> Result<(), corefgym_env::Error> {
        corefgym_env::Error::require_fraction("least_chance", self.least_chance.into())
            .and(self.net.check())
    }
}

/// Spans to cluster, in order, each with its chance of being a mention.
pub(crate) struct Mentions {
    pub spans: Vec<Mention>,
    pub chances: Vec<f32>,
    /// The words that they were found among, or `None` if they were given.
    pub found_in: Option<Arc<Words>>,
}

impl Mentions {
    pub fn given(spans: Vec<Mention>) -> Self {
        Self { chances: vec![1.0; spans.len()], spans, found_in: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Detector {
    cues: Vocabulary,
    net: Net,
    least_chance: f32,
    /// Whether its corpus marks entities of one mention.
    pub finds_singletons: bool,
}

impl Detector {
    /// Trains it, and returns the mentions of each training document as found out of fold.
    pub fn train(
        params: &DetectorParams,
        folds: usize,
        documents: &[&Document],
        seed: u64,
    ) -> (Self, Vec<Mentions>) {
        let mut lessons: Vec<_> =
            documents.par_iter().map(|document| Lesson::new(document)).collect();
        let cues = Vocabulary::of(
            lessons.iter().map(|lesson| &lesson.cues),
            params.least_documents.min(lessons.len().div_ceil(8) as u32),
        );
        lessons.par_iter_mut().for_each(|lesson| cues.number(&mut lesson.cues));

        let sizes: Vec<_> = documents
            .iter()
            .flat_map(|it| it.gold().1.clusters())
            .map(|entity| entity.len())
            .collect();
        let finds_singletons = 10 * sizes.iter().filter(|&&size| size == 1).count() > sizes.len();
        let fit = |lessons: &[&Lesson], fold| {
            let net = fit(&params.net, cues.len(), lessons, &mut seeded(seed, 3 << 32 | fold));
            Self { cues: cues.clone(), net, least_chance: params.least_chance, finds_singletons }
        };
        cross_fit(&Vec::from_iter(&lessons), folds, fit, |detector, lesson| {
            detector.find_among(&lesson.phrases)
        })
    }

    pub fn is_whole(&self) -> bool {
        [self.net.inputs(), self.net.outputs()] == [self.cues.len() as usize, OUTPUTS]
    }

    /// The likely mentions of a document that has syntax. Its own mentions are not read.
    pub fn find(&self, document: &Document) -> Mentions {
        self.find_among(&Phrases::new(document))
    }

    fn find_among(&self, phrases: &Phrases) -> Mentions {
        let batches: Vec<_> = stretches(phrases.words.len() as usize, BATCH).collect();
        let found = batches.into_par_iter().map_init(Pass::default, |pass, words| {
            self.find_in(
                phrases,
                phrases.anchors(words.start as u32..words.end as u32).collect(),
                pass,
            )
        });
        let (spans, chances) = spans::nested(found.flatten_iter().collect());
        Mentions { spans, chances, found_in: Some(Arc::clone(&phrases.words)) }
    }

    fn find_in(
        &self,
        phrases: &Phrases,
        anchors: Vec<Anchor>,
        pass: &mut Pass,
    ) -> Vec<(Mention, f32)> {
        let mut cues = Vec::new();
        pass.clear();
        let mut parts = Vec::with_capacity(anchors.len());
        for anchor in anchors {
            phrases.anchor_cues(anchor, &mut cues);
            self.cues.inputs(&mut cues, &mut pass.inputs);
            let part = pass.end_part();
            pass.end_row([Some(part), None]);
            parts.push((anchor, part));
        }
        let chances =
            pass.forward(&self.net).chunks(OUTPUTS).map(|outputs| sigmoid(outputs[IS_MENTION]));
        let likely: Vec<_> =
            parts.into_iter().zip(chances).filter(|it| it.1 >= self.least_chance).collect();

        pass.clear_rows();
        let mut edges = Lists::default();
        for &((anchor, part), _) in &likely {
            for side in 0..2 {
                edges.items.extend(phrases.edges(anchor, side));
                edges.close();
                for &edge in edges.get(edges.len() - 1) {
                    phrases.edge_cues(anchor, side, edge, &mut cues);
                    self.cues.inputs(&mut cues, &mut pass.inputs);
                    pass.end_row([Some(part), None]);
                }
            }
        }
        let rows = pass.forward(&self.net).as_chunks::<OUTPUTS>().0;
        let mention = |(at, ((anchor, _), chance)): (usize, ((Anchor, _), f32))| {
            let [first, last] = [0, 1].map(|side| {
                let by_logit =
                    |&a: &usize, &b: &usize| rows[a][IS_EDGE].total_cmp(&rows[b][IS_EDGE]);
                edges
                    .range(2 * at + side)
                    .max_by(by_logit)
                    .map_or(anchor.head, |it| edges.items[it])
            });
            (Mention::new(first..last + 1, anchor.head), chance)
        };
        likely.into_iter().enumerate().map(mention).collect()
    }
}

/// The network's outputs: an anchor's row has the first, and an edge's row the second.
const IS_MENTION: usize = 0;
const IS_EDGE: usize = 1;
const OUTPUTS: usize = 2;

fn fit(params: &NetParams, cues: u32, lessons: &[&Lesson], rng: &mut Rng) -> Net {
    let mut examples: Vec<_> = lessons
        .iter()
        .flat_map(|&lesson| lesson.anchors.iter().map(move |it| (lesson, it)))
        .collect();
    let (mut pass, mut logits) = (Pass::default(), Vec::new());
    params.fit([cues, OUTPUTS as u32], &mut examples, STEP, rng, |trainer, examples, dropout| {
        pass.clear();
        for (lesson, anchor) in examples {
            dropout.inputs(lesson.cues.get(anchor.list), 0, &mut pass.inputs);
            let part = pass.end_part();
            pass.end_row([Some(part), None]);
            for list in anchor.choices.iter().flat_map(|choice| choice.lists.clone()) {
                Dropout::none().inputs(lesson.cues.get(list), 0, &mut pass.inputs);
                pass.end_row([Some(part), None]);
            }
        }
        let mut rows = pass.forward(trainer.net()).as_chunks_mut::<OUTPUTS>().0;
        for (_, anchor) in examples {
            let own = rows.split_off_first_mut().expect("a row for each anchor");
            *own = [sigmoid(own[IS_MENTION]) - f32::from(anchor.is_mention), 0.0];
            for choice in &anchor.choices {
                let edges = rows.split_off_mut(..choice.lists.len()).expect("a row for each edge");
                logits.clear();
                logits.extend(edges.iter().map(|row| row[IS_EDGE]));
                choice_slopes(&mut logits, |edge| edge == choice.right);
                edges.iter_mut().zip(&logits).for_each(|(row, &slope)| *row = [0.0, slope]);
            }
        }
        pass.backward(trainer);
    })
}
