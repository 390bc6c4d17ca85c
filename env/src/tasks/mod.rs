//! The tasks that have environments of their own. Merging mentions is [`CorefEnv`](crate::CorefEnv).

pub mod multicut;
pub mod stream;
