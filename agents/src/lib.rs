//! Reinforcement learning agents for the corefgym environment.
