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
    /// A file itself, or the text, Markdown and corpus files under a folder that are not hidden, by name.
    ///
    /// # Errors
    /// If a folder cannot be read, or has no such file.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
        if files::is_stdin(path) || !path.is_dir() {
            return Ok(vec![path.into()]);
        }
        let mut files = files::under(path)?;
        files.retain(|file| is_txt(file) || is_markdown(file) || Format::of_path(file).is_some());
        if files.is_empty() { Err(Error::NoDocuments(path.into())) } else { Ok(files) }
    }

    /// Reads a file's bytes: as text if `path` ends in `.txt`, as a corpus if it has a corpus
    /// extension or they start as only a corpus does, and otherwise as text.
    ///
    /// # Errors
    /// If the bytes are neither UTF-8 nor marked as UTF-16, or a corpus is malformed.
    pub fn new(content: &[u8], path: &Path, reader: Reader) -> Result<Self, Error> {
        let text = files::decode(content, path)?;
        let first = text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
        let is_corpus = |first| Format::of_path(path).is_some() || is_corpus(&text, first);
        if !is_txt(path) && first.is_some_and(is_corpus) {
            reader.parse_text(None, &text, path).map(Self::Corpus)
        } else {
            Ok(Self::Text(text.into_owned()))
        }
    }

    /// Reads a file's bytes as text whatever they look like, less any byte-order mark.
    ///
    /// # Errors
    /// If the bytes are neither UTF-8 nor marked as UTF-16.
    pub fn text(content: &[u8], path: &Path) -> Result<Self, Error> {
        Ok(Self::Text(files::decode(content, path)?.into_owned()))
    }
}

fn is_txt(path: &Path) -> bool {
    files::extension(path).is_some_and(|it| it == "txt")
}

/// Whether a file's extension is Markdown's.
pub fn is_markdown(path: &Path) -> bool {
    files::extension(path).is_some_and(|it| it == "md" || it == "markdown")
}

/// Prose too may start with a digit, `{` or `<`, so this asks more of the first row than a reader.
fn is_corpus(text: &str, first: &str) -> bool {
    match Format::of_text(text) {
        Some(Format::Conllu) => first.split('\t').count() == 10,
        Some(Format::Conll2012) => true,
        Some(Format::Jsonlines) => {
            let is_indented = first.chars().all(|it| matches!(it, '[' | '{' | ' '));
            let scope = if is_indented { text } else { first };
            scope.contains("\"sentences\"") || scope.contains("\"cased_words\"")
        }
        Some(Format::Muc) => text.contains("<COREF "),
        None => false,
    }
}
