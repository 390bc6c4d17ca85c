//! A reinforcement learning environment for agglomerative clustering.
//!
//! A state is a partition of an [`Instance`]'s items, an [`Action`] merges two clusters, and a
//! [`Reward`] compares the clusters with the true ones. The crate knows nothing of language: the
//! items may be a document's mentions, or anything else with features on its pairs.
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

mod action;
mod alignment;
mod arrays;
mod bits;
mod cells;
mod column;
mod config;
mod counters;
mod dense;
mod dynamics;
mod env;
mod error;
mod expand;
mod gold;
mod graph;
mod indexed;
mod instance;
mod layout;
mod leaders;
mod ledger;
mod linear;
mod memory;
mod observation;
mod pack;
mod partition;
mod planes;
mod profiles;
mod rank;
pub mod reward;
mod row;
mod scan;
mod schema;
mod scorer;
mod shortlist;
mod sparse;
mod state;
mod stored;
mod sum;
mod tally;
mod transition;
mod vector;
mod view;

#[cfg(target_endian = "big")]
compile_error!("packed rows are little-endian");

pub use action::{Action, Pair, Slot};
pub use arrays::PairValues;
pub use column::{Aggregate, Column, Domain, MAX_NOMINAL_VALUES, Scope};
pub use config::{EnvConfig, RewardSpec, Rules, clusters_at_fraction};
pub use corefgym_metrics::{Clustering, Singletons};
pub use env::{Changes, CorefEnv, Mark, Start, Step};
pub use error::{Error, Illegal};
pub use indexed::{IndexedEnv, Outcome, Reset, Snapshot};
pub use instance::{Candidates, DEFAULT_MEMORY_LIMIT, Instance, InstanceBuilder};
pub use observation::STATE_NAMES;
pub use rank::Rank;
pub use reward::{Metric, Reward, Similarity};
pub use row::Row;
pub use schema::{Field, Schema};
pub use scorer::{LinearScorer, Scored};
pub use state::State;
pub use transition::{NewPairs, Table, Transition};
pub use vector::{Autoreset, Batch, VecEnv};
pub use view::{ObservationBuffers, Observations, View};
