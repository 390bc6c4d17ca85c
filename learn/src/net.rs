//! A small feed-forward network over sparse inputs.
//!
//! The first layer sums a row of weights for each active input, and ReLU layers follow. The caller
//! makes those first sums and supplies the loss's gradient, so one network serves regression,
//! classification and ranking, and a part that many examples share is summed only once.
//!
//! ```
//! use corefgym_learn::net::{Batch, Net, Trainer};
//! use rand::SeedableRng;
//!
//! // Exclusive or, by squared error.
//! let cases = [([0, 2], 0.0), ([0, 3], 1.0), ([1, 2], 1.0), ([1, 3], 0.0)];
//! let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
//! let (mut trainer, mut batch) = (Trainer::new(Net::new(4, &[32, 1], &mut rng)), Batch::default());
//! for _ in 0..300 {
//!     trainer.net().start(&mut batch, cases.len());
//!     for (row, (inputs, _)) in cases.iter().enumerate() {
//!         trainer.net().embed(&inputs.map(|index| (index, 1.0)), batch.sums(row));
//!     }
//!     trainer.net().forward(&mut batch);
//!     // Each output is replaced by the loss's slope.
//!     batch.outputs().iter_mut().zip(&cases).for_each(|(output, case)| *output -= case.1);
//!     let worst = batch.outputs().iter().fold(0f32, |worst, error| worst.max(error.abs()));
//!     trainer.backward(&mut batch);
//!     for (row, (inputs, _)) in cases.iter().enumerate() {
//!         trainer.backward_inputs(&inputs.map(|index| (index, 1.0)), batch.sums(row));
//!     }
//!     trainer.step(0.003, 0.0);
//!     assert!(trainer.steps() < 300 || worst < 0.05);
//! }
//! ```

mod halves;
mod minibatches;
mod trainer;

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::regressor::BadParameter;
pub use minibatches::Minibatches;
pub use trainer::Trainer;

/// An active input: its index and its value.
pub type Input = (u32, f32);

/// The first layer's width must be a multiple of this.
const LANES: usize = 16;

/// Passes if a network can have hidden layers of these widths, and train in modest memory.
pub fn check_hidden(widths: impl ExactSizeIterator<Item = usize>) -> Result<(), BadParameter> {
    let layers = widths.len();
    let name = "the number of hidden layers";
    BadParameter::unless((1..=8).contains(&layers), name, layers as f64, "from 1 to 8")?;
    widths.enumerate().try_for_each(|(depth, width)| {
        let fits = (1..=512).contains(&width) && (depth > 0 || width.is_multiple_of(LANES));
        let allowed = "from 1 to 512, and in the first layer a multiple of 16";
        BadParameter::unless(fits, "a hidden width", width as f64, allowed)
    })
}

/// Passes if Adam can have this step size and weight decay.
pub fn check_rates(rate: f32, weight_decay: f32) -> Result<(), BadParameter> {
    BadParameter::unless(rate > 0.0 && rate <= 0.1, "rate", rate, "above 0 and at most 0.1")?;
    let is_fraction = (0.0..=1.0).contains(&weight_decay);
    BadParameter::unless(is_fraction, "weight_decay", weight_decay, "from 0 to 1")
}

/// A network's weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Layer>", into = "Vec<Layer>")]
pub struct Net {
    layers: Vec<Layer>,
}

/// A row of weights for each input, then one of biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    width: usize,
    #[serde(with = "halves")]
    weights: Vec<f32>,
}

/// The activations of some examples, layer by layer. It is reused from batch to batch.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    rows: usize,
    layers: Vec<Vec<f32>>,
}

impl Batch {
    /// One example's first-layer sums. After [`Trainer::backward`], the loss's slope in them.
    #[inline]
    pub fn sums(&mut self, row: usize) -> &mut [f32] {
        let width = self.layers[0].len() / self.rows;
        &mut self.layers[0][row * width..][..width]
    }

    /// The outputs of each example in turn.
    pub fn outputs(&mut self) -> &mut [f32] {
        self.layers.last_mut().map_or(&mut [], Vec::as_mut_slice)
    }
}

impl Net {
    /// A network with random weights. `widths` are those of the hidden layers, then the outputs.
    ///
    /// # Panics
    /// If there is no hidden layer, or the first one's width is not a multiple of 16.
    pub fn new(inputs: usize, widths: &[usize], rng: &mut impl Rng) -> Self {
        let fan_ins = std::iter::once(inputs).chain(widths.iter().copied());
        let layers = fan_ins.zip(widths).enumerate().map(|(depth, (fan_in, &width))| {
            // Few of the inputs are active at once, so their number says nothing of the scale.
            let limit = if depth == 0 { 0.05 } else { (6.0 / fan_in as f32).sqrt() };
            let mut weights: Vec<f32> =
                (0..fan_in * width).map(|_| rng.random_range(-limit..limit)).collect();
            weights.resize((fan_in + 1) * width, 0.0);
            Layer { width, weights }
        });
        Self::try_from(Vec::from_iter(layers)).expect("the widths make a network")
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.layers[0].fan_in()
    }

    /// The width of the first layer.
    pub fn width(&self) -> usize {
        self.layers[0].width
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].width
    }

    /// The biases of the outputs. One that is still 0 has never had a gradient.
    pub fn output_biases(&self) -> &[f32] {
        self.layers[self.layers.len() - 1].biases()
    }

    fn weights_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.layers.iter_mut().flat_map(|layer| &mut layer.weights)
    }

    /// The same network with 8 bits of precision (bfloat16), which halves its stored size.
    #[must_use]
    pub fn rounded(mut self) -> Self {
        self.weights_mut()
            .for_each(|weight| *weight = f32::from_bits((weight.to_bits() + 0x8000) & 0xffff_0000));
        self
    }

    /// Readies `batch` for `rows` examples with no inputs yet.
    pub fn start(&self, batch: &mut Batch, rows: usize) {
        batch.rows = rows;
        batch.layers.resize(self.layers.len(), Vec::new());
        for (layer, activations) in self.layers.iter().zip(&mut batch.layers) {
            activations.clear();
            (0..rows).for_each(|_| activations.extend_from_slice(layer.biases()));
        }
    }

    /// Adds the inputs' rows of weights to `sums`.
    ///
    /// # Panics
    /// If an index is not below [`inputs`](Self::inputs).
    #[inline]
    pub fn embed(&self, inputs: &[Input], sums: &mut [f32]) {
        let (table, blocks) = (self.layers[0].weights.as_chunks::<LANES>().0, self.width() / LANES);
        let (fours, rest) = sums.as_chunks_mut::<LANES>().0.as_chunks_mut::<4>();
        dispatch!(instruction_set(), simd => {
            for (at, sums) in fours.iter_mut().enumerate() {
                add_rows(simd, &table[4 * at..], blocks, inputs, sums);
            }
            for (at, sums) in rest.iter_mut().enumerate() {
                add_rows(simd, &table[4 * fours.len() + at..], blocks, inputs, std::array::from_mut(sums));
            }
        });
    }

    /// Runs the batch from its first-layer sums to its outputs.
    pub fn forward(&self, batch: &mut Batch) {
        for (depth, layer) in self.layers.iter().enumerate().skip(1) {
            let (before, after) = batch.layers.split_at_mut(depth);
            let below = &mut before[depth - 1];
            below.iter_mut().for_each(|sum| *sum = if *sum > 0.0 { *sum } else { 0.0 });
            let mut sums = matrix_mut(&mut after[0], layer.width);
            general_mat_mul(1.0, &matrix(below, layer.fan_in()), &layer.matrix(), 1.0, &mut sums);
        }
    }
}

/// Adds `N` blocks of each input's row, keeping the sums in registers.
#[inline(always)]
fn add_rows<S: Simd, const N: usize>(
    simd: S,
    table: &[[f32; LANES]],
    stride: usize,
    inputs: &[Input],
    sums: &mut [[f32; LANES]; N],
) {
    let mut totals = [f32x16::splat(simd, 0.0); N];
    for &(index, value) in inputs {
        let start = index as usize * stride;
        for (total, weights) in totals.iter_mut().zip(&table[start..start + N]) {
            *total += f32x16::load_array_ref(simd, weights) * value;
        }
    }
    for (total, sums) in totals.into_iter().zip(sums) {
        (total + f32x16::load_array_ref(simd, sums)).store_array(sums);
    }
}

impl Layer {
    fn fan_in(&self) -> usize {
        self.weights.len() / self.width - 1
    }

    fn biases(&self) -> &[f32] {
        &self.weights[self.weights.len() - self.width..]
    }

    fn matrix(&self) -> ArrayView2<'_, f32> {
        matrix(&self.weights[..self.weights.len() - self.width], self.width)
    }
}

fn matrix(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect("whole rows")
}

fn matrix_mut(values: &mut [f32], width: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((values.len() / width, width), values).expect("whole rows")
}

impl TryFrom<Vec<Layer>> for Net {
    type Error = &'static str;

    fn try_from(layers: Vec<Layer>) -> Result<Self, Self::Error> {
        let is_whole = |Layer { width, weights }: &Layer| {
            !weights.is_empty()
                && weights.len().is_multiple_of(*width)
                && weights.iter().filter(|weight| weight.is_finite()).count() == weights.len()
        };
        let fits = layers.len() > 1
            && layers.iter().all(is_whole)
            && layers[0].width.is_multiple_of(LANES)
            && layers.windows(2).all(|pair| pair[0].width == pair[1].fan_in());
        fits.then_some(Self { layers }).ok_or("a network's layers do not fit, or are not finite")
    }
}

impl From<Net> for Vec<Layer> {
    fn from(net: Net) -> Self {
        net.layers
    }
}
