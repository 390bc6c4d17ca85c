//! Dense layers, which take nine tenths of a transformer's arithmetic.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use crate::Error;
use crate::tensors::Tensors;

type FloatGemm = GemmExecutor<f32>;
type IntegerGemm = GemmExecutor<u8, i8, i32>;

/// Weights keep 7 bits, since AVX2 adds two products in 16 bits and 8 could overflow there.
const GREATEST_WEIGHT: f32 = 63.0;
const GREATEST_INPUT: f32 = 127.0;
/// What is added to an input to make it unsigned.
const ZERO_POINT: i32 = 128;

/// How the transformer's weights are held and multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// In bytes, with a scale for each row. It is faster, and takes a quarter of the memory.
    #[default]
    Int8,
    /// As they were trained.
    Float32,
}

/// Writes `scale × a × b` to `out`, row by row.
pub(crate) fn multiply(a: Matrix<'_>, b: Matrix<'_>, scale: f32, out: &mut [f32]) {
    let options = GemmOptions { alpha: scale, ..GemmOptions::default() };
    let product =
        FloatGemm::new().gemm(out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options);
    product.expect("the shapes fit");
}

/// A layer's parameters as PyTorch stores them: a row of weights for each output.
pub(crate) struct Parameters {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Parameters {
    pub fn read(
        tensors: &Tensors<'_>,
        name: &str,
        [outputs, inputs]: [usize; 2],
    ) -> Result<Self, Error> {
        Ok(Self {
            weights: tensors.get(&format!("{name}.weight"), &[outputs, inputs])?,
            biases: tensors.get(&format!("{name}.bias"), &[outputs])?,
        })
    }
}

pub(crate) struct Linear {
    inputs: usize,
    biases: Vec<f32>,
    weights: Weights,
}

enum Weights {
    Float(PackedBMatrix<f32>),
    /// With each output's scale, and what the inputs' zero point adds to its sum.
    Quantized {
        packed: PackedBMatrix<i8>,
        scales: Vec<f32>,
        offsets: Vec<i32>,
    },
}

/// Buffers that one pass through a transformer reuses for all its layers.
#[derive(Default)]
pub(crate) struct Scratch {
    row: Vec<f32>,
    bytes: Vec<u8>,
    scales: Vec<f32>,
    sums: Vec<i32>,
}

impl Linear {
    pub fn new(Parameters { mut weights, biases }: Parameters, precision: Precision) -> Self {
        let (outputs, inputs) = (biases.len(), weights.len() / biases.len());
        if precision == Precision::Float32 {
            let packed = FloatGemm::new()
                .prepack_b(Matrix::from_data([outputs, inputs], &weights[..]).transposed());
            return Self { inputs, biases, weights: Weights::Float(packed) };
        }
        let (mut bytes, mut scales, mut offsets) = (vec![0_i8; weights.len()], vec![], vec![]);
        for (row, bytes) in weights.chunks_mut(inputs).zip(bytes.chunks_mut(inputs)) {
            let scale = quantize(row, GREATEST_WEIGHT, bytes, |value| value as i8);
            // Both sides were rotated, and each rotation doubles their dot product.
            scales.push(scale / (1 << rotations(inputs)) as f32);
            offsets.push(ZERO_POINT * bytes.iter().map(|&it| i32::from(it)).sum::<i32>());
        }
        let packed = IntegerGemm::new()
            .prepack_b(Matrix::from_data([outputs, inputs], &bytes[..]).transposed());
        Self { inputs, biases, weights: Weights::Quantized { packed, scales, offsets } }
    }

    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// A row of outputs for each row of `input`.
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut out = Vec::new();
        self.forward(input, &mut out, &mut Scratch::default());
        out
    }

    /// Replaces `out` by a row of outputs for each row of `input`.
    pub fn forward(&self, input: &[f32], out: &mut Vec<f32>, scratch: &mut Scratch) {
        let shape = [input.len() / self.inputs, self.inputs];
        out.resize(shape[0] * self.outputs(), 0.0);
        let (packed, scales, offsets) = match &self.weights {
            Weights::Quantized { packed, scales, offsets } => (packed, scales, offsets),
            Weights::Float(packed) => {
                let options =
                    GemmOptions { bias: Some(BiasVector::Row(&self.biases)), ..Default::default() };
                let input = GemmInputA::Unpacked(Matrix::from_data(shape, input));
                let product =
                    FloatGemm::new().gemm(out, input, GemmInputB::Packed(packed), options);
                return product.expect("the shapes fit");
            }
        };

        let Scratch { row, bytes, scales: input_scales, sums } = scratch;
        bytes.resize(input.len(), 0);
        input_scales.clear();
        for (input, bytes) in input.chunks(self.inputs).zip(bytes.chunks_mut(self.inputs)) {
            input.clone_into(row);
            input_scales.push(quantize(row, GREATEST_INPUT, bytes, |it| (it + ZERO_POINT) as u8));
        }
        sums.resize(sums.len().max(out.len()), 0);
        let (input, sums) = (Matrix::from_data(shape, &bytes[..]), &mut sums[..out.len()]);
        IntegerGemm::new()
            .gemm(sums, GemmInputA::Unpacked(input), GemmInputB::Packed(packed), Default::default())
            .expect("the shapes fit");
        let rows = out.chunks_mut(self.outputs()).zip(sums.chunks(self.outputs()));
        dispatch!(instruction_set(), _ => for ((out, sums), input_scale) in rows.zip(input_scales) {
            let columns = scales.iter().zip(offsets).zip(&self.biases);
            for ((out, sum), ((scale, offset), bias)) in out.iter_mut().zip(sums).zip(columns) {
                *out = (sum - offset) as f32 * (*input_scale * scale) + bias;
            }
        });
    }
}

/// How many times a row of this length is halved by [`rotate`].
fn rotations(length: usize) -> u32 {
    length.trailing_zeros().saturating_sub(3).min(5)
}

/// A partial Walsh–Hadamard transform, which spreads each value over up to 32.
///
/// A transformer has a few features that are dozens of times as large as the rest, and would leave the
/// rest only a few of a byte's levels. Rotating the weights alike keeps every dot product, up to a factor.
#[inline(always)]
fn rotate(row: &mut [f32]) {
    let length = row.len();
    for rotation in 0..rotations(length) {
        for block in row.chunks_exact_mut(length >> rotation) {
            let (low, high) = block.split_at_mut(block.len() / 2);
            for (a, b) in low.as_chunks_mut::<8>().0.iter_mut().zip(high.as_chunks_mut::<8>().0) {
                (*a, *b) =
                    (std::array::from_fn(|i| a[i] + b[i]), std::array::from_fn(|i| a[i] - b[i]));
            }
        }
    }
}

/// Rotates a row, and rounds it to whole numbers up to `greatest` in size. Returns the value of 1.
fn quantize<T>(row: &mut [f32], greatest: f32, out: &mut [T], narrow: impl Fn(i32) -> T) -> f32 {
    /// Adding this leaves a small number, rounded, in a float's low bits. Casts are not vectorised.
    const ROUNDER: f32 = 12_582_912.0;
    dispatch!(instruction_set(), _ => {
        rotate(row);
        // Positive floats are in the order of their bits, whose maximum is vectorised.
        let peak = f32::from_bits(row.iter().fold(0, |peak, it| it.abs().to_bits().max(peak)));
        let factor = greatest / peak.max(1e-30);
        for (out, value) in out.iter_mut().zip(&*row) {
            *out = narrow((value * factor + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32);
        }
        factor.recip()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_stay_close_to_floats_beside_an_outlier() {
        let noise = |count: usize, seed: f32| {
            Vec::from_iter((0..count).map(|at| ((at as f32 + seed).sin() * 4375.85).fract()))
        };
        for (rows, inputs, outputs) in [(1, 768, 40), (37, 768, 40), (5, 100, 3)] {
            let mut input = noise(rows * inputs, 0.5);
            input.iter_mut().step_by(inputs).for_each(|outlier| *outlier = 30.0);
            let (weights, biases) = (noise(inputs * outputs, 0.1), noise(outputs, 0.3));
            let expected = Vec::from_iter(input.chunks(inputs).flat_map(|input| {
                let output = move |(row, bias): (&[f32], &f32)| {
                    row.iter().zip(input).map(|(a, b)| a * b).sum::<f32>() + bias
                };
                weights.chunks(inputs).zip(&biases).map(output)
            }));
            for (precision, tolerance) in [(Precision::Float32, 1e-5), (Precision::Int8, 0.03)] {
                let parameters = Parameters { weights: weights.clone(), biases: biases.clone() };
                let out = Linear::new(parameters, precision).apply(&input);
                let error: f32 = out.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
                let relative = (error / expected.iter().map(|it| it * it).sum::<f32>()).sqrt();
                assert!(relative < tolerance, "{precision:?} on {rows} × {inputs}: {relative}");
            }
        }
    }
}
