//! The type classifier. It reads one mention, and predicts its entity type and whether its entity
//! has an earlier and a later mention.

use corefgym_common::Rng;
use corefgym_learn::net::Net;
use ndarray::Array2;
use serde::Serialize;

use crate::encoding::Encoding;
use crate::fitting::{Dropout, NetParams, choice_gradients, sigmoid, softmax};
use crate::pass::{Pass, batch_ranges};
use crate::training::TrainingDocument;

/// What kind of thing an entity is. These are GUM's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are the definitions")]
pub enum EntityType {
    Person,
    Place,
    Organization,
    Object,
    Event,
    Time,
    Substance,
    Animal,
    Plant,
    Abstract,
}

impl EntityType {
    /// Its name in lower case, as in GUM and CorefUD.
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Place => "place",
            Self::Organization => "organization",
            Self::Object => "object",
            Self::Event => "event",
            Self::Time => "time",
            Self::Substance => "substance",
            Self::Animal => "animal",
            Self::Plant => "plant",
            Self::Abstract => "abstract",
        }
    }
}

impl std::fmt::Display for EntityType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// In the order of the outputs. A corpus with other types, or none, trains only the last two outputs.
pub(crate) const TYPES: [EntityType; 10] = {
    use EntityType::*;
    [Person, Place, Organization, Object, Event, Time, Substance, Animal, Plant, Abstract]
};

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

/// Whether the network was trained on any types.
pub(crate) fn has_types(net: &Net) -> bool {
    net.output_biases()[..TYPES.len()].iter().any(|&bias| bias != 0.0)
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
