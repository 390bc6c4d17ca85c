//! Results, to stdout or to a file that is replaced whole or not at all, and warnings.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use corefgym::corpus::{self, Document, Format, Losses};

/// Prints a line to stderr. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Prints warnings to stderr.
pub fn warn_all(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

/// Prints a result and a newline to stdout.
pub fn print(result: impl Display) -> Result<()> {
    write_to(None, |out| writeln!(out, "{result}"))
}

/// Lets `write` fill a file, or stdout if there is none. A closed pipe is not an error.
pub fn write_to(
    file: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let outcome = match file {
        Some(path) => corpus::replace_file(path, write),
        None => {
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            write(&mut out).and_then(|()| out.flush())
        }
    };
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        _ => outcome.with_context(|| {
            format!("cannot write {}", file.unwrap_or(Path::new("to stdout")).display())
        }),
    }
}

/// Fails before long work, rather than after it, if its result could not be saved in this file.
pub fn check_writable(file: &Path) -> Result<()> {
    ensure!(!file.is_dir(), "cannot write {}: it is a folder", file.display());
    if file.exists() && !file.is_file() {
        return Ok(());
    }
    let probe = || {
        let file = std::fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
        tempfile::tempfile_in(file.parent().unwrap_or(&file))
    };
    probe().map(drop).with_context(|| format!("cannot write {}", file.display()))
}

/// The format that an output file's extension names.
pub fn format_of(file: &Path) -> Result<Format> {
    match Format::of_path(file) {
        Some(Format::Muc) | None => {
            bail!(
                "cannot tell the format of {}: end it in .conllu, .conll or .jsonl",
                file.display()
            )
        }
        Some(format) => Ok(format),
    }
}

/// Writes documents to a file or stdout, and warns of what the format cannot hold.
pub fn write_documents(documents: &[Document], format: Format, file: Option<&Path>) -> Result<()> {
    let mut losses = Losses::default();
    write_to(file, |out| corpus::write(documents, format, out).map(|lost| losses = lost))?;
    warn_all((!losses.is_empty()).then(|| format!("lost in writing {format}: {losses}")));
    Ok(())
}
