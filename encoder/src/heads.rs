//! The heads of a tuned encoder, which score mentions and links.
//!
//! `examples/build_models/network.py` is the same network in PyTorch, for training.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use corefgym_corpus::Document;
use hashbrown::HashMap;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Softmax};

use crate::Error;
use crate::linear::{Linear, Parameters, Precision};
use crate::tensors::Tensors;

const SCHEMES: [&str; 3] = ["gum", "ontonotes", "litbank"];
const TYPES: usize = 10;

/// The length of a word's vector.
pub(crate) const VECTOR: usize = 512;
/// A pair has this many dot products of a query and a key, each of this length.
const DOT_PRODUCTS: usize = 8;
const DOT_SIZE: usize = 32;
/// The width of a pair's hidden layer.
const PAIR: usize = 64;
/// What a mention brings to a pair, as the later one or as the earlier.
const ROLE: usize = DOT_PRODUCTS * DOT_SIZE + PAIR;
/// How many values each of [`pair_features`] has.
const PAIR_FEATURES: [u32; 4] = [12, 5, 2, 3];

/// A word's predictions: its mention logit under the chosen scheme and under GUM's, in units of
/// [`LOGIT_SCALE`], and the probability of each entity type.
pub(crate) type Predictions = [f32; 2 + TYPES];
pub(crate) const LOGIT_SCALE: f32 = 3.0;

pub(crate) struct Heads {
    scheme: usize,
    vector: Linear,
    word: Linear,
    roles: Linear,
    /// A pair's hidden layer: its biases, and what each dot product and each feature's value adds.
    pair_biases: [f32; PAIR],
    dot_weights: [[f32; PAIR]; DOT_PRODUCTS],
    feature_weights: Vec<[f32; PAIR]>,
    /// The scheme's two link logits: the weights of the hidden layer and the dot products, and a bias.
    link: [(Vec<f32>, f32); 2],
}

impl Heads {
    pub fn read(tensors: &Tensors<'_>, width: usize, scheme: &str) -> Result<Self, Error> {
        let unknown = || Error::Setting { name: "heads", allowed: SCHEMES[..2].join(" or ") };
        let scheme = SCHEMES[..2].iter().position(|&it| it == scheme).ok_or_else(unknown)?;
        let read = |name, shape| Parameters::read(tensors, &format!("heads.{name}"), shape);
        let linear = |name, shape| read(name, shape).map(|it| Linear::new(it, Precision::Float32));
        let pair = read("pair", [PAIR, DOT_PRODUCTS])?;
        let link = read("link", [2 * SCHEMES.len(), PAIR + DOT_PRODUCTS])?;
        let features = [PAIR_FEATURES.iter().sum::<u32>() as usize, PAIR];
        let output = |at| {
            (
                link.weights[at * (PAIR + DOT_PRODUCTS)..][..PAIR + DOT_PRODUCTS].to_vec(),
                link.biases[at],
            )
        };
        Ok(Self {
            scheme,
            vector: linear("vector", [VECTOR, width])?,
            word: linear("word", [SCHEMES.len() + TYPES, VECTOR])?,
            roles: linear("roles", [2 * ROLE, VECTOR])?,
            pair_biases: std::array::from_fn(|unit| pair.biases[unit]),
            dot_weights: std::array::from_fn(|dot| {
                std::array::from_fn(|unit| pair.weights[unit * DOT_PRODUCTS + dot])
            }),
            feature_weights: tensors.get("heads.features", &features)?.as_chunks().0.to_vec(),
            link: [2 * scheme, 2 * scheme + 1].map(output),
        })
    }

    /// Each word's vector, from its state in the transformer's last layer.
    pub fn vectors(&self, states: &[f32]) -> Vec<f32> {
        let mut vectors = self.vector.apply(states);
        Gelu {}.map_mut(&mut vectors);
        vectors
    }

    pub fn predictions(&self, vectors: &[f32]) -> Vec<Predictions> {
        let predict = |outputs: &mut [f32]| {
            let (mentions, types) = outputs.split_at_mut(SCHEMES.len());
            let logits = [self.scheme, 0].map(|scheme| mentions[scheme] / LOGIT_SCALE);
            let types = Softmax::new_mut(types).dispatch();
            std::array::from_fn(|at| if at < 2 { logits[at] } else { types[at - 2] })
        };
        self.word.apply(vectors).chunks_mut(self.word.outputs()).map(predict).collect()
    }

    /// The two logits of each pair of an earlier and a later word.
    pub fn link_logits(
        &self,
        pairs: &[[u32; 2]],
        numbers: &[[u32; 3]],
        vectors: impl FnOnce(&[u32]) -> Vec<f32>,
    ) -> Vec<[f32; 2]> {
        let (mut words, mut places) = (Vec::new(), HashMap::new());
        let mut place = |word: u32| {
            *places.entry(word).or_insert_with(|| {
                words.push(word);
                words.len() - 1
            })
        };
        let rows = Vec::from_iter(pairs.iter().map(|pair| pair.map(&mut place)));
        let roles = self.roles.apply(&vectors(&words));
        let (roles, mut logits) = (roles.as_chunks::<ROLE>().0, Vec::with_capacity(pairs.len()));
        dispatch!(instruction_set(), _ => for (&pair, [earlier, later]) in pairs.iter().zip(rows) {
            let features = pair_features(pair, numbers);
            logits.push(self.pair_logits(&roles[2 * later], &roles[2 * earlier + 1], features));
        });
        logits
    }

    #[inline(always)]
    fn pair_logits(
        &self,
        later: &[f32; ROLE],
        earlier: &[f32; ROLE],
        features: [u32; 4],
    ) -> [f32; 2] {
        let [(queries, as_later), (keys, as_earlier)] =
            [later.split_at(ROLE - PAIR), earlier.split_at(ROLE - PAIR)];
        let (mut hidden, mut dots) = (self.pair_biases, [0.0; DOT_PRODUCTS]);
        add(&mut hidden, as_later, 1.0);
        add(&mut hidden, as_earlier, 1.0);
        let mut first = 0;
        for (value, values) in features.into_iter().zip(PAIR_FEATURES) {
            add(&mut hidden, &self.feature_weights[(first + value) as usize], 1.0);
            first += values;
        }
        for (at, product) in dots.iter_mut().enumerate() {
            let part = at * DOT_SIZE..(at + 1) * DOT_SIZE;
            *product = dot(&queries[part.clone()], &keys[part]) / (DOT_SIZE as f32).sqrt();
            add(&mut hidden, &self.dot_weights[at], *product);
        }
        hidden.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        let mut logits = [0.0; 2];
        for (logit, (weights, bias)) in logits.iter_mut().zip(&self.link) {
            *logit = bias + dot(&hidden, &weights[..PAIR]) + dot(&dots, &weights[PAIR..]);
        }
        logits
    }
}

#[inline(always)]
fn add(sums: &mut [f32; PAIR], values: &[f32], scale: f32) {
    sums.iter_mut().zip(&values[..PAIR]).for_each(|(sum, value)| *sum += scale * value);
}

/// It sums in eight lanes, which the compiler can vectorise.
#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// Two words' distance in words and in sentences, on a logarithmic scale, whether they have one form,
/// and whether they have no speakers, the same or different ones.
#[inline(always)]
fn pair_features([earlier, later]: [u32; 2], numbers: &[[u32; 3]]) -> [u32; 4] {
    let distance = |a: u32, b: u32, levels: u32| a.abs_diff(b).bit_width().min(levels - 1);
    let ([sentence, speaker, form], other) = (numbers[earlier as usize], numbers[later as usize]);
    [
        distance(earlier, later, PAIR_FEATURES[0]),
        distance(sentence, other[0], PAIR_FEATURES[1]),
        u32::from(form == other[2]),
        u32::from(speaker + other[1] > 0) + u32::from(speaker != other[1]),
    ]
}

/// For each word: the numbers of its sentence, of its speaker (0 for none) and of its lower-cased form.
/// The link head reads these beside the vectors.
pub fn word_numbers(document: &Document) -> Vec<[u32; 3]> {
    let (mut speakers, mut forms) = (HashMap::new(), HashMap::new());
    let mut numbers = Vec::with_capacity(document.words.len());
    for (number, sentence) in (0..).zip(&document.sentences) {
        let next = speakers.len() as u32 + 1;
        let speaker = sentence.speaker.as_ref().map_or(0, |it| *speakers.entry(it).or_insert(next));
        for word in sentence.words.clone() {
            let (next, form) =
                (forms.len() as u32, document.words[word as usize].form.to_lowercase());
            numbers.push([number, speaker, *forms.entry(form).or_insert(next)]);
        }
    }
    numbers
}
