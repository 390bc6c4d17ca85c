//! Fitted Q-iteration: roll out the current policy, decay the older samples, refit.
//!
//! [`FittedLearner`] is the update rule, on any [`Simulator`]. [`FittedAgent`] rolls out episodes
//! of the environment for it, and freezes into a [`FittedQ`].

mod agent;
mod learner;
mod params;
mod q;
mod rollout;

pub use agent::FittedAgent;
pub use learner::{FittedLearner, Simulator, Trajectory, Visit};
pub use params::{Approximation, Approximator, FittedParams};
pub use q::FittedQ;
