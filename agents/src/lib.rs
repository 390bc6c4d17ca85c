//! Reinforcement learning agents for any [`Env`](corefgym_env::Env), and a runner that compares them.
//!
//! There are three main items. A [`Policy`] acts, an [`Agent`] learns a policy, and an
//! [`Experiment`] trains an agent over seeds and scores it. For an agent that learns at every step,
//! [`OnlineAgent`] is the shortest way in.
//!
//! ```
//! use corefgym_agents::{Experiment, LinearAgent, Method, TdParams};
//! use corefgym_env::tasks::multicut::{Multicut, MulticutInstance};
//! use corefgym_env::{Env, Score, Task};
//!
//! let [train, dev] = [0, 1].map(|seed| MulticutInstance::generate_many(14, 100, seed));
//! let experiment = Experiment { rules: Multicut::default(), train: &train?, dev: &dev?, epochs: 3 };
//! let space = experiment.rules.env(&experiment.train[0])?.feature_space();
//! let run = experiment.train(LinearAgent::new(Method::Sarsa, TdParams::default(), space)?, 0)?;
//! // The weight inside the clusters that it makes of unseen instances is about 31.
//! assert!(run.curve[2].dev.is_some_and(|score| score.figure() > 28.0));
//! # Ok::<(), corefgym_agents::Error>(())
//! ```

#![forbid(unsafe_code)]

mod agent;
mod baselines;
mod experiment;
mod fitted_q;
mod greedy;
mod linear;
mod policy;
mod policy_gradient;
mod search;
mod td;
mod values;

pub use agent::{Agent, Epoch, OnlineAgent, Stats};
pub use baselines::{
    HeaviestMerge, LeastRecentlyUsed, Oracle, PairwiseAgent, PerceptronAgent, PerceptronParams,
    Random, SingleLink, same_head,
};
pub use corefgym_env::{Error, Rng, Scores, rand, seeded};
pub use experiment::{
    AgentConfig, AgentKind, Checkpoint, Experiment, Interval, LearnedValues, Overrides, Point,
    Progress, Report, Run, StopKind, Stopping, Trainable, TrainedPolicy, Trainer, TrainingError,
};
pub use fitted_q::{Approximation, Approximator, FittedAgent, FittedParams, FittedQ, FittedValues};
pub use greedy::{Greedy, StopRule};
pub use linear::{LinearQ, LinearValues};
pub use policy::{Policy, evaluate, evaluate_each, play, resolve};
pub use policy_gradient::{PolicyGradientAgent, PolicyGradientParams};
pub use search::{Search, SearchParams};
pub use td::{Decay, LinearAgent, Method, Schedule, TdParams, Traces};
pub use values::{Agenda, ValueFunction, uses_state_value};

/// The instance type of a task.
type InstanceOf<T> = <<T as corefgym_env::Task>::Env as corefgym_env::Env>::Instance;
