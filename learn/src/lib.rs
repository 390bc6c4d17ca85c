//! The supervised learners behind corefgym's agents and parser.

pub mod linear;
pub mod mlp;
pub mod net;
pub mod perceptron;
pub mod regressor;
pub mod trees;
