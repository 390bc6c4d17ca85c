//! From paths to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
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

/// Whether a path is `-`, which stands for stdin.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn shown_path(path: &Path) -> &Path {
    if is_stdin(path) { Path::new("stdin") } else { path }
}

/// Whether a file's name ends in `.gz`.
pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"))
}

fn uncompressed_name(path: &Path) -> &Path {
    if is_gzip(path) { Path::new(path.file_stem().unwrap_or_default()) } else { path }
}

/// A file's extension in lowercase, before any `.gz`.
pub fn extension(path: &Path) -> Option<String> {
    Some(uncompressed_name(path).extension()?.to_string_lossy().to_ascii_lowercase())
}

/// A file's name without that extension, which names a document that has no other.
pub fn stem(path: &Path) -> Cow<'_, str> {
    uncompressed_name(path).file_stem().unwrap_or_default().to_string_lossy()
}

/// The bytes of a file, or of stdin for `-`, with any gzip compression undone. More than
/// [`Limit::FileBytes`] are refused.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    if is_stdin(path) {
        return read_stream(io::stdin(), shown_path(path));
    }
    let file = File::open(path).map_err(unreadable(path))?;
    let size = file.metadata().map_err(unreadable(path))?.len();
    decompress(read_sized(file, size.try_into().unwrap_or(usize::MAX), path)?, path)
}

/// Like [`read_bytes`], from a stream such as stdin. `name` is for messages.
pub fn read_stream(stream: impl Read, name: &Path) -> Result<Vec<u8>, Error> {
    decompress(read_sized(stream, 0, name)?, name)
}

fn decompress(content: Vec<u8>, path: &Path) -> Result<Vec<u8>, Error> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    if !content.starts_with(&GZIP_MAGIC) {
        return Ok(content);
    }
    read_sized(MultiGzDecoder::new(&*content), 0, path).map_err(|error| match error {
        Error::Io { path, cause } => Error::Gzip { path, cause },
        other => other,
    })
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
