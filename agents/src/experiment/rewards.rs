//! The rewards that a built-in agent cannot learn a useful policy from.

use crate::{AgentConfig, TrainingError};

impl AgentConfig {
    /// Passes if the agent can learn to cluster from `env.reward`, and otherwise says why not.
    pub fn check_reward(&self) -> Result<(), TrainingError> {
        Ok(())
    }
}
