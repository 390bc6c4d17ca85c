//! From files and folders to documents.

use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::formats::{SourceFile, jsonlines};
use crate::{Clusters, Document, Error, Format, Problem, Warning, files, read_bytes, shown_path};

/// Documents, and the flaws that were found in reading them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corpus {
    /// The documents, in the order of the paths, of file names in a folder, and of each file.
    pub documents: Vec<Document>,
    /// Flaws for the caller to show.
    pub warnings: Vec<Warning>,
}

/// How to read. A file's format is told from its content.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// Drop a malformed mention with a warning, where the default is an error.
    pub lenient: bool,
    /// Which clusters to take, where a JSON document has several sets.
    pub clusters: Clusters,
}

/// Reads a file, a folder recursively, or stdin for `-`.
pub fn read(path: impl AsRef<Path>) -> Result<Corpus, Error> {
    read_all([path])
}

/// Reads files and folders in parallel. The same document twice is an error.
pub fn read_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Corpus, Error> {
    Reader::default().read_all(paths)
}

impl Reader {
    /// Like [`read_all`], with these settings.
    pub fn read_all(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Corpus, Error> {
        let mut corpus = Corpus::default();
        let mut files = Vec::new();
        for path in paths {
            files.extend(corpus_files(path.as_ref(), &mut corpus.warnings)?);
        }
        // Collected whole, so that the error is the first file's whichever thread ends first.
        let parts: Vec<_> =
            files.par_iter().map(|file| self.parse(read_bytes(file)?, shown_path(file))).collect();
        for part in parts {
            let part = part?;
            corpus.documents.extend(part.documents);
            corpus.warnings.extend(part.warnings);
        }
        refuse_duplicates(&corpus.documents)?;
        // Gold may come from several corpora, each with its own key.
        if self.clusters != Clusters::Gold {
            jsonlines::check_one_key(&corpus.documents, &self.clusters)?;
        }
        Ok(corpus)
    }

    /// Reads a file's content from memory. `path` is for messages, and names a nameless document.
    pub fn parse(
        &self,
        content: impl AsRef<[u8]>,
        path: impl AsRef<Path>,
    ) -> Result<Corpus, Error> {
        self.parse_as(None, content.as_ref(), path.as_ref())
    }

    /// Like [`parse`](Self::parse), in the given format if there is one.
    pub fn parse_as(
        &self,
        format: Option<Format>,
        content: &[u8],
        path: &Path,
    ) -> Result<Corpus, Error> {
        self.parse_text(format, &files::decode(content, path)?, path)
    }

    pub(crate) fn parse_text(
        &self,
        format: Option<Format>,
        text: &str,
        path: &Path,
    ) -> Result<Corpus, Error> {
        let malformed = |problem| Error::Malformed { path: path.into(), line: 1, problem };
        if text.trim_start().is_empty() {
            return Err(Error::NoDocuments(path.into()));
        }
        if text.lines().next().is_some_and(|first| first.trim_end().contains('\r')) {
            return Err(malformed(Problem::LineEnds));
        }
        let format = format.or_else(|| Format::of_text(text));
        let format = format.ok_or_else(|| malformed(Problem::UnknownFormat))?;
        let corpus = SourceFile::new(path, format, self.clone()).read(text)?;
        if corpus.documents.is_empty() {
            return Err(Error::NoDocuments(path.into()));
        }
        jsonlines::check_one_key(&corpus.documents, &self.clusters)?;
        Ok(corpus)
    }
}

/// A file itself, or those under a folder that have a corpus extension and are not hidden.
pub(crate) fn corpus_files(
    path: &Path,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<PathBuf>, Error> {
    if files::is_stdin(path) || !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let (files, others): (Vec<_>, Vec<_>) =
        files::under(path)?.into_iter().partition(|file| Format::of_path(file).is_some());
    for path in others {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !name.starts_with("LICENSE") && !name.starts_with("README") {
            let problem = Problem::SkippedFile;
            warnings.push(Warning { path, line: None, problem, dropped: false });
        }
    }
    if files.is_empty() { Err(Error::NoDocuments(path.into())) } else { Ok(files) }
}

fn refuse_duplicates(documents: &[Document]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for document in documents {
        let Some(origin) = &document.origin else { continue };
        if let Some(first) = seen.insert((&document.id, document.part.unwrap_or(0)), origin) {
            let (name, first) = (document.name().into(), first.to_string());
            let problem = Problem::DuplicateDocument { name, first };
            return Err(Error::Malformed {
                path: origin.path.to_path_buf(),
                line: origin.line,
                problem,
            });
        }
    }
    Ok(())
}
