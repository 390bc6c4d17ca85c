//! A training run's place, saved between epochs.
//!
//! An epoch's randomness depends only on the seed and its number, so a resumed run ends in the same
//! bytes as an unbroken one.

mod version_1;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use corefgym_common::{FileProblem, Frame, Header};
use corefgym_env::Instance;

use super::learner::Learner;
use crate::TrainingError;

const FILE: Frame = Frame {
    kind: "checkpoint",
    magic: b"corefgym resume\0",
    version: 2,
    header: Header::WithLength,
};

/// Where a [`Trainer`](crate::Trainer) keeps its place. Delete the file once the result is stored.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    path: PathBuf,
    interval: Duration,
    run: u32,
    saved: Instant,
}

impl Checkpoint {
    /// A file that is replaced after an epoch, whenever `interval` has passed.
    ///
    /// `run` is any checksum of the run's settings and data. It is an error if the file is there and
    /// has another, and the file is then left as it is.
    pub fn new(
        path: impl Into<PathBuf>,
        interval: Duration,
        run: u32,
    ) -> Result<Self, TrainingError> {
        let checkpoint = Self { path: path.into(), interval, run, saved: Instant::now() };
        checkpoint.read(|_, _| Ok(()))?;
        Ok(checkpoint)
    }

    /// If the file is there, calls `decode` with its version and its body.
    fn read<T>(
        &self,
        decode: impl FnOnce(u32, &[u8]) -> Result<T, FileProblem>,
    ) -> Result<Option<T>, TrainingError> {
        let read = || {
            let bytes = FILE.read(&self.path)?;
            let (version, body) = FILE.open(&bytes)?;
            if FILE.decode::<u32>(body)? == self.run {
                decode(version, body)
            } else {
                Err(FileProblem::OtherRun)
            }
        };
        self.path.exists().then(read).transpose().map_err(|problem| self.error(problem))
    }

    /// If the file is there, moves a new `learner` to its place and returns the epochs done.
    pub(super) fn load(
        &self,
        learner: &mut Learner,
        train: &[Instance],
    ) -> Result<Option<u32>, TrainingError> {
        self.read(|version, body| {
            if version == 1 {
                let (_, epochs, old): (u32, u32, version_1::OldLearner) = FILE.decode(body)?;
                return old.migrate(learner, train).map(|()| epochs).ok_or(FileProblem::OtherRun);
            }
            let (_, epochs, stored): (u32, u32, _) = FILE.decode(body)?;
            *learner = stored;
            Ok(epochs)
        })
    }

    /// Saves the learner, unless the last save is recent.
    pub(super) fn save(&mut self, epochs: u32, learner: &Learner) -> Result<(), TrainingError> {
        if self.saved.elapsed() >= self.interval {
            FILE.write(&self.path, &(self.run, epochs, learner)).map_err(|it| self.error(it))?;
            self.saved = Instant::now();
        }
        Ok(())
    }

    fn error(&self, problem: FileProblem) -> TrainingError {
        TrainingError::File { path: self.path.clone(), problem }
    }
}
