//! The file formats, and what their readers share.

mod brackets;
pub(crate) mod conll2012;
pub(crate) mod conllu;
mod file;
pub(crate) mod jsonlines;
mod muc;
mod placement;

use std::fmt;
use std::path::Path;

pub(crate) use self::file::SourceFile;

/// A corpus file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CoNLL-U, with CorefUD's `Entity` annotation.
    Conllu,
    /// CoNLL-2012 columns, in the OntoNotes, LitBank, GUM and OntoGUM dialects.
    Conll2012,
    /// A JSON object for each document, in the e2e-coref, wl-coref and word-piece layouts.
    Jsonlines,
    /// MUC-6 and MUC-7 SGML, which is only read.
    Muc,
}

impl Format {
    /// The format that a file's extension suggests, before any `.gz`.
    pub fn of_path(path: &Path) -> Option<Self> {
        match crate::extension(path)?.as_str() {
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
            b'{' | b'[' => Some(Some(Self::Jsonlines)),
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
