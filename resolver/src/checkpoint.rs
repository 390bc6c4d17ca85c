//! A training run's place, saved between epochs.
//!
//! An epoch's randomness depends only on the seed and its number, and all that comes before the
//! first epoch is worked out again, so a resumed run ends in the same bytes as an unbroken one.

use std::hash::Hash;
use std::path::Path;
use std::time::{Duration, Instant};

use corefgym_corpus::Document;

use crate::envelope::Envelope;
use crate::learners::Learner;
use crate::{Config, Error, FileProblem, Hint};

const FILE: Envelope = Envelope { kind: "checkpoint", magic: b"corefgym resume\0", version: 1 };

pub(crate) struct Checkpoints<'a> {
    path: &'a Path,
    interval: Duration,
    /// A checksum of the run's settings and documents.
    run: u32,
    saved: Instant,
}

impl<'a> Checkpoints<'a> {
    pub fn new(
        path: &'a Path,
        interval: Duration,
        config: &Config,
        splits: [&[Document]; 2],
        hints: &[Hint],
    ) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        (config.to_toml(), splits.map(<[_]>::len)).hash(&mut hasher);
        hints.iter().for_each(|it| (it.pronoun, &it.name, &it.other_name).hash(&mut hasher));
        for document in splits.into_iter().flatten().chain(hints.iter().map(|it| &it.document)) {
            document.words.iter().for_each(|it| {
                (&it.form, &it.lemma, &it.upos, &it.xpos, &it.deprel, it.parent).hash(&mut hasher)
            });
            document.sentences.iter().for_each(|it| {
                (&it.words, it.paragraph, &it.speaker, &it.addressee).hash(&mut hasher)
            });
            document
                .mentions
                .iter()
                .for_each(|it| (it.span(), it.head, it.entity, &it.entity_type).hash(&mut hasher));
        }
        Self { path, interval, run: hasher.finalize(), saved: Instant::now() }
    }

    /// The epochs done and the learner after them, if this same run left a checkpoint. One from
    /// another run is an error, and is left as it is.
    pub fn load(&self) -> Result<Option<(u32, Learner)>, Error> {
        if !self.path.exists() {
            return Ok(None);
        }
        let stored =
            FILE.read(self.path).and_then(|bytes| FILE.open::<(u32, u32, Learner)>(&bytes));
        match stored.map_err(|problem| self.error(problem))? {
            (run, epochs, learner) if run == self.run => Ok(Some((epochs, learner))),
            _ => Err(self.error(FileProblem::OtherRun)),
        }
    }

    /// Saves one, unless the last is recent.
    pub fn save(&mut self, epochs: u32, learner: &Learner) -> Result<(), Error> {
        if self.saved.elapsed() >= self.interval {
            FILE.write(self.path, &(self.run, epochs, learner))
                .map_err(|problem| self.error(problem))?;
            self.saved = Instant::now();
        }
        Ok(())
    }

    fn error(&self, problem: FileProblem) -> Error {
        Error::File { path: self.path.into(), problem }
    }
}
