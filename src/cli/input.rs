//! From PATH arguments to documents.

use std::path::Path;

use anyhow::Result;
use corefgym::corpus::{Document, Reader, data};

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
