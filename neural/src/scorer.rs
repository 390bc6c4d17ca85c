//! The antecedent scorer: a mention-ranking model, with a second output for pairwise coreference.
//!
//! A link's first layer is the sum of three parts: the later mention's, the earlier one's, and the
//! pair's. Each mention's parts are summed once for a whole batch.

use std::borrow::Borrow;
use std::ops::Range;

use corefgym_common::Rng;
use corefgym_learn::net::Net;
use hashbrown::HashMap;
use ndarray::Array2;
use rayon::prelude::*;

use crate::classifier::{OUTPUTS, TYPES};
use crate::encoding::{Encoding, LinkFeatures};
use crate::fitting::{Dropout, NetParams, choice_gradients, sigmoid, softmax};
use crate::pass::{Pass, batch_ranges};
use crate::prior;

/// The mentions that are scored together, in training and at prediction time.
const TRAINING_BATCH: usize = 16;
const BATCH: usize = 64;
const BATCHES_A_STEP: usize = 2;

/// The weight of the pairwise loss beside the ranking loss.
const PAIRWISE_WEIGHT: f32 = 0.1;

/// Scales up two single inputs, which dozens of active features would otherwise drown out.
const EMPHASIS: f32 = 4.0;

/// Where each kind of input starts among the network's.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub mention_inputs: u32,
    pub link_features: u32,
    /// Whether a tuned encoder has scored the links first.
    pub has_prior: bool,
}

impl Layout {
    fn mention_width(self) -> u32 {
        self.mention_inputs + OUTPUTS as u32
    }

    fn links_at(self) -> u32 {
        2 * self.mention_width()
    }

    /// Marks the row that stands for having no antecedent. The types' agreement follows it, and then
    /// any scores of the encoder's.
    fn no_link(self) -> u32 {
        self.links_at() + self.link_features
    }

    pub fn inputs(self) -> u32 {
        self.no_link() + 2 + u32::from(self.has_prior) * prior::INPUTS
    }

    /// Gives each mention of a batch a row for each of its links, and then one for none.
    fn fill(
        self,
        pass: &mut Pass,
        ScorerInput { encoding, classes, links }: ScorerInput<'_>,
        batch: impl Iterator<Item = usize>,
        dropout: &mut Dropout<'_>,
    ) {
        let mut part = |pass: &mut Pass, mention: usize, offset: u32| {
            encoding.mention_inputs(mention, offset, dropout, &mut pass.inputs);
            pass.inputs
                .extend((offset + self.mention_inputs..).zip(classes.row(mention).iter().copied()));
            pass.end_part()
        };
        let mut earlier_parts = HashMap::new();
        pass.clear();
        for later in batch {
            let later_part = part(pass, later, 0);
            for link in encoding.antecedents.range(later) {
                let earlier = encoding.antecedents.items[link] as usize;
                let earlier_part = *earlier_parts
                    .entry(earlier)
                    .or_insert_with(|| part(pass, earlier, self.mention_width()));
                Dropout::none().inputs(links.get(link), self.links_at(), &mut pass.inputs);
                pass.inputs
                    .push((self.no_link() + 1, EMPHASIS * type_agreement(classes, earlier, later)));
                let prior = encoding.prior.as_ref().map(|it| it.links[link]);
                pass.inputs
                    .extend((self.no_link() + 2..).zip(prior.iter().flat_map(|it| it.inputs())));
                pass.end_row([Some(later_part), Some(earlier_part)]);
                pass.offset_row(prior.map(|it| it.logits));
            }
            pass.inputs.push((self.no_link(), EMPHASIS));
            pass.end_row([Some(later_part), None]);
        }
    }
}

/// The scorer's outputs for a document.
pub(crate) struct LinkScores {
    /// By link: the probability that it is the later mention's choice.
    pub choice: Vec<f32>,
    /// By link: the probability that the two corefer.
    pub pairwise: Vec<f32>,
    /// By mention: the probability that it chooses no antecedent.
    pub no_link: Vec<f32>,
}

/// The probability that two mentions have the same type.
pub(crate) fn type_agreement(classes: &Array2<f32>, a: usize, b: usize) -> f32 {
    (0..TYPES.len()).map(|kind| classes[[a, kind]] * classes[[b, kind]]).sum()
}

/// The labels of one mention: whether each of its links is right, and last whether having none is.
/// `None` is unknown.
pub(crate) struct Target {
    pub later: usize,
    pub labels: Vec<Option<bool>>,
}

/// What the network reads of a document.
#[derive(Clone, Copy)]
pub(crate) struct ScorerInput<'a> {
    pub encoding: &'a Encoding,
    pub classes: &'a Array2<f32>,
    pub links: &'a LinkFeatures,
}

/// Some targets of one document.
#[derive(Clone, Copy)]
pub(crate) struct Examples<'a> {
    pub input: ScorerInput<'a>,
    pub targets: &'a [Target],
}

/// A target for each mention, given its entity.
pub(crate) fn targets(encoding: &Encoding, entities: &[u32]) -> Vec<Target> {
    let target = |later: usize| {
        let corefers = |&earlier: &u32| Some(entities[earlier as usize] == entities[later]);
        let mut labels: Vec<_> = encoding.antecedents.get(later).iter().map(corefers).collect();
        labels.push(Some(!labels.contains(&Some(true))));
        Target { later, labels }
    };
    (0..encoding.len()).map(target).collect()
}

pub(crate) fn train<'a>(
    params: &NetParams,
    layout: Layout,
    documents: impl Iterator<Item = &'a Examples<'a>>,
    rng: &mut Rng,
) -> Net {
    // A batch is a run of one document's mentions, or several short runs of detected mentions,
    // which excerpts and hints give by the thousand.
    let (mut examples, mut short) = (Vec::new(), Vec::new());
    for &Examples { input, targets } in documents {
        for targets in targets.chunks(TRAINING_BATCH) {
            short.push(Examples { input, targets });
            let count: usize = short.iter().map(|it| it.targets.len()).sum();
            if 2 * count > TRAINING_BATCH || !input.encoding.is_detected {
                examples.push(std::mem::take(&mut short));
            }
        }
    }
    examples.extend((!short.is_empty()).then_some(short));
    let mut pass = Pass::default();
    params.fit(
        [layout.inputs(), 2],
        &mut examples,
        BATCHES_A_STEP,
        rng,
        |trainer, examples, dropout| {
            for Examples { input, targets } in examples.iter().flatten() {
                layout.fill(&mut pass, *input, targets.iter().map(|it| it.later), dropout);
                let mut rows = pass.forward(trainer.net()).as_chunks_mut().0;
                for Target { labels, .. } in *targets {
                    gradients(
                        rows.split_off_mut(..labels.len()).expect("a row for each choice"),
                        labels,
                    );
                }
                pass.backward(trainer);
            }
        },
    )
}

/// Replaces one mention's outputs by the gradients of both losses. Unknown links take part in neither.
fn gradients(rows: &mut [[f32; 2]], labels: &[Option<bool>]) {
    let mut logits: Vec<_> =
        rows.iter().zip(labels).map(|(row, label)| label.map_or(f32::MIN, |_| row[0])).collect();
    choice_gradients(&mut logits, |choice| labels[choice] == Some(true));
    for (choice, row) in rows.iter_mut().enumerate() {
        let of_link = labels[choice].filter(|_| choice + 1 < labels.len());
        *row = [
            logits[choice],
            of_link
                .map_or(0.0, |is_right| PAIRWISE_WEIGHT * (sigmoid(row[1]) - f32::from(is_right))),
        ];
    }
}

/// Scores every link. `links` gives the features of at least those of some mentions.
pub(crate) fn score<L: Borrow<LinkFeatures>>(
    net: &Net,
    layout: Layout,
    encoding: &Encoding,
    classes: &Array2<f32>,
    links: impl Fn(Range<usize>) -> L + Sync,
) -> LinkScores {
    let mut scores = LinkScores {
        choice: vec![0.0; encoding.antecedents.items.len()],
        pairwise: vec![0.0; encoding.antecedents.items.len()],
        no_link: vec![0.0; encoding.len()],
    };
    let (mut choice, mut pairwise) = (&mut scores.choice[..], &mut scores.pairwise[..]);
    let with_outputs = |(batch, no_link): (Range<usize>, _)| {
        let count = batch.clone().map(|later| encoding.antecedents.range(later).len()).sum();
        (batch, no_link, choice.split_off_mut(..count).zip(pairwise.split_off_mut(..count)))
    };
    let batches = batch_ranges(encoding.len(), BATCH).zip(scores.no_link.chunks_mut(BATCH));
    let batches: Vec<_> = batches.map(with_outputs).collect();
    batches.into_par_iter().for_each_init(Pass::default, |pass, (batch, no_link, of_links)| {
        let links = links(batch.clone());
        let input = ScorerInput { encoding, classes, links: links.borrow() };
        layout.fill(pass, input, batch.clone(), &mut Dropout::none());

        let (choice, pairwise) = of_links.expect("a score for each link");
        let (mut outputs, mut probabilities) = (pass.forward(net).as_chunks::<2>().0, Vec::new());
        let mut scores = choice.iter_mut().zip(pairwise);
        for (later, no_link) in batch.zip(no_link) {
            let count = encoding.antecedents.range(later).len();
            let rows = outputs.split_off(..=count).expect("a row for each choice");
            probabilities.clear();
            probabilities.extend(rows.iter().map(|row| row[0]));
            softmax(&mut probabilities);
            *no_link = probabilities[count];
            for (link, (choice, pairwise)) in scores.by_ref().take(count).enumerate() {
                (*choice, *pairwise) = (probabilities[link], sigmoid(rows[link][1]));
            }
        }
    });
    scores
}
