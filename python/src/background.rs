//! Long calls, which release the GIL and obey Ctrl-C.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const SIGNAL_CHECKS: Duration = Duration::from_millis(20);

/// Tells work that nobody waits for it any more.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Abandons the work if it was interrupted. It unwinds without a panic's message.
    pub fn check(&self) {
        if self.0.load(Relaxed) {
            resume_unwind(Box::new(()));
        }
    }

    /// Maps in parallel. The error is the first item's, whichever thread ends first.
    pub fn map<T: Sync, U: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let outcomes = items.par_iter().inspect(|_| self.check()).map(&work);
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }
}

/// A pool of `threads` threads, or of one for each core if that is 0.
///
/// Rayon's global pool is never used: in a forked child it has no threads, and hangs.
pub fn pool(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::value)
}

/// Runs `work` on other threads. On Ctrl-C this returns at once, and `work` ends at its next check.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (interrupt, (sender, receiver)) = (Interrupt::default(), channel());
    let theirs = interrupt.clone();
    let worker = std::thread::Builder::new().spawn(move || {
        drop(sender.send(pool(0).and_then(|pool| pool.install(|| work(&theirs)))));
    })?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| interrupt.0.store(true, Relaxed))?,
                Err(RecvTimeoutError::Disconnected) => {
                    resume_unwind(worker.join().expect_err("only a panic sends nothing"))
                }
            }
        }
    })
}
