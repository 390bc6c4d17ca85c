//! Files to parse, which may be plain text or corpora.

use std::path::{Path, PathBuf};

use corefgym_corpus::{Corpus, Error, Format, Problem, Reader};
use walkdir::WalkDir;

/// The content of a file to parse.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Plain text, for [`Parser::parse_text`](crate::Parser::parse_text).
    Text(String),
    /// Documents that have words, for [`Parser::annotate`](crate::Parser::annotate).
    Corpus(Corpus),
}

impl Source {
    /// A file itself, or the `.txt` and corpus files under a folder that are not hidden, by name.
    ///
    /// # Errors
    /// If a folder cannot be read, or has no such file.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(visible)
        {
            let entry = entry.map_err(|error| Error::Io {
                path: error.path().unwrap_or(path).into(),
                cause: error
                    .into_io_error()
                    .unwrap_or_else(|| std::io::Error::other("its links form a loop")),
            })?;
            let is_text = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"));
            let wanted = entry.depth() == 0 || is_text || Format::of_path(entry.path()).is_some();
            if wanted && !entry.file_type().is_dir() {
                files.push(entry.into_path());
            }
        }
        if files.is_empty() { Err(Error::NoDocuments(path.into())) } else { Ok(files) }
    }

    /// Reads a file's bytes: as a corpus if `path` has a corpus extension or the first line that is
    /// no comment is a row of CoNLL-U, and otherwise as text, less any byte-order mark.
    ///
    /// # Errors
    /// If the bytes are neither UTF-8 nor marked as UTF-16, or a corpus is malformed.
    pub fn new(content: &[u8], path: &Path, reader: Reader) -> Result<Self, Error> {
        let (text, encoding, invalid) = encoding_rs::UTF_8.decode(content);
        if invalid || text.contains('\0') {
            let before = text.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
            let problem = Problem::Encoding(encoding.name());
            return Err(Error::Malformed {
                path: path.into(),
                line: before.split('\n').count(),
                problem,
            });
        }
        let row = text.lines().find(|line| !line.is_empty() && !line.starts_with('#'));
        let is_conllu =
            row.is_some_and(|row| row.starts_with('1') && row.split('\t').count() == 10);
        if row.is_some() && (is_conllu || Format::of_path(path).is_some()) {
            reader.parse(content, path).map(Self::Corpus)
        } else {
            Ok(Self::Text(text.into_owned()))
        }
    }
}
