//! What the networks share: their parameters, learning-rate schedule, dropout and losses.

use corefgym_common::Rng;
use corefgym_learn::net::{self, Input, Minibatches, Net, Trainer};
use corefgym_learn::regressor::BadParameter;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// The size and training of one network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetParams {
    /// The widths of the hidden layers. The first is a multiple of 16.
    pub hidden: Vec<usize>,
    /// Passes over the training documents.
    pub epochs: u32,
    /// Adam's greatest step size. It rises to this, and then falls to 0.
    pub rate: f32,
    /// The decoupled weight decay.
    pub weight_decay: f32,
    /// The probability that training hides a feature.
    pub dropout: f32,
}

impl NetParams {
    pub(crate) fn check(&self) -> Result<(), corefgym_env::Error> {
        net::check_hidden(self.hidden.iter().copied())?;
        net::check_rates(self.rate, self.weight_decay)?;
        let is_modest = (1..=1000).contains(&self.epochs);
        BadParameter::unless(is_modest, "a network's epochs", self.epochs, "from 1 to 1,000")?;
        let is_fraction = (0.0..1.0).contains(&self.dropout);
        Ok(BadParameter::unless(is_fraction, "dropout", self.dropout, "from 0 to below 1")?)
    }

    /// Trains a new network. `learn` adds the gradients of one batch of the shuffled `examples`.
    pub(crate) fn fit<T>(
        &self,
        [inputs, outputs]: [u32; 2],
        examples: &mut [T],
        batch_size: usize,
        rng: &mut Rng,
        mut learn: impl FnMut(&mut Trainer, &[T], &mut Dropout<'_>),
    ) -> Net {
        let widths = [self.hidden.as_slice(), &[outputs as usize]].concat();
        let net = Net::new(inputs as usize, &widths, rng);
        // A linear warm-up over the first 5% of the steps, and then a linear decay.
        let learning_rate = |step: f32, steps: f32| {
            let done = (step + 0.5) / steps;
            self.rate * (done / 0.05).min((1.0 - done) / 0.95)
        };
        let Self { epochs, weight_decay, dropout, .. } = *self;
        Minibatches { epochs, size: batch_size, weight_decay, learning_rate }
            .train(net, examples, rng, |trainer, batch, rng| {
                learn(trainer, batch, &mut Dropout(Some((dropout, rng))))
            })
            .rounded()
    }
}

/// Input dropout: hides some features in training, and none at prediction time.
pub(crate) struct Dropout<'a>(Option<(f32, &'a mut Rng)>);

impl Dropout<'_> {
    pub fn none() -> Self {
        Self(None)
    }

    /// Adds the inputs of some numbered features, which start at `offset` among the network's.
    #[inline]
    pub fn inputs(&mut self, features: &[u32], offset: u32, out: &mut Vec<Input>) {
        match &mut self.0 {
            None => out.extend(features.iter().map(|&feature| (offset + feature, 1.0))),
            Some((probability, rng)) => {
                let mut end = out.len();
                out.resize(end + features.len(), (0, 0.0));
                for &feature in features {
                    out[end] = (offset + feature, 1.0 / (1.0 - *probability));
                    end += usize::from(rng.random::<f32>() >= *probability);
                }
                out.truncate(end);
            }
        }
    }

    /// Adds dense values as the inputs from `offset` on. They are hidden all together or not at all.
    pub fn dense(&mut self, values: &[f32], offset: u32, out: &mut Vec<Input>) {
        let scale = self.0.as_mut().map_or(1.0, |(probability, rng)| {
            f32::from(rng.random::<f32>() >= *probability) / (1.0 - *probability)
        });
        out.extend((offset..).zip(values.iter().map(|value| scale * value)));
    }
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit.clamp(-30.0, 30.0)).exp())
}

/// Turns logits into probabilities.
pub(crate) fn softmax(logits: &mut [f32]) {
    let greatest = logits.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps every gradient clear of subnormal numbers.
    logits.iter_mut().for_each(|logit| *logit = (*logit - greatest).max(-30.0).exp());
    let total: f32 = logits.iter().sum();
    logits.iter_mut().for_each(|odds| *odds /= total);
}

/// Turns logits into the gradients of −log(the probability of any right choice). One must be right.
pub(crate) fn choice_gradients(logits: &mut [f32], is_right: impl Fn(usize) -> bool) {
    softmax(logits);
    let right: f32 = logits
        .iter()
        .enumerate()
        .filter(|(choice, _)| is_right(*choice))
        .map(|(_, probability)| probability)
        .sum();
    for (choice, probability) in logits.iter_mut().enumerate() {
        *probability -= if is_right(choice) { *probability / right } else { 0.0 };
    }
}
