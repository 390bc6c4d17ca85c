//! An environment of your own, on which the built-in agents run unchanged: packing a knapsack.

use corefgym::agents::rand::RngExt;
use corefgym::agents::{Experiment, LinearAgent, Method, Schedule, TdParams, seeded};
use corefgym::env::{Env, Error, FeatureSpace, Score, StepResult};

const ITEMS: usize = 30;
const CAPACITY: f32 = 3.0;

#[derive(Clone, Copy)]
struct Item {
    value: f32,
    weight: f32,
}

/// Packing an item earns its value. The episode ends when nothing more fits.
#[derive(Clone, Default)]
struct Knapsack {
    items: Vec<Item>,
    room: f32,
}

impl Env for Knapsack {
    /// The seed of the items.
    type Instance = u64;
    /// An index into the items that are left.
    type Action = usize;

    fn feature_space(&self) -> FeatureSpace {
        FeatureSpace::new(2, 1)
    }

    fn reset(&mut self, &seed: &u64) -> Result<(), Error> {
        let mut rng = seeded(seed, 0);
        self.items =
            (0..ITEMS).map(|_| Item { value: rng.random(), weight: rng.random() }).collect();
        self.room = CAPACITY;
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<StepResult, Error> {
        if !self.legal_actions().contains(&action) {
            return Err(Error::custom(std::io::Error::other("that item does not fit")));
        }
        let Item { value, weight } = self.items.remove(action);
        self.room -= weight;
        Ok(StepResult { reward: value.into(), terminated: self.is_terminated(), truncated: false })
    }

    fn legal_actions(&self) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.items[index].weight <= self.room).collect()
    }

    fn action_features(&self, action: usize, out: &mut [f32]) {
        out.copy_from_slice(&[self.items[action].value, self.items[action].weight]);
    }

    fn state_features(&self, out: &mut [f32]) {
        out[0] = self.room / CAPACITY;
    }
}

fn main() -> Result<(), Error> {
    let (train, dev) = (Vec::from_iter(0..500), Vec::from_iter(500..600));
    let experiment =
        Experiment { rules: Knapsack::default(), train: &train, dev: &dev, epochs: 10 };
    // At γ = 0 the agent takes the most valuable item. At 1 it learns that room has a value too.
    for gamma in [0.0, 1.0] {
        let params = TdParams { gamma, epsilon: Schedule::Constant(0.1), ..TdParams::default() };
        let space = experiment.rules.feature_space();
        let report = experiment.run(0..5, |_| LinearAgent::new(Method::Sarsa, params, &space))?;
        println!("γ = {gamma}: the knapsack holds {}", report.curve(Score::figure)[9]);
    }
    Ok(())
}
