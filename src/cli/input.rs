//! From PATH arguments to documents.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use corefgym::corpus::{Document, Reader, Source, data, read_bytes, read_stream};
use rayon::prelude::*;

use crate::output::warn_all;

/// How corpora are read.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct ReadFlags {
    /// Drop a malformed mention with a warning, instead of stopping
    #[arg(long)]
    pub lenient: bool,
}

impl ReadFlags {
    /// The documents in files, folders and corpora named like `gum:train`. Warnings are printed.
    pub fn read(self, paths: &[impl AsRef<Path>]) -> Result<Vec<Document>> {
        read_with(Reader { lenient: self.lenient, predictions: false }, paths)
    }

    /// The same for a system's output, in which jsonlines' predicted clusters count.
    pub fn read_response(self, path: &Path) -> Result<Vec<Document>> {
        read_with(Reader { lenient: self.lenient, predictions: true }, &[path])
    }
}

fn read_with(reader: Reader, paths: &[impl AsRef<Path>]) -> Result<Vec<Document>> {
    let paths = paths.iter().map(data::locate).collect::<Result<Vec<_>, _>>()?;
    let corpus = reader.read_all(paths)?;
    warn_all(&corpus.warnings);
    Ok(corpus.documents)
}

/// A file of text or of a corpus, or stdin.
pub struct Input(Option<PathBuf>);

impl Input {
    /// The text and corpus files that a PATH stands for. `-` is stdin.
    pub fn gather(path: &Path) -> Result<Vec<Self>> {
        if path == Path::new("-") {
            return Ok(vec![Self(None)]);
        }
        Ok(Source::files(&data::locate(path)?)?.into_iter().map(|file| Self(Some(file))).collect())
    }

    /// What messages call it.
    pub fn path(&self) -> &Path {
        self.0.as_deref().unwrap_or(Path::new("stdin"))
    }

    /// The id of the document that its text becomes.
    pub fn id(&self) -> String {
        self.path().file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        Ok(match &self.0 {
            Some(file) => read_bytes(file)?,
            None => read_stream(std::io::stdin(), self.path())?,
        })
    }
}

/// Maps in parallel and in order. The error is the earliest input's, whichever thread is first.
pub fn each<'a, I: Sync, T: Send>(
    inputs: &'a [I],
    map: impl Fn(&'a I) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    inputs.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}

/// Fails if two documents have one name.
pub fn check_distinct<'a, N: Display + Eq + Hash>(
    names: impl IntoIterator<Item = (N, &'a Input)>,
) -> Result<()> {
    let mut seen = HashMap::<N, &Input>::new();
    for (name, input) in names {
        if let Some(first) = seen.get(&name) {
            let (first, second) = (first.path().display(), input.path().display());
            bail!("{second}: a document named {name} was already read from {first}");
        }
        seen.insert(name, input);
    }
    Ok(())
}
