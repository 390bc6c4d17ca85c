//! From PATH arguments to documents.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::output::warn_all;
use crate::corpus::{self, Clusters, Document, Format, Reader, Source, data};

/// How corpora are read.
#[derive(clap::Args, Clone, Default)]
pub struct ReadFlags {
    /// Drop a malformed mention with a warning, instead of stopping
    #[arg(long)]
    pub lenient: bool,
    /// The JSON key to read the clusters from, where a file has several. For `score`, it is that of
    /// the responses
    #[arg(long, value_name = "KEY")]
    pub clusters: Option<String>,
}

impl ReadFlags {
    /// A reader of the clusters that the flag names, or else of those that fit the file's `role`.
    pub fn reader(&self, role: Clusters) -> Reader {
        Reader {
            lenient: self.lenient,
            clusters: self.clusters.clone().map_or(role, Clusters::Key),
        }
    }

    /// The documents in files, folders and corpora named like `gum:train`, with their gold clusters.
    /// Warnings are printed.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Document>> {
        self.read_as(Clusters::Gold, paths)
    }

    /// The same for files in another role.
    pub fn read_as(&self, role: Clusters, paths: &[impl AsRef<Path>]) -> Result<Vec<Document>> {
        let corpus = self.reader(role).read_all(locate(paths)?)?;
        warn_all(&corpus.warnings);
        Ok(corpus.documents)
    }
}

/// The files and folders that PATH arguments stand for.
pub fn locate(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>> {
    let paths = paths.into_iter().map(data::locate).collect::<Result<Vec<_>, _>>()?;
    let from_stdin = paths.iter().filter(|path| corpus::is_stdin(path)).count();
    ensure!(from_stdin <= 1, "only one input can be -, as stdin is read once");
    Ok(paths)
}

/// A file of text or of a corpus, or `-` for stdin.
pub struct Input(pub PathBuf);

impl Input {
    /// The text and corpus files that a PATH stands for.
    pub fn gather(path: &Path) -> Result<Vec<Self>> {
        Ok(Source::files(&data::locate(path)?)?.into_iter().map(Self).collect())
    }

    /// What messages call it.
    pub fn path(&self) -> &Path {
        corpus::shown_path(&self.0)
    }

    /// The id of the document that its text becomes.
    pub fn id(&self) -> String {
        corpus::stem(self.path()).into()
    }

    /// Its content as text or as a corpus, whichever its name or its first lines show.
    pub fn detect(&self, content: &[u8], reader: Reader) -> Result<Source> {
        Source::new(content, self.path(), reader).map_err(|error| {
            let was_guessed =
                Format::of_path(&self.0).is_none() && Source::text(content, self.path()).is_ok();
            match was_guessed {
                true => anyhow!(
                    "{error} (it looks like a corpus; if it is text, give --input-format text)"
                ),
                false => error.into(),
            }
        })
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        Ok(corpus::read_bytes(&self.0)?)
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
