//! Scores each candidate antecedent of each mention, against the others and against none.
//!
//! A link's first layer is the sum of three parts: the later mention's, the earlier one's, and the
//! pair's. Each mention's parts are summed once for a whole passage.

use std::ops::Range;

use corefgym_agents::Rng;
use corefgym_learn::net::Net;
use hashbrown::HashMap;
use ndarray::Array2;

use super::typer::{GUESSES, TYPES};
use super::{Evidence, Lesson};
use crate::fitting::{Dropout, NetParams, choice_slopes, sigmoid, softmax};
use crate::pass::{Pass, stretches};

/// Mentions that are scored together, in training and in use.
const TRAINING_PASSAGE: usize = 16;
const PASSAGE: usize = 64;
const PASSAGES_A_STEP: usize = 2;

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

    /// Gives each mention of a passage a row for each of its links, and then one for none.
    fn fill(
        self,
        pass: &mut Pass,
        evidence: &Evidence,
        guesses: &Array2<f32>,
        passage: Range<usize>,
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
        for later in passage {
            let later_part = part(pass, later, 0);
            for link in evidence.antecedents.range(later) {
                let earlier = evidence.antecedents.items[link] as usize;
                let earlier_part = *earlier_parts
                    .entry(earlier)
                    .or_insert_with(|| part(pass, earlier, self.mention_width()));
                Dropout::none().inputs(
                    evidence.link_cues.get(link),
                    self.links_at(),
                    &mut pass.inputs,
                );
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
#[derive(Clone, Default)]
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

pub(super) fn train(
    params: &NetParams,
    layout: Layout,
    lessons: &[(&Lesson, &Array2<f32>)],
    rng: &mut Rng,
) -> Net {
    let each = lessons.iter().flat_map(|&lesson| {
        stretches(lesson.0.evidence.len(), TRAINING_PASSAGE).map(move |it| (lesson, it))
    });
    let (mut examples, mut pass, mut logits) = (Vec::from_iter(each), Pass::default(), Vec::new());
    params.fit(
        [layout.inputs(), 2],
        &mut examples,
        PASSAGES_A_STEP,
        rng,
        |trainer, examples, dropout| {
            for ((Lesson { evidence, gold, .. }, guesses), passage) in examples {
                layout.fill(&mut pass, evidence, guesses, passage.clone(), dropout);
                let mut outputs = pass.forward(trainer.net()).as_chunks_mut::<2>().0;
                for later in passage.clone() {
                    let antecedents = evidence.antecedents.get(later);
                    let corefers = |choice: usize| {
                        antecedents
                            .get(choice)
                            .is_some_and(|&at| gold.ids()[at as usize] == gold.ids()[later])
                    };
                    let is_new = !(0..antecedents.len()).any(corefers);
                    let rows =
                        outputs.split_off_mut(..=antecedents.len()).expect("a row for each choice");
                    logits.clear();
                    logits.extend(rows.iter().map(|row| row[0]));
                    choice_slopes(&mut logits, |choice| {
                        if choice == antecedents.len() { is_new } else { corefers(choice) }
                    });
                    for (choice, (row, &slope)) in rows.iter_mut().zip(&logits).enumerate() {
                        let weight =
                            if choice == antecedents.len() { 0.0 } else { PAIRWISE_WEIGHT };
                        *row = [slope, weight * (sigmoid(row[1]) - f32::from(corefers(choice)))];
                    }
                }
                pass.backward(trainer);
            }
        },
    )
}

pub(super) fn score(
    net: &Net,
    layout: Layout,
    evidence: &Evidence,
    guesses: &Array2<f32>,
) -> LinkScores {
    let (mut scores, mut pass) = (LinkScores::default(), Pass::default());
    for passage in stretches(evidence.len(), PASSAGE) {
        layout.fill(&mut pass, evidence, guesses, passage.clone(), &mut Dropout::none());
        let mut outputs = pass.forward(net).as_chunks::<2>().0;
        for links in passage.map(|later| evidence.antecedents.range(later)) {
            let rows = outputs.split_off(..=links.len()).expect("a row for each choice");
            scores.choice.extend(rows.iter().map(|row| row[0]));
            softmax(&mut scores.choice[links.start..]);
            scores.no_link.extend(scores.choice.pop());
            scores.pairwise.extend(rows[..links.len()].iter().map(|row| sigmoid(row[1])));
        }
    }
    scores
}
