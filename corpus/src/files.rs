//! From paths to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Limit, Problem};

/// The files under a folder that are not hidden, by name.
pub(crate) fn under(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut files = Vec::new();
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(visible) {
        let entry = entry.map_err(|error| Error::Io {
            path: error.path().unwrap_or(folder).into(),
            cause: error.into_io_error().unwrap_or_else(|| io::Error::other("links form a loop")),
        })?;
        if !entry.file_type().is_dir() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// A file's bytes. One past [`Limit::FileBytes`] is refused unread.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(unreadable(path))?;
    let size = file.metadata().map_err(unreadable(path))?.len();
    read_sized(file, size.try_into().unwrap_or(usize::MAX), path)
}

/// Like [`read_bytes`], from a stream such as stdin. `name` is for messages.
pub fn read_stream(stream: impl Read, name: &Path) -> Result<Vec<u8>, Error> {
    read_sized(stream, 0, name)
}

/// `expected` is 0 for a pipe or a device, whose size only shows as it is read.
fn read_sized(stream: impl Read, expected: usize, path: &Path) -> Result<Vec<u8>, Error> {
    let limit = Limit::FileBytes;
    let check = |size| limit.check(size).map_err(|_| Error::TooLarge { path: path.into(), limit });
    check(expected)?;
    let mut content = Vec::new();
    content.try_reserve_exact(expected).map_err(|error| unreadable(path)(error.into()))?;
    stream.take(limit.most() as u64 + 1).read_to_end(&mut content).map_err(unreadable(path))?;
    check(content.len())?;
    Ok(content)
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { path: path.into(), cause }
}

/// The text of UTF-8, or of UTF-16 with a byte-order mark, without the mark.
pub(crate) fn decode<'a>(content: &'a [u8], path: &Path) -> Result<Cow<'a, str>, Error> {
    let (text, encoding, invalid) = encoding_rs::UTF_8.decode(content);
    let flaw = if invalid {
        text.find(char::REPLACEMENT_CHARACTER).map(|at| (at, Problem::Encoding(encoding.name())))
    } else {
        memchr::memchr(0, text.as_bytes()).map(|at| (at, Problem::Nul))
    };
    let Some((at, problem)) = flaw else { return Ok(text) };
    Err(Error::Malformed { path: path.into(), line: text[..at].split('\n').count(), problem })
}
