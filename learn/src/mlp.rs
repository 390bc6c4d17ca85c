//! A multilayer perceptron as a [`Regressor`].

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::net::{self, Batch, Minibatches, Net};
use crate::regressor::{BadParameter, Input, Predictor, Regressor, Samples};
use corefgym_common::Rng;

/// Samples in each step of Adam.
const MINIBATCH: usize = 64;

/// A number that barely varies in the first samples is not magnified as if it never would.
const LEAST_DEVIATION: f32 = 0.03 * u16::MAX as f32;

/// A ReLU network, fitted by Adam. Each fit goes on from the previous one's weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MlpParams {
    /// The widths of the hidden layers. The first must be a multiple of 16.
    pub hidden: Vec<u16>,
    /// Passes over the samples in each fit.
    pub passes: u16,
    /// The step size, which falls to 0 over each fit.
    pub rate: f32,
    /// The weight decay, relative to the step size.
    pub weight_decay: f32,
}

impl Default for MlpParams {
    fn default() -> Self {
        Self { hidden: vec![64, 32], passes: 2, rate: 0.003, weight_decay: 0.01 }
    }
}

/// A fitted network. Loading one checks it, so that a damaged file cannot cause a panic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Encoding, Net)", into = "(Encoding, Net)")]
pub struct Mlp {
    encoding: Encoding,
    net: Net,
}

/// Between a sample and the network: codes are one-hot, and numbers and targets are standardised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Encoding {
    inputs: Vec<Input>,
    numbers: Vec<Spread>,
    target: Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Spread {
    mean: f32,
    deviation: f32,
}

impl Spread {
    fn of(values: impl ExactSizeIterator<Item = f32> + Clone, least: f32) -> Self {
        let count = values.len().max(1) as f64;
        let mean = values.clone().map(f64::from).sum::<f64>() / count;
        let squares: f64 = values.map(|value| (f64::from(value) - mean).powi(2)).sum();
        Self { mean: mean as f32, deviation: ((squares / count).sqrt() as f32).max(least) }
    }

    fn standardise(self, value: f32) -> f32 {
        (value - self.mean) / self.deviation
    }
}

impl Encoding {
    fn width(&self) -> usize {
        let width = |input: &Input| match *input {
            Input::Nominal(values) => usize::from(values.max(1)),
            Input::Numeric => 1,
        };
        self.inputs.iter().map(width).sum()
    }

    fn encode(&self, field: impl Fn(usize) -> u16, active: &mut Vec<net::Input>) {
        let mut offset = 0;
        active.clear();
        active.extend(self.inputs.iter().zip(&self.numbers).enumerate().map(
            |(at, (input, number))| {
                let (width, code, value) = match *input {
                    Input::Nominal(values) => (u32::from(values.max(1)), u32::from(field(at)), 1.0),
                    Input::Numeric => (1, 0, number.standardise(field(at).into())),
                };
                offset += width;
                (offset - width + code.min(width - 1), value)
            },
        ));
    }
}

impl MlpParams {
    fn start(&self, samples: &Samples, rng: &mut Rng) -> Mlp {
        let spread = |field: usize| {
            let column = (0..samples.len()).map(|row| f32::from(samples.row(row)[field]));
            Spread::of(column, LEAST_DEVIATION)
        };
        let inputs = samples.inputs().to_vec();
        let numbers = (0..inputs.len()).map(spread).collect();
        let encoding = Encoding { inputs, numbers, target: Spread { mean: 0.0, deviation: 1.0 } };
        let widths: Vec<_> = self.hidden.iter().map(|&width| width.into()).chain([1]).collect();
        Mlp { net: Net::new(encoding.width(), &widths, rng), encoding }
    }
}

impl Regressor for MlpParams {
    type Model = Mlp;

    fn check(&self) -> Result<(), BadParameter> {
        let passes = self.passes;
        net::check_hidden(self.hidden.iter().map(|&width| width.into()))?;
        BadParameter::unless((1..=1000).contains(&passes), "passes", passes, "from 1 to 1,000")?;
        net::check_rates(self.rate, self.weight_decay)
    }

    fn fit(&self, samples: &Samples, previous: Option<&Mlp>, seed: u64) -> Mlp {
        let mut rng = Rng::seed_from_u64(seed);
        let previous = previous.filter(|model| model.inputs() == samples.inputs()).cloned();
        let Mlp { mut encoding, net } = previous.unwrap_or_else(|| self.start(samples, &mut rng));
        encoding.target = Spread::of(samples.targets().iter().copied(), f32::MIN_POSITIVE);

        let minibatches = Minibatches {
            epochs: self.passes.into(),
            size: MINIBATCH,
            weight_decay: self.weight_decay,
            learning_rate: |step: f32, steps: f32| self.rate * (1.0 - step / steps),
        };
        let (mut batch, mut active) = (Batch::default(), vec![vec![]; MINIBATCH]);
        let mut order = Vec::from_iter(0..samples.len());
        let net = minibatches.train(net, &mut order, &mut rng, |trainer, rows, _| {
            trainer.net().start(&mut batch, rows.len());
            for (at, (&row, active)) in rows.iter().zip(&mut active).enumerate() {
                let fields = samples.row(row);
                encoding.encode(|field| fields[field], active);
                trainer.net().embed(active, batch.sums(at));
            }
            trainer.net().forward(&mut batch);
            for (output, &row) in batch.outputs().iter_mut().zip(rows) {
                let target = encoding.target.standardise(samples.targets()[row]);
                *output = samples.weights()[row] * (*output - target);
            }
            trainer.backward(&mut batch);
            for (at, active) in active[..rows.len()].iter().enumerate() {
                trainer.backward_inputs(active, batch.sums(at));
            }
        });
        Mlp { encoding, net }
    }
}

impl Predictor for Mlp {
    fn inputs(&self) -> &[Input] {
        &self.encoding.inputs
    }

    fn predict<R>(&self, rows: &[R], field: impl Fn(&R, usize) -> u16, values: &mut Vec<f32>) {
        let (mut batch, mut active) = (Batch::default(), Vec::new());
        self.net.start(&mut batch, rows.len());
        for (at, row) in rows.iter().enumerate() {
            self.encoding.encode(|index| field(row, index), &mut active);
            self.net.embed(&active, batch.sums(at));
        }
        self.net.forward(&mut batch);
        let Spread { mean, deviation } = self.encoding.target;
        values.extend(batch.outputs().iter().map(|output| mean + deviation * output));
    }
}

impl TryFrom<(Encoding, Net)> for Mlp {
    type Error = &'static str;

    fn try_from((encoding, net): (Encoding, Net)) -> Result<Self, Self::Error> {
        let is_sound = |it: &Spread| it.mean.is_finite() && it.deviation.is_normal();
        let fits = encoding.numbers.len() == encoding.inputs.len()
            && encoding.numbers.iter().chain([&encoding.target]).all(is_sound)
            && (net.inputs(), net.outputs()) == (encoding.width(), 1);
        if fits { Ok(Self { encoding, net }) } else { Err("a network does not fit its inputs") }
    }
}

impl From<Mlp> for (Encoding, Net) {
    fn from(Mlp { encoding, net }: Mlp) -> Self {
        (encoding, net)
    }
}
