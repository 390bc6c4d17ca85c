//! Scores each candidate antecedent of each mention, against the others and against none.
//!
//! A link's first layer is the sum of three parts: the later mention's, the earlier one's, and the
//! pair's. Each mention's parts are summed once for a whole batch.

use std::borrow::Borrow;
use std::ops::Range;

use corefgym_agents::Rng;
use corefgym_learn::net::Net;
use hashbrown::HashMap;
use ndarray::Array2;
use rayon::prelude::*;

use super::evidence::{Evidence, LinkCues};
use super::typer::{GUESSES, TYPES};
use crate::fitting::{Dropout, NetParams, choice_slopes, sigmoid, softmax};
use crate::pass::{Pass, stretches};

/// Mentions that are scored together, in training and in use.
const TRAINING_BATCH: usize = 16;
const BATCH: usize = 64;
const BATCHES_A_STEP: usize = 2;
const HINTS_A_BATCH: usize = 8;

/// The weight of the pairwise loss beside the ranking loss.
const PAIRWISE_WEIGHT: f32 = 0.1;

/// The scale of an input that stands alone against dozens of cues.
const EMPHASIS: f32 = 4.0;

/// Where each kind of input starts among the network's.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub mention_inputs: u32,
    pub link_cues: u32,
}

impl Layout {
    fn mention_width(self) -> u32 {
        self.mention_inputs + GUESSES as u32
    }

    fn links_at(self) -> u32 {
        2 * self.mention_width()
    }

    /// Marks the row that stands for having no antecedent. The types' agreement follows it.
    fn no_link(self) -> u32 {
        self.links_at() + self.link_cues
    }

    pub fn inputs(self) -> u32 {
        self.no_link() + 2
    }

    /// Gives each mention of a batch a row for each of its links, and then one for none.
    fn fill(
        self,
        pass: &mut Pass,
        Reading { evidence, guesses, links }: Reading<'_>,
        batch: impl Iterator<Item = usize>,
        dropout: &mut Dropout<'_>,
    ) {
        let mut part = |pass: &mut Pass, mention: usize, offset: u32| {
            evidence.mention_inputs(mention, offset, dropout, &mut pass.inputs);
            pass.inputs
                .extend((offset + self.mention_inputs..).zip(guesses.row(mention).iter().copied()));
            pass.end_part()
        };
        let mut earlier_parts = HashMap::new();
        pass.clear();
        for later in batch {
            let later_part = part(pass, later, 0);
            for link in evidence.antecedents.range(later) {
                let earlier = evidence.antecedents.items[link] as usize;
                let earlier_part = *earlier_parts
                    .entry(earlier)
                    .or_insert_with(|| part(pass, earlier, self.mention_width()));
                Dropout::none().inputs(links.get(link), self.links_at(), &mut pass.inputs);
                pass.inputs
                    .push((self.no_link() + 1, EMPHASIS * type_agreement(guesses, earlier, later)));
                pass.end_row([Some(later_part), Some(earlier_part)]);
            }
            pass.inputs.push((self.no_link(), EMPHASIS));
            pass.end_row([Some(later_part), None]);
        }
    }
}

/// What the network makes of a document.
pub(super) struct LinkScores {
    /// By link: the chance that it is the later mention's choice.
    pub choice: Vec<f32>,
    /// By link: the chance that the two corefer.
    pub pairwise: Vec<f32>,
    /// By mention: the chance that it chooses no antecedent.
    pub no_link: Vec<f32>,
}

/// The chance that two mentions have the same type.
pub(super) fn type_agreement(guesses: &Array2<f32>, a: usize, b: usize) -> f32 {
    (0..TYPES.len()).map(|kind| guesses[[a, kind]] * guesses[[b, kind]]).sum()
}

/// One mention, with whether each of its links, and then having none, is right, if that is known.
pub(super) struct Question {
    pub later: usize,
    pub verdicts: Vec<Option<bool>>,
}

/// What the network reads of a document.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub evidence: &'a Evidence,
    pub guesses: &'a Array2<f32>,
    pub links: &'a LinkCues,
}

/// Some questions about one document.
#[derive(Clone, Copy)]
pub(super) struct Exercise<'a> {
    pub reading: Reading<'a>,
    pub questions: &'a [Question],
}

/// A question for each mention, given its entity.
pub(super) fn questions(evidence: &Evidence, entities: &[u32]) -> Vec<Question> {
    let question = |later: usize| {
        let corefers = |&earlier: &u32| Some(entities[earlier as usize] == entities[later]);
        let mut verdicts: Vec<_> = evidence.antecedents.get(later).iter().map(corefers).collect();
        verdicts.push(Some(!verdicts.contains(&Some(true))));
        Question { later, verdicts }
    };
    (0..evidence.len()).map(question).collect()
}

pub(super) fn train(
    params: &NetParams,
    layout: Layout,
    documents: &[Exercise<'_>],
    hints: &[Exercise<'_>],
    rng: &mut Rng,
) -> Net {
    let batches = documents.iter().flat_map(|&Exercise { reading, questions }| {
        questions.chunks(TRAINING_BATCH).map(move |questions| vec![Exercise { reading, questions }])
    });
    let mut examples: Vec<_> =
        batches.chain(hints.chunks(HINTS_A_BATCH).map(<[_]>::to_vec)).collect();
    let mut pass = Pass::default();
    params.fit(
        [layout.inputs(), 2],
        &mut examples,
        BATCHES_A_STEP,
        rng,
        |trainer, examples, dropout| {
            for Exercise { reading, questions } in examples.iter().flatten() {
                layout.fill(&mut pass, *reading, questions.iter().map(|it| it.later), dropout);
                let mut rows = pass.forward(trainer.net()).as_chunks_mut().0;
                for Question { verdicts, .. } in *questions {
                    slopes(
                        rows.split_off_mut(..verdicts.len()).expect("a row for each choice"),
                        verdicts,
                    );
                }
                pass.backward(trainer);
            }
        },
    )
}

/// Replaces one mention's outputs by the slopes of both losses. Unknown links take part in neither.
fn slopes(rows: &mut [[f32; 2]], verdicts: &[Option<bool>]) {
    let mut logits: Vec<_> = rows
        .iter()
        .zip(verdicts)
        .map(|(row, verdict)| verdict.map_or(f32::MIN, |_| row[0]))
        .collect();
    choice_slopes(&mut logits, |choice| verdicts[choice] == Some(true));
    for (choice, row) in rows.iter_mut().enumerate() {
        let of_link = verdicts[choice].filter(|_| choice + 1 < verdicts.len());
        *row = [
            logits[choice],
            of_link
                .map_or(0.0, |is_right| PAIRWISE_WEIGHT * (sigmoid(row[1]) - f32::from(is_right))),
        ];
    }
}

/// Scores every link. `links` gives the cues of at least those of some mentions.
pub(super) fn score<L: Borrow<LinkCues>>(
    net: &Net,
    layout: Layout,
    evidence: &Evidence,
    guesses: &Array2<f32>,
    links: impl Fn(Range<usize>) -> L + Sync,
) -> LinkScores {
    let mut scores = LinkScores {
        choice: vec![0.0; evidence.antecedents.items.len()],
        pairwise: vec![0.0; evidence.antecedents.items.len()],
        no_link: vec![0.0; evidence.len()],
    };
    let (mut choice, mut pairwise) = (&mut scores.choice[..], &mut scores.pairwise[..]);
    let with_outputs = |(batch, no_link): (Range<usize>, _)| {
        let count = batch.clone().map(|later| evidence.antecedents.range(later).len()).sum();
        (batch, no_link, choice.split_off_mut(..count).zip(pairwise.split_off_mut(..count)))
    };
    let batches = stretches(evidence.len(), BATCH).zip(scores.no_link.chunks_mut(BATCH));
    let batches: Vec<_> = batches.map(with_outputs).collect();
    batches.into_par_iter().for_each_init(Pass::default, |pass, (batch, no_link, of_links)| {
        let links = links(batch.clone());
        let reading = Reading { evidence, guesses, links: links.borrow() };
        layout.fill(pass, reading, batch.clone(), &mut Dropout::none());

        let (choice, pairwise) = of_links.expect("a score for each link");
        let (mut outputs, mut chances) = (pass.forward(net).as_chunks::<2>().0, Vec::new());
        let mut scores = choice.iter_mut().zip(pairwise);
        for (later, no_link) in batch.zip(no_link) {
            let count = evidence.antecedents.range(later).len();
            let rows = outputs.split_off(..=count).expect("a row for each choice");
            chances.clear();
            chances.extend(rows.iter().map(|row| row[0]));
            softmax(&mut chances);
            *no_link = chances[count];
            for (link, (choice, pairwise)) in scores.by_ref().take(count).enumerate() {
                (*choice, *pairwise) = (chances[link], sigmoid(rows[link][1]));
            }
        }
    });
    scores
}
