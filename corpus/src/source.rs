//! Files that may be plain text or corpora.

use std::path::{Path, PathBuf};

use crate::{Corpus, Error, Format, Reader, files};

/// The content of a file to parse or resolve.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Plain text.
    Text(String),
    /// Documents that have words.
    Corpus(Corpus),
}

impl Source {
    /// A file itself, or the `.txt` and corpus files under a folder that are not hidden, by name.
    ///
    /// # Errors
    /// If a folder cannot be read, or has no such file.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
        if !path.is_dir() {
            return Ok(vec![path.into()]);
        }
        let mut files = files::under(path)?;
        files.retain(|file| {
            let is_text = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"));
            is_text || Format::of_path(file).is_some()
        });
        if files.is_empty() { Err(Error::NoDocuments(path.into())) } else { Ok(files) }
    }

    /// Reads a file's bytes: as a corpus if `path` has a corpus extension or they start as only a
    /// corpus does, and otherwise as text, less any byte-order mark.
    ///
    /// # Errors
    /// If the bytes are neither UTF-8 nor marked as UTF-16, or a corpus is malformed.
    pub fn new(content: &[u8], path: &Path, reader: Reader) -> Result<Self, Error> {
        let text = files::decode(content, path)?;
        let first = text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
        if first.is_some_and(|first| Format::of_path(path).is_some() || is_corpus(&text, first)) {
            reader.parse_text(None, &text, path).map(Self::Corpus)
        } else {
            Ok(Self::Text(text.into_owned()))
        }
    }
}

/// Prose too may start with a digit, `{` or `<`, so this asks more of the first row than a reader.
fn is_corpus(text: &str, first: &str) -> bool {
    match Format::of_text(text) {
        Some(Format::Conllu) => first.split('\t').count() == 10,
        Some(Format::Conll2012) => true,
        Some(Format::Jsonlines) => {
            first.contains("\"sentences\"") || first.contains("\"cased_words\"")
        }
        Some(Format::Muc) => text.contains("<COREF "),
        None => false,
    }
}
