//! A reinforcement learning environment for coreference resolution.

#[cfg(feature = "reproduce")]
pub mod reproduce;
pub mod sample;

pub use corefgym_agents as agents;
pub use corefgym_corpus as corpus;
pub use corefgym_env as env;
pub use corefgym_features as features;
pub use corefgym_learn as learn;
pub use corefgym_metrics as metrics;
pub use corefgym_resolver as resolver;
pub use corefgym_syntax as syntax;
