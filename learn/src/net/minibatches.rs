//! The minibatch training loop.

use rand::seq::SliceRandom;

use super::{Net, Trainer};
use corefgym_common::Rng;

/// Epochs of shuffled minibatches, with one step of Adam after each minibatch.
#[derive(Clone, Copy, Debug)]
pub struct Minibatches<S> {
    /// Passes over the examples.
    pub epochs: u32,
    /// The examples in each minibatch.
    pub size: usize,
    /// The decoupled weight decay.
    pub weight_decay: f32,
    /// The learning rate, as a function of the steps taken and of the steps in all.
    pub learning_rate: S,
}

impl<S: Fn(f32, f32) -> f32> Minibatches<S> {
    /// Trains `net`. `add_gradients` runs one minibatch forward and backward.
    pub fn train<T>(
        &self,
        net: Net,
        examples: &mut [T],
        rng: &mut Rng,
        mut add_gradients: impl FnMut(&mut Trainer, &[T], &mut Rng),
    ) -> Net {
        let mut trainer = Trainer::new(net);
        let steps = (self.epochs as usize * examples.len().div_ceil(self.size)) as f32;
        for _ in 0..self.epochs {
            examples.shuffle(rng);
            for minibatch in examples.chunks(self.size) {
                add_gradients(&mut trainer, minibatch, rng);
                let rate = (self.learning_rate)(trainer.steps() as f32, steps);
                trainer.step(rate, self.weight_decay);
            }
        }
        trainer.into_net()
    }
}
