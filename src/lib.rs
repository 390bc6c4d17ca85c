//! A reinforcement learning environment for coreference resolution.
//!
//! There are three main items. An [`env::Env`] is an environment, an [`agents::Agent`] learns to act
//! in any of them, and a [`benchmark::Benchmark`] scores an agent on a task's fixed splits.
//!
//! ```
//! use corefgym::benchmark::{Benchmark, Settings};
//!
//! let benchmark = Benchmark::multicut(14, 0)?;
//! let report = benchmark.run("fitted-q".parse()?, Settings::default(), 1)?;
//! // Greedy merging scores about 31, and the optimum about 32.
//! assert!(report.score.mean > report.baseline);
//! # Ok::<(), corefgym::benchmark::Error>(())
//! ```
//!
//! This crate gathers the workspace's others. Data flows through them one way:
//! text → [`syntax`] → [`corpus::Document`] → [`features`] → [`env::Instance`] → [`env::CorefEnv`] ⇄
//! [`agents`] → [`metrics`]. [`neural`] makes instances from learned link scores, and [`resolver`]
//! trains, stores and applies whole models. Those two and `syntax` need the `resolver` feature, which
//! is on by default.

#![forbid(unsafe_code)]

pub mod benchmark;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "reproduce")]
pub mod reproduce;
pub mod sample;

pub use corefgym_agents as agents;
pub use corefgym_corpus as corpus;
#[cfg(feature = "encoder")]
pub use corefgym_encoder as encoder;
pub use corefgym_env as env;
pub use corefgym_features as features;
pub use corefgym_learn as learn;
pub use corefgym_metrics as metrics;
#[cfg(feature = "resolver")]
pub use corefgym_neural as neural;
#[cfg(feature = "resolver")]
pub use corefgym_resolver as resolver;
#[cfg(feature = "resolver")]
pub use corefgym_syntax as syntax;

/// Compiles and runs the Rust blocks of the manual.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal),+ $(,)?) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )+};
    }

    pages! {
        readme: "../README.md",
        accurate: "../docs/accurate.md",
        agents: "../docs/agents.md",
        any_clustering: "../docs/any-clustering.md",
        benchmark: "../docs/benchmark.md",
        data: "../docs/data.md",
        environment: "../docs/environment.md",
        features: "../docs/features.md",
        fitted_q: "../docs/fitted-q.md",
        formats: "../docs/formats.md",
        learned_inputs: "../docs/learned-inputs.md",
        parser: "../docs/parser.md",
        resolver: "../docs/resolver.md",
        scoring: "../docs/scoring.md",
        tutorial: "../docs/tutorial.md",
        vector: "../docs/vector.md",
    }
}
