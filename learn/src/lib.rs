//! The supervised learners behind corefgym's agents and parser.

pub mod perceptron;
