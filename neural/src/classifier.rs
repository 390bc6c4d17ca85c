//! The type classifier. It reads one mention, and predicts its entity type and whether its entity
//! has an earlier and a later mention.

use corefgym_common::Rng;
use corefgym_learn::net::Net;
use ndarray::Array2;

use crate::encoding::Encoding;
use crate::fitting::{Dropout, NetParams, choice_gradients, sigmoid, softmax};
use crate::pass::{Pass, batch_ranges};
use crate::training::TrainingDocument;

/// GUM's entity types. A corpus with other types, or none, trains only the links.
pub(crate) const TYPES: [&str; 10] = [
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

/// The probability of each type, then of an earlier mention of its entity, and of a later one.
pub(crate) const OUTPUTS: usize = TYPES.len() + 2;

const BATCH: usize = 64;

pub(crate) fn train(
    params: &NetParams,
    inputs: u32,
    annotated: &[&TrainingDocument],
    rng: &mut Rng,
) -> Net {
    let mut examples: Vec<_> = annotated
        .iter()
        .flat_map(|&document| (0..document.encoding.len()).map(move |at| (document, at)))
        .collect();
    let mut pass = Pass::default();
    params.fit([inputs, OUTPUTS as u32], &mut examples, BATCH, rng, |trainer, examples, dropout| {
        pass.clear();
        for &(document, at) in examples {
            document.encoding.mention_inputs(at, 0, dropout, &mut pass.inputs);
            pass.end_row([None; 2]);
        }
        for (&(document, at), outputs) in
            examples.iter().zip(pass.forward(trainer.net()).chunks_mut(OUTPUTS))
        {
            let (types, links) = outputs.split_at_mut(TYPES.len());
            match document.types[at] {
                Some(right) => choice_gradients(types, |choice| choice == right),
                None => types.fill(0.0),
            }
            for (logit, is_linked) in links.iter_mut().zip(document.is_linked[at]) {
                *logit = sigmoid(*logit) - f32::from(is_linked);
            }
        }
        pass.backward(trainer);
    })
}

/// A row of [`OUTPUTS`] for each mention.
pub(crate) fn predict(net: &Net, encoding: &Encoding) -> Array2<f32> {
    let (mut pass, mut classes) = (Pass::default(), Vec::new());
    for mentions in batch_ranges(encoding.len(), BATCH) {
        pass.clear();
        for at in mentions {
            encoding.mention_inputs(at, 0, &mut Dropout::none(), &mut pass.inputs);
            pass.end_row([None; 2]);
        }
        for outputs in pass.forward(net).chunks_mut(OUTPUTS) {
            let (types, links) = outputs.split_at_mut(TYPES.len());
            softmax(types);
            links.iter_mut().for_each(|logit| *logit = sigmoid(*logit));
            classes.extend_from_slice(outputs);
        }
    }
    Array2::from_shape_vec((encoding.len(), OUTPUTS), classes).expect("a row for each mention")
}
