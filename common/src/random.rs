//! Random numbers that are the same on every platform.

use rand::{RngExt, SeedableRng};

/// The random number generator of all environments and learners.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A generator for one `stream` of a seed's randomness, unrelated to its other streams.
pub fn seeded(seed: u64, stream: u64) -> Rng {
    Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>() ^ stream)
}
