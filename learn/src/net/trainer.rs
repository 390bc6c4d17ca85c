//! The backward pass, and Adam with decoupled weight decay.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;
use ndarray::linalg::general_mat_mul;

use super::{Batch, Input, Net, matrix, matrix_mut};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// A network in training. Gradients add up until the next [`step`](Self::step).
#[derive(Clone, Debug)]
pub struct Trainer {
    net: Net,
    /// By layer, in the shape of its weights.
    moments: Vec<Moments>,
    /// The inputs seen since the last step. Only their rows are updated.
    touched: Vec<u32>,
    is_touched: Vec<bool>,
    steps: u32,
    scratch: Vec<f32>,
}

#[derive(Clone, Debug)]
struct Moments {
    gradient: Vec<f32>,
    mean: Vec<f32>,
    square: Vec<f32>,
}

impl Trainer {
    /// Starts training `net`.
    pub fn new(net: Net) -> Self {
        let zeros = net.layers.iter().map(|layer| vec![0.0; layer.weights.len()]);
        let moments = zeros
            .map(|zeros| Moments { gradient: zeros.clone(), mean: zeros.clone(), square: zeros })
            .collect();
        Self {
            is_touched: vec![false; net.inputs()],
            net,
            moments,
            touched: Vec::new(),
            steps: 0,
            scratch: Vec::new(),
        }
    }

    /// The network as it is now.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// Ends training.
    pub fn into_net(self) -> Net {
        self.net
    }

    /// The steps taken.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// Back-propagates from the loss's slopes, which the caller has put in place of the batch's
    /// outputs, to the first-layer sums. [`backward_inputs`](Self::backward_inputs) finishes it.
    pub fn backward(&mut self, batch: &mut Batch) {
        for (depth, (layer, moments)) in
            self.net.layers.iter().zip(&mut self.moments).enumerate().rev()
        {
            let (before, after) = batch.layers.split_at_mut(depth);
            let (of_weights, of_biases) =
                moments.gradient.split_at_mut(layer.fan_in() * layer.width);
            for slopes in after[0].chunks_exact(layer.width) {
                of_biases.iter_mut().zip(slopes).for_each(|(gradient, slope)| *gradient += slope);
            }
            let Some(below) = before.last_mut() else { return };
            let (slopes, fan_in) = (matrix(&after[0], layer.width), layer.fan_in());
            general_mat_mul(
                1.0,
                &matrix(below, fan_in).t(),
                &slopes,
                1.0,
                &mut matrix_mut(of_weights, layer.width),
            );
            self.scratch.resize(below.len(), 0.0);
            general_mat_mul(
                1.0,
                &slopes,
                &layer.matrix().t(),
                0.0,
                &mut matrix_mut(&mut self.scratch, fan_in),
            );
            for (activation, &slope) in below.iter_mut().zip(&self.scratch) {
                *activation = if *activation > 0.0 { slope } else { 0.0 };
            }
        }
    }

    /// The reverse of [`Net::embed`]: passes the `slopes` of some sums on to the inputs' rows.
    pub fn backward_inputs(&mut self, inputs: &[Input], slopes: &[f32]) {
        let width = self.net.width();
        dispatch!(instruction_set(), _simd => {
            for &(index, value) in inputs {
                if !std::mem::replace(&mut self.is_touched[index as usize], true) {
                    self.touched.push(index);
                }
                let row = self.moments[0].gradient[index as usize * width..][..width].as_chunks_mut::<16>().0;
                for (gradient, slopes) in row.iter_mut().zip(slopes.as_chunks::<16>().0) {
                    *gradient = std::array::from_fn(|lane| gradient[lane] + value * slopes[lane]);
                }
            }
        });
    }

    /// Moves the weights by about `rate` against their gradients, and shrinks them by
    /// `rate × weight_decay`.
    pub fn step(&mut self, rate: f32, weight_decay: f32) {
        self.steps += 1;
        let warmth = |decay: f32| 1.0 - decay.powi(self.steps as i32);
        let (size, kept) =
            (rate * warmth(SQUARE_DECAY).sqrt() / warmth(MEAN_DECAY), 1.0 - rate * weight_decay);
        self.touched.iter().for_each(|&index| self.is_touched[index as usize] = false);
        self.touched.push(self.net.inputs() as u32);
        dispatch!(instruction_set(), _simd => {
            let (first, width) = (&mut self.moments[0], self.net.width());
            for row in self.touched.drain(..) {
                let start = row as usize * width;
                first.adam(start, &mut self.net.layers[0].weights[start..start + width], size, kept);
            }
            for (layer, moments) in self.net.layers.iter_mut().zip(&mut self.moments).skip(1) {
                moments.adam(0, &mut layer.weights, size, kept);
            }
        });
    }
}

impl Moments {
    #[inline(always)]
    fn adam(&mut self, start: usize, weights: &mut [f32], size: f32, kept: f32) {
        let moments = self.mean[start..].iter_mut().zip(&mut self.square[start..]);
        for ((weight, gradient), (mean, square)) in
            weights.iter_mut().zip(&mut self.gradient[start..]).zip(moments)
        {
            let gradient = std::mem::take(gradient);
            let moved = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
            // A dead unit's moments would otherwise fade into subnormal numbers, which are slow.
            *mean = if moved.abs() < 1e-20 { 0.0 } else { moved };
            *square =
                (SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient).max(1e-30);
            *weight = kept * *weight - size * *mean / (square.sqrt() + EPSILON);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const EXAMPLES: [&[Input]; 3] =
        [&[(0, 1.0), (3, -0.5)], &[(1, 2.0)], &[(0, 0.3), (2, 1.0), (3, 1.0)]];

    /// Half the sum of the squared outputs, whose slopes are the outputs themselves.
    fn loss(net: &Net, batch: &mut Batch) -> f64 {
        net.start(batch, EXAMPLES.len());
        EXAMPLES.iter().enumerate().for_each(|(row, inputs)| net.embed(inputs, batch.sums(row)));
        net.forward(batch);
        batch.outputs().iter().map(|&output| f64::from(output).powi(2) / 2.0).sum()
    }

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let mut net = Net::new(4, &[80, 5, 2], &mut rng);
        net.weights_mut().for_each(|weight| *weight = rng.random_range(-0.5..0.5));
        let (mut trainer, mut batch) = (Trainer::new(net.clone()), Batch::default());
        loss(&net, &mut batch);
        trainer.backward(&mut batch);
        EXAMPLES
            .iter()
            .enumerate()
            .for_each(|(row, inputs)| trainer.backward_inputs(inputs, batch.sums(row)));

        let gradients: Vec<f32> =
            trainer.moments.iter().flat_map(|moments| moments.gradient.clone()).collect();
        assert!(gradients.iter().filter(|gradient| gradient.abs() > 0.01).count() > 200);
        for (index, &gradient) in gradients.iter().enumerate() {
            let [up, down] = [2e-4, -2e-4].map(|nudge| {
                let mut nudged = net.clone();
                *nudged.weights_mut().nth(index).unwrap() += nudge;
                loss(&nudged, &mut batch)
            });
            let estimate = (up - down) / 4e-4;
            assert!(
                (estimate - f64::from(gradient)).abs() < 5e-3,
                "weight {index}: {gradient}, not {estimate}"
            );
        }
    }
}
