//! The supervised learners behind corefgym's agents and parser.
