//! Holds the environment's fast paths to naive recomputation, over random episodes.

mod constraints;
mod episodes;
mod features;
mod multicut;
mod naive;
mod refusals;
mod rewards;
mod scoring;
