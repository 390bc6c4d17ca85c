//! Reinforcement learning environments for clustering.
//!
//! There are three main items. [`Env`] is the interface that every agent works on. [`CorefEnv`] is
//! the main environment: a state is a partition of some items, an [`Action`] merges two clusters,
//! and a [`Reward`] compares the clusters with the true ones. An [`Instance`] is what it is played
//! on: the items, and features of their pairs. The crate knows nothing of language, so the items may
//! be a document's mentions or anything else. [`tasks`] has two more environments.
//!
//! ```
//! use std::sync::Arc;
//! use corefgym_env::{Column, CorefEnv, Instance, LinearScorer, Rules, Schema};
//! use corefgym_metrics::Clustering;
//!
//! let points = [0.0f32, 0.1, 0.8, 0.9];
//! let columns = vec![Column::nominal("Bias", ["on"]), Column::numeric("Gap", 0.0..=1.0)];
//! let schema = Arc::new(Schema::new(columns)?);
//! let instance = Instance::builder(schema.clone(), points.len())
//!     .gold(Clustering::from_labels(["low", "low", "high", "high"]))
//!     .build(|column, pairs, values| {
//!         for (pair, value) in pairs.iter().zip(values) {
//!             let gap = points[pair.second as usize] - points[pair.first as usize];
//!             *value = if column == 1 { gap } else { 0.0 };
//!         }
//!     })?;
//!
//! let mut env = CorefEnv::new(Rules::default(), &instance);
//! let mut scorer = LinearScorer::new(schema, &[0.5, -1.0])?;
//! while let Some(best) = scorer.best(&env)?.filter(|best| best.value > 0.0) {
//!     assert_eq!(env.step(best.action)?.reward, 1.0);
//! }
//! assert_eq!(Some(&env.clustering()), instance.gold());
//! # Ok::<(), corefgym_env::Error>(())
//! ```

mod coref;
mod env;
mod error;
mod instance;
mod observation;
pub mod reward;
pub mod tasks;
mod vector_kernels;
mod versioned;

#[cfg(target_endian = "big")]
compile_error!("packed rows are little-endian");

pub use coref::{
    Action, Changes, CorefEnv, EnvConfig, Pair, Partition, RewardSpec, Rules, STATE_NAMES, Start,
    State, Step, clusters_at_fraction,
};
pub use corefgym_common::{BadParameter, Rng, seeded};
pub use corefgym_metrics::{Clustering, Scores, Singletons};
pub use env::{
    ActionQueue, Env, EpisodeEnd, FeatureSpace, LinearWeights, MeanReturn, Score, Slot, Slots,
    StateId, StepResult, Task, TopActions, Valued, dot,
};
pub use error::{CustomError, Error, Illegal};
pub use instance::{
    Aggregate, Candidates, Column, DEFAULT_MEMORY_LIMIT, Domain, Field, Instance, InstanceBuilder,
    MAX_NOMINAL_VALUES, PairValues, Schema, Scope,
};
pub use observation::{
    Autoreset, Batch, GraphView, IndexedEnv, Layout, ListView, MergingEnv, ObservationBuffers,
    Observations, Observer, Outcome, Reset, Restore, Row, Snapshot, VecEnv, View,
};
pub use rand;
pub use reward::{Metric, NewPairs, Reward, Similarity, Table, Transition};
pub use vector_kernels::argmax::{LinearScorer, Rank, Scored};
