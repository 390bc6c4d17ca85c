//! A first guess at each mention on its own: its entity type, and whether it is linked at all.

use corefgym_agents::Rng;
use corefgym_learn::net::Net;
use ndarray::Array2;

use super::Evidence;
use super::training::Lesson;
use crate::fitting::{Dropout, NetParams, choice_slopes, sigmoid, softmax};
use crate::pass::{Pass, stretches};

/// GUM's entity types. A corpus with other types, or none, trains only the links.
pub(super) const TYPES: [&str; 10] = [
    "person",
    "place",
    "organization",
    "object",
    "event",
    "time",
    "substance",
    "animal",
    "plant",
    "abstract",
];

/// The chance of each type, then of an earlier mention of its entity, and of a later one.
pub(super) const GUESSES: usize = TYPES.len() + 2;

const BATCH: usize = 64;

pub(super) fn train(params: &NetParams, inputs: u32, lessons: &[&Lesson], rng: &mut Rng) -> Net {
    let mut examples: Vec<_> = lessons
        .iter()
        .flat_map(|&lesson| (0..lesson.evidence.len()).map(move |at| (lesson, at)))
        .collect();
    let mut pass = Pass::default();
    params.fit([inputs, GUESSES as u32], &mut examples, BATCH, rng, |trainer, examples, dropout| {
        pass.clear();
        for &(lesson, at) in examples {
            lesson.evidence.mention_inputs(at, 0, dropout, &mut pass.inputs);
            pass.end_row([None; 2]);
        }
        for (&(lesson, at), outputs) in
            examples.iter().zip(pass.forward(trainer.net()).chunks_mut(GUESSES))
        {
            let (types, links) = outputs.split_at_mut(TYPES.len());
            match lesson.types[at] {
                Some(right) => choice_slopes(types, |choice| choice == right),
                None => types.fill(0.0),
            }
            for (logit, is_linked) in links.iter_mut().zip(lesson.is_linked[at]) {
                *logit = sigmoid(*logit) - f32::from(is_linked);
            }
        }
        pass.backward(trainer);
    })
}

/// A row of [`GUESSES`] for each mention.
pub(super) fn guess(net: &Net, evidence: &Evidence) -> Array2<f32> {
    let (mut pass, mut guesses) = (Pass::default(), Vec::new());
    for mentions in stretches(evidence.len(), BATCH) {
        pass.clear();
        for at in mentions {
            evidence.mention_inputs(at, 0, &mut Dropout::none(), &mut pass.inputs);
            pass.end_row([None; 2]);
        }
        for outputs in pass.forward(net).chunks_mut(GUESSES) {
            let (types, links) = outputs.split_at_mut(TYPES.len());
            softmax(types);
            links.iter_mut().for_each(|logit| *logit = sigmoid(*logit));
            guesses.extend_from_slice(outputs);
        }
    }
    Array2::from_shape_vec((evidence.len(), GUESSES), guesses).expect("a row for each mention")
}
