//! The file formats, and what their readers share.

mod brackets;
pub(crate) mod conll2012;
pub(crate) mod conllu;
pub(crate) mod jsonlines;
mod muc;
mod placement;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::{Corpus, Document, Error, Mention, Origin, Problem, Reader, Warning};

/// A corpus file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U, with CorefUD's `Entity` annotation.
    Conllu,
    /// CoNLL-2012 columns, in the OntoNotes, LitBank, GUM and OntoGUM dialects.
    Conll2012,
    /// A JSON object on each line, in the e2e-coref, wl-coref and word-piece layouts.
    Jsonlines,
    /// MUC-6 and MUC-7 SGML, which is only read.
    Muc,
}

impl Format {
    /// The format that a file's extension suggests.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "conllu" => Some(Self::Conllu),
            "conll2012" | "key" | "response" => Some(Self::Conll2012),
            // OntoNotes has `v4_gold_conll` and the like.
            extension if extension.ends_with("conll") => Some(Self::Conll2012),
            "jsonl" | "jsonlines" | "ndjson" | "json" => Some(Self::Jsonlines),
            "sgml" | "sgm" => Some(Self::Muc),
            _ => None,
        }
    }

    /// The format that a file's first lines show.
    pub(crate) fn of_text(text: &str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.find_map(|line| match line.as_bytes()[0] {
            b'#' if conll2012::directive(line, "begin document").is_some() => {
                Some(Some(Self::Conll2012))
            }
            b'#' => None,
            b'{' => Some(Some(Self::Jsonlines)),
            b'<' => Some(Some(Self::Muc)),
            b'0'..=b'9' => Some(Some(Self::Conllu)),
            _ => Some(None),
        })?
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Conllu => "CoNLL-U",
            Self::Conll2012 => "CoNLL-2012",
            Self::Jsonlines => "jsonlines",
            Self::Muc => "MUC SGML",
        })
    }
}

/// A file being read: it takes a reader's documents, and places its complaints.
pub(crate) struct Source {
    path: Arc<Path>,
    format: Format,
    settings: Reader,
    corpus: Corpus,
}

impl Source {
    pub(crate) fn new(path: &Path, format: Format, settings: Reader) -> Self {
        Self { path: path.into(), format, settings, corpus: Corpus::default() }
    }

    pub(crate) fn read(mut self, text: &str) -> Result<Corpus, Error> {
        match self.format {
            Format::Conllu => conllu::read(text, &mut self)?,
            Format::Conll2012 => conll2012::read(text, &mut self)?,
            Format::Jsonlines => jsonlines::read(text, &mut self)?,
            Format::Muc => muc::read(text, &mut self)?,
        }
        Ok(self.corpus)
    }

    fn error(&self, line: usize, problem: Problem) -> Error {
        Error::Malformed { path: self.path.to_path_buf(), line, problem }
    }

    fn warn(&mut self, line: usize, problem: Problem) {
        self.note(line, problem, false);
    }

    /// Reports a malformed mention. If this returns `Ok`, the caller drops the mention and goes on.
    fn reject(&mut self, line: usize, problem: Problem) -> Result<(), Error> {
        if !self.settings.lenient {
            return Err(self.error(line, problem));
        }
        self.note(line, problem, true);
        Ok(())
    }

    fn note(&mut self, line: usize, problem: Problem, dropped: bool) {
        let path = self.path.to_path_buf();
        self.corpus.warnings.push(Warning { path, line: Some(line), problem, dropped });
    }

    /// An empty document that starts at `line`. Without a name, it takes the file's stem.
    fn begin(&self, name: &str, line: usize) -> Document {
        let stem = || self.path.file_stem().unwrap_or_default().to_string_lossy();
        let id = match (name, self.corpus.documents.len()) {
            ("", 0) => stem().into(),
            ("", earlier) => format!("{}-{}", stem(), earlier + 1),
            _ => name.into(),
        };
        let (path, format, named) = (self.path.clone(), self.format, !name.is_empty());
        let origin = Some(Origin { path, line, format, named, unread: Vec::new(), fingerprint: 0 });
        Document { id, origin, ..Document::default() }
    }

    /// Takes a finished document, and its mentions in the order they open, each with its line.
    fn finish(&mut self, mut document: Document, mut mentions: Vec<(Mention, usize)>) {
        if !mentions.is_sorted_by_key(|(mention, _)| mention.order()) {
            mentions.sort_by_key(|(mention, _)| mention.order());
        }
        for ((first, _), (second, line)) in mentions.iter().zip(mentions.iter().skip(1)) {
            if first.order() == second.order()
                && first.entity != second.entity
                && first.pieces().eq(second.pieces())
            {
                let id =
                    |mention: &Mention| document.entity_ids[mention.entity as usize].to_string();
                self.warn(*line, Problem::SharedSpan(id(first), id(second)));
            }
        }
        document.mentions = mentions.into_iter().map(|(mention, _)| mention).collect();
        document.infer_heads();
        self.corpus.documents.push(document);
    }
}

/// The lines of a text with their numbers. A byte-order mark that joining files left is removed.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    (1..).zip(ends.map(move |end| {
        let line = &text[std::mem::replace(&mut start, end + 1)..end];
        line.trim_end_matches('\r').trim_start_matches('\u{feff}')
    }))
}

/// Replaces `columns` with the tab-separated columns of a line.
fn split_tabs<'a>(line: &'a str, columns: &mut Vec<&'a str>) {
    columns.clear();
    let mut start = 0;
    for tab in memchr::memchr_iter(b'\t', line.as_bytes()) {
        columns.push(&line[start..tab]);
        start = tab + 1;
    }
    columns.push(&line[start..]);
}
