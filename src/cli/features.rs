//! `corefgym features`.

use std::collections::HashSet;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::corpus::{self, Document};
use crate::features::Extractor;
use anyhow::{Context, Result};
use ndarray_npy::NpzWriter;

use super::input::{self, ReadFlags};

/// Export the paper's 55 learner features of all mention pairs, for NumPy
#[derive(clap::Args)]
pub struct Args {
    /// Documents with mentions: files, folders, or a corpus such as gum:dev
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for the files: one for each document, with `nominal`, `numeric` and `gold`
    #[arg(long, value_name = "DIR")]
    npz: PathBuf,
    #[command(flatten)]
    reading: ReadFlags,
}

pub fn run(args: Args) -> Result<()> {
    let documents = args.reading.read(&args.paths)?;
    let (extractor, names) = (Extractor::default(), file_names(&documents));
    let inputs = input::locate(&args.paths)?;
    for file in names.iter().map(|name| args.npz.join(name)) {
        // Only files are compared, as a folder of inputs is read by extension and gives no .npz.
        corpus::check_output(&file, inputs.iter().filter(|input| !input.is_dir()))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let cannot_write = || format!("cannot write to {}", args.npz.display());
    fs::create_dir_all(&args.npz).with_context(cannot_write)?;
    // Files move into place only once all are written, so that a bad document leaves none.
    let staging = tempfile::tempdir_in(&args.npz).with_context(cannot_write)?;
    let jobs: Vec<_> = documents.iter().zip(&names).collect();
    input::each(&jobs, |(document, name)| {
        export(&extractor, document, &staging.path().join(name))
    })?;
    names
        .iter()
        .try_for_each(|name| fs::rename(staging.path().join(name), args.npz.join(name)))
        .with_context(cannot_write)
}

fn export(extractor: &Extractor, document: &Document, path: &Path) -> Result<()> {
    let matrices = extractor.matrices(document)?;
    let write = || {
        let mut npz = NpzWriter::new(BufWriter::new(fs::File::create(path)?));
        npz.add_array("nominal", &matrices.nominal)?;
        npz.add_array("numeric", &matrices.numeric)?;
        npz.add_array("gold", &matrices.gold)?;
        // Not synced: the files are large and can be made again, and waiting would idle the cores.
        anyhow::Ok(npz.finish()?.flush()?)
    };
    write().with_context(|| format!("cannot write the features of {}", document.name()))
}

/// Each document's name as a file name that is safe, and distinct even where case is ignored.
fn file_names(documents: &[Document]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |document: &Document| {
        let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let mut stem: String = document.name().chars().map(safe).collect();
        stem.truncate(stem.floor_char_boundary(200));
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let free = std::iter::once(stem.clone())
            .chain(numbered)
            .find(|name| taken.insert(name.to_lowercase()));
        free.unwrap_or_default() + ".npz"
    };
    documents.iter().map(name).collect()
}
