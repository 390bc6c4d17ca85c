//! The supervised learners behind corefgym's agents and parser.

pub mod mlp;
pub mod net;
pub mod perceptron;
pub mod regressor;
pub mod trees;

/// The project's random number generator. It gives the same numbers on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator for one `stream` of a seed's randomness, unrelated to its other streams.
pub fn seeded(seed: u64, stream: u64) -> Rng {
    use rand::{RngExt, SeedableRng};
    Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>() ^ stream)
}

/// Maps in parallel and in order. The error is that of the first item that fails, whichever thread
/// meets one first.
pub fn try_map<T: Sync, U: Send, E: Send>(
    items: &[T],
    map: impl Fn(&T) -> Result<U, E> + Sync + Send,
) -> Result<Vec<U>, E> {
    use rayon::prelude::*;
    items.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
