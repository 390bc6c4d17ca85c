//! Results, to stdout or to a file that is replaced whole or not at all, and warnings.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use crate::corpus::{self, Document, Format, Losses, printable};
use anyhow::{Context, Result};

/// Prints a line to stderr. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Prints warnings to stderr.
pub fn warn_all(warnings: impl IntoIterator<Item = impl Display>) {
    warnings
        .into_iter()
        .for_each(|warning| note(printable(format_args!("warning: {warning}"), &[])));
}

/// Warns if a document of the `split` that is held out is also trained on.
pub fn warn_of_overlap(train: &[Document], held_out: &[Document], split: &str) {
    let seen = |it: &&Document| train.iter().any(|own| own.id == it.id && own.words == it.words);
    warn_all(held_out.iter().find(seen).map(|document| {
        let name = document.name();
        format!("{name} is both a training and a {split} document, so the {split} scores flatter the model")
    }));
}

/// Prints a result and a newline to stdout, with no other control characters.
pub fn print(result: impl Display) -> Result<()> {
    write_to(None, |out| writeln!(out, "{}", printable(result, &['\n'])))
}

/// Lets `write` fill a file, or stdout if there is none. A closed pipe is not an error.
pub fn write_to(
    file: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let outcome = match file {
        Some(path) => corpus::write_file(path, write),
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

/// Writes documents to a file or stdout, and warns of what the format cannot hold.
pub fn write_documents(documents: &[Document], format: Format, file: Option<&Path>) -> Result<()> {
    if let Some(file) = file {
        corpus::check_file_limits(documents)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let mut losses = Losses::default();
    let mut write =
        |out: &mut dyn Write| corpus::write(documents, format, out).map(|lost| losses = lost);
    if file.is_none() && io::stdout().is_terminal() {
        let mut text = Vec::new();
        write(&mut text)?;
        let shown = printable(String::from_utf8_lossy(&text), &['\n', '\t']);
        write_to(None, |out| out.write_all(shown.as_bytes()))?;
    } else {
        write_to(file, write)?;
    }
    warn_all((!losses.is_empty()).then(|| format!("lost in writing {format}: {losses}")));
    Ok(())
}
