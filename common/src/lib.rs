//! Plumbing that several corefgym crates need, written once.

#![forbid(unsafe_code)]

mod frame;
pub mod memory;
mod names;
mod parallel;
mod parameter;
mod random;
mod replace;
pub mod simd;

pub use frame::{FileProblem, Frame, Header};
pub use parallel::try_map;
pub use parameter::BadParameter;
pub use random::{Rng, seeded};
pub use replace::{check_writable, is_free_or_has, replace_file, resolve_link};
