//! Agents for the corefgym environment, and a runner that compares them.
//!
//! A [`Policy`] acts, and an [`Agent`] learns a policy. An [`Experiment`] trains any agent over
//! seeds and evaluates it without gold. The update rules see only a [`Task`], so they also run on
//! problems with a known answer.

mod agenda;
mod agent;
mod averaging;
mod error;
mod experiment;
mod fitted;
mod interval;
mod linear;
mod merging;
mod pairwise;
mod perceptron;
mod policy;
mod schedule;
mod stopping;
mod task;
mod td;
mod yardsticks;

pub use agenda::{Agenda, ValueFunction};
pub use agent::{Agent, Effort, Epoch};
pub use averaging::PerceptronParams;
pub use error::Error;
pub use experiment::{Experiment, Point, Report, Run};
pub use fitted::{
    Approximation, Approximator, FittedAgent, FittedLearner, FittedParams, FittedQ, Simulator,
    Trajectory, Visit,
};
pub use interval::Interval;
pub use linear::{LinearAgent, LinearQ};
pub use merging::Merging;
pub use pairwise::{PairwiseAgent, SingleLink};
pub use perceptron::PerceptronAgent;
pub use policy::{Policy, evaluate, play, resolve};
pub use schedule::{Decay, Schedule};
pub use stopping::{Greedy, Ranker, StopKind, StopRule};
pub use task::{Exploration, Outcome, RowSize, Task};
pub use td::{Method, TdLearner, TdParams, Traces};
pub use yardsticks::{Oracle, Random, same_head};

/// The random number generator of all agents. It gives the same numbers on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator for one `stream` of a seed's randomness, unrelated to its other streams.
pub fn seeded(seed: u64, stream: u64) -> Rng {
    use rand::{RngExt, SeedableRng};
    Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>() ^ stream)
}
