//! The crate's tests, in one binary.

mod extractor;
mod gum;
mod notation;
mod pairs;
mod properties;
mod rules;
mod scale;
