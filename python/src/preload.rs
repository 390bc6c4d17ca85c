//! Loads the compiled-in data before other threads need it.
//!
//! The library loads each asset on first use, under a lock. A child that is forked meanwhile gets
//! the lock without the thread that holds it, and hangs. Python forks only with the GIL, so these
//! functions load with the GIL held.

use std::sync::Once;

use corefgym::features::Extractor;
use corefgym::resolver::Resolver;
use pyo3::prelude::*;

use crate::background;
use crate::error::Result;

/// All that extracting features needs.
pub fn features(_gil: Python<'_>) -> Result<()> {
    static DONE: Once = Once::new();
    once(&DONE, || drop(Extractor::default().instance(&corefgym::sample::held_out()[0])))
}

/// All that parsing, training and resolving need.
pub fn models(_gil: Python<'_>) -> Result<()> {
    static DONE: Once = Once::new();
    once(&DONE, || {
        drop(Resolver::default().resolve("Ada lost her key. She found it."));
        corefgym::syntax::other_language("Perdió su llave, y la encontró después.");
    })
}

/// Runs a small job for the sake of what it loads.
fn once(done: &Once, job: impl FnOnce() + Send) -> Result<()> {
    if !done.is_completed() {
        let pool = background::pool(1)?;
        done.call_once(|| pool.install(job));
    }
    Ok(())
}
