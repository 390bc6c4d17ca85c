//! Long calls, which release the GIL and obey Ctrl-C.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use corefgym::agents::Progress;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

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
    run_training(py, None, |observer| work(&observer.interrupt))
}

enum Message<T> {
    /// A point of the learning curve, as JSON.
    Epoch(String),
    Done(Result<T>),
}

/// Passes the progress of a training run to the thread that waits for it.
pub struct Observer<T> {
    interrupt: Interrupt,
    sender: Sender<Message<T>>,
}

impl<T> Observer<T> {
    /// Reports an epoch, and abandons the run if it was interrupted.
    pub fn observe<S: Serialize>(&self, progress: Progress<'_, S>) {
        self.interrupt.check();
        if let Progress::Epoch(point) = progress {
            let json = serde_json::to_string(point).expect("a point has only numbers and names");
            drop(self.sender.send(Message::Epoch(json)));
        }
    }
}

/// Like [`run`], and calls `on_epoch` on this thread. An exception from that acts as Ctrl-C does.
pub fn run_training<T: Send + 'static>(
    py: Python<'_>,
    on_epoch: Option<&Py<PyAny>>,
    work: impl FnOnce(&Observer<T>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (interrupt, (sender, receiver)) = (Interrupt::default(), channel());
    let observer = Observer { interrupt: interrupt.clone(), sender };
    let worker = std::thread::Builder::new().spawn(move || {
        let outcome = pool(0).and_then(|pool| pool.install(|| work(&observer)));
        drop(observer.sender.send(Message::Done(outcome)));
    })?;
    py.detach(move || {
        loop {
            let epoch = match receiver.recv_timeout(SIGNAL_CHECKS) {
                Ok(Message::Done(outcome)) => return outcome,
                Ok(Message::Epoch(json)) => on_epoch.zip(Some(json)),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => {
                    resume_unwind(worker.join().expect_err("only a panic sends nothing"))
                }
            };
            Python::attach(|py| {
                epoch.map(|(callback, json)| callback.call1(py, (json,))).transpose()?;
                py.check_signals()
            })
            .inspect_err(|_| interrupt.0.store(true, Relaxed))?;
        }
    })
}
