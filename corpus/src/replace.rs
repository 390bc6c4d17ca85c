//! Checking and writing output files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use corefgym_common::{check_writable, replace_file};
use flate2::Compression;
use flate2::write::GzEncoder;
use same_file::Handle;

use crate::{Format, is_gzip, is_stdin, reader};

/// Passes if `path` is not read-only, and is none of the files that reading `inputs` opens, under
/// any name. Each input is a file, a folder of corpus files, or `-` for stdin.
pub fn check_output(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> io::Result<()> {
    if path.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
    }
    // Nothing is lost by writing a new file, a device or a pipe.
    if !path.is_file() {
        return Ok(());
    }
    check_writable(path)?;
    let output = Handle::from_file(fs::File::options().write(true).open(path)?)?;
    let is_output = |file: &PathBuf| {
        let open = || if is_stdin(file) { Handle::stdin() } else { Handle::from_path(file) };
        (is_stdin(file) || file.is_file()) && open().is_ok_and(|input| input == output)
    };
    // An input that cannot be listed fails when it is read.
    let files = |input: &Path| reader::corpus_files(input, &mut Vec::new()).unwrap_or_default();
    match inputs.into_iter().flat_map(|input| files(input.as_ref())).find(is_output) {
        Some(input) => Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            format!("it would replace the input {}: choose another output", input.display()),
        )),
        None => Ok(()),
    }
}

/// Passes unless a model saved under this name would pass for a corpus or a compressed file.
pub fn check_model_name(path: &Path) -> io::Result<()> {
    if is_gzip(path) || Format::of_path(path).is_some() {
        let cause = "its extension names another format than a model's: end it in .model";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    Ok(())
}

/// Like [`replace_file`], and compressed if the name ends in `.gz`.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if !is_gzip(path) {
        return replace_file(path, write);
    }
    replace_file(path, |out| {
        let mut encoder = GzEncoder::new(out, Compression::default());
        write(&mut encoder).and_then(|()| encoder.try_finish())
    })
}
