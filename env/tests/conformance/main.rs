//! Holds the environment's fast paths to naive recomputation, over random episodes.

mod episodes;
mod features;
mod naive;
mod refusals;
mod rewards;
mod scoring;
