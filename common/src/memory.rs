//! Refuses work that would not fit in memory, before it starts.
//!
//! A failed allocation aborts a Rust program, so large jobs estimate their need and ask first.
//!
//! ```
//! assert!(corefgym_common::memory::require(1_000).is_ok());
//! assert!(corefgym_common::memory::require(1 << 60).is_err());
//! ```

use sysinfo::System;

/// Needs below this are granted without asking the system, which would slow small jobs.
const SMALL: u64 = 32_000_000;

/// The memory that some work needs is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("about {:.2} GB of memory, which is more than this process can get", *needed as f64 / 1e9)]
pub struct Shortage {
    /// The estimate, in bytes.
    pub needed: u64,
}

/// Passes if this process could take `needed` more bytes now.
pub fn require(needed: u64) -> Result<(), Shortage> {
    let fits = needed < SMALL || free().is_none_or(|free| needed <= free) && can_reserve(needed);
    if fits { Ok(()) } else { Err(Shortage { needed }) }
}

/// The free bytes of the machine or its container, swap included, if the system tells.
fn free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let machine = system.available_memory() + system.free_swap();
    // A container's file cache counts as used, but is given up on demand.
    let container =
        system.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss) + it.free_swap);
    (machine > 0).then(|| machine.min(container.unwrap_or(u64::MAX)))
}

/// Reserving touches no page, and meets the process's own limits, such as `ulimit -v`.
fn can_reserve(bytes: u64) -> bool {
    let mut block = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|it| block.try_reserve_exact(it).is_ok());
    std::hint::black_box(block);
    is_granted
}
