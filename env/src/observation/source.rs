//! Where the instances of an [`IndexedEnv`](crate::IndexedEnv) come from.

use std::sync::Arc;

use crate::Error;

type Generator<I> = Arc<dyn Fn(u64) -> Result<I, Error> + Send + Sync>;

/// Numbered instances. Clones share them.
#[derive(Clone)]
pub(super) struct Source<I> {
    /// Every instance or, with a generator, the first.
    pub listed: Arc<[I]>,
    pub generator: Option<Generator<I>>,
}

impl<I: Clone> Source<I> {
    /// Generated instances are numbered by their seeds, of which there are as many as fit any `usize`.
    pub fn count(&self) -> usize {
        if self.generator.is_some() { u32::MAX as usize } else { self.listed.len() }
    }

    pub fn check(&self, index: usize) -> Result<(), Error> {
        let count = self.count();
        if index < count { Ok(()) } else { Err(Error::NoSuchInstance { index, count }) }
    }

    pub fn get(&self, index: usize) -> Result<I, Error> {
        self.check(index)?;
        match &self.generator {
            Some(generate) => generate(index as u64),
            None => Ok(self.listed[index].clone()),
        }
    }
}
