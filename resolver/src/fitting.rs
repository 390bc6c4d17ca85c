//! What the resolver's networks share: their training loop, their losses and their stored form.

use corefgym_agents::Rng;
use corefgym_learn::net::{self, Input, Net, Trainer};
use corefgym_learn::regressor::BadParameter;
use rand::RngExt;
use rand::seq::SliceRandom;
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
    /// The chance that training hides a cue.
    pub dropout: f32,
}

impl NetParams {
    pub(crate) fn check(&self) -> Result<(), corefgym_env::Error> {
        use corefgym_env::Error;
        let named =
            |BadParameter { name, value, allowed }| Error::Parameter { name, value, allowed };
        net::check_hidden(self.hidden.iter().copied()).map_err(named)?;
        net::check_rates(self.rate, self.weight_decay).map_err(named)?;
        let is_modest = (1..=1000).contains(&self.epochs);
        Error::require(is_modest, "a network's epochs", self.epochs.into(), "from 1 to 1,000")?;
        Error::require(
            (0.0..1.0).contains(&self.dropout),
            "dropout",
            self.dropout.into(),
            "from 0 to below 1",
        )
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
        let mut trainer = Trainer::new(Net::new(inputs as usize, &widths, rng));
        let steps = (self.epochs as usize * examples.len().div_ceil(batch_size)) as f32;
        for _ in 0..self.epochs {
            examples.shuffle(rng);
            for batch in examples.chunks(batch_size) {
                learn(&mut trainer, batch, &mut Dropout(Some((self.dropout, rng))));
                let done = (trainer.steps() as f32 + 0.5) / steps;
                trainer.step(self.rate * (done / 0.05).min((1.0 - done) / 0.95), self.weight_decay);
            }
        }
        trainer.into_net().rounded()
    }
}

/// Hides some cues in training, and none in use.
pub(crate) struct Dropout<'a>(Option<(f32, &'a mut Rng)>);

impl Dropout<'_> {
    pub fn none() -> Self {
        Self(None)
    }

    /// Adds the inputs of some numbered cues, which start at `offset` among the network's.
    #[inline]
    pub fn inputs(&mut self, cues: &[u32], offset: u32, out: &mut Vec<Input>) {
        match &mut self.0 {
            None => out.extend(cues.iter().map(|&cue| (offset + cue, 1.0))),
            Some((chance, rng)) => {
                let mut end = out.len();
                out.resize(end + cues.len(), (0, 0.0));
                for &cue in cues {
                    out[end] = (offset + cue, 1.0 / (1.0 - *chance));
                    end += usize::from(rng.random::<f32>() >= *chance);
                }
                out.truncate(end);
            }
        }
    }

    /// Adds dense values as the inputs from `offset` on. They are hidden all together or not at all.
    pub fn dense(&mut self, values: &[f32], offset: u32, out: &mut Vec<Input>) {
        let scale = self.0.as_mut().map_or(1.0, |(chance, rng)| {
            f32::from(rng.random::<f32>() >= *chance) / (1.0 - *chance)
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

/// Turns logits into the slopes of −log(the probability of any right choice). One must be right.
pub(crate) fn choice_slopes(logits: &mut [f32], is_right: impl Fn(usize) -> bool) {
    softmax(logits);
    let right: f32 = logits
        .iter()
        .enumerate()
        .filter(|(choice, _)| is_right(*choice))
        .map(|(_, chance)| chance)
        .sum();
    for (choice, chance) in logits.iter_mut().enumerate() {
        *chance -= if is_right(choice) { *chance / right } else { 0.0 };
    }
}
