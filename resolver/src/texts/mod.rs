//! Files of text to resolve: one document, or one to a row.

mod csv;
mod json;

use std::path::{Path, PathBuf};

use corefgym_corpus::{Clusters, Reader, Source, extension, is_markdown, printable};
use corefgym_syntax::Text;
use serde::Serialize;

/// The form of a file of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextFormat {
    /// One document.
    Plain,
    /// One document that is known to be [Markdown](Text::markdown).
    Markdown,
    /// A JSON object for each document, a line each or in an array.
    Json,
    /// A header and a row for each document, with commas, semicolons or tabs.
    Csv,
}

/// Reads files of text.
///
/// ```
/// let csv = "id,text\na7,Ada lost her key.\nb2,She cried.\n";
/// let texts = corefgym_resolver::TextReader::default().parse(csv.as_bytes(), "notes.csv".as_ref())?;
/// assert_eq!((texts[1].name().as_str(), texts[1].content.as_str()), ("b2", "She cried."));
/// # Ok::<(), corefgym_resolver::TextError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextReader {
    /// The format, if the file's name or its first line is not to decide.
    pub format: Option<TextFormat>,
    /// The field that has a row's text, if it is not `text`.
    pub text_field: Option<String>,
    /// The field that has a row's id, if it is not `id`. Rows need no `id`.
    pub id_field: Option<String>,
    /// A field that names who says a row's text.
    pub speaker_field: Option<String>,
}

/// A document of a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoredText {
    /// Its text. A whole file keeps any UTF-8 byte-order mark, so that offsets fit the file.
    pub content: String,
    /// Whether it is known to be Markdown.
    pub markdown: bool,
    /// The stem of its file's name.
    pub stem: String,
    /// Its row, unless it is the whole file.
    pub row: Option<Row>,
}

/// What a row says of its text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// Its id, or else its number among the rows, from 1.
    pub id: RowId,
    /// Who says its text.
    pub speaker: Option<String>,
}

/// A row's id, which JSON gives back with the type that it had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "the names are the definitions")]
pub enum RowId {
    Number(i128),
    Text(String),
}

/// Why a file of text cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum TextError {
    #[error(transparent)]
    File(#[from] corefgym_corpus::Error),

    #[error("{} is a corpus, not plain text", path.display())]
    Corpus { path: PathBuf },

    #[error("{} is one text, and has no fields to choose from", path.display())]
    NoFields { path: PathBuf },

    #[error("{}:{line}: {}", path.display(), printable(problem, &[]))]
    Row { path: PathBuf, line: usize, problem: RowProblem },
}

/// What is wrong with a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum RowProblem {
    #[error("there is no field {wanted:?}, only {found:?}: name the {role} field")]
    MissingField { role: &'static str, wanted: String, found: Vec<String> },

    #[error("several columns are named {0:?}")]
    RepeatedField(String),

    #[error("{field:?} is not {expected}")]
    Type { field: String, expected: &'static str },

    #[error("expected a JSON object")]
    NotAnObject,

    #[error("this is not JSON: {0}")]
    Json(String),

    #[error("the row has {found} fields, and the header {expected}: put the text in quotes")]
    Length { found: usize, expected: usize },

    #[error("a field that opens with a quote must end with one, and double each quote inside it")]
    Quote,
}

impl TextReader {
    /// The documents in a file's bytes. `path` is for the format, the names and messages.
    ///
    /// # Errors
    /// If the bytes are not text, a row is malformed, or the format is left open and they look like
    /// a corpus.
    pub fn parse(&self, content: &[u8], path: &Path) -> Result<Vec<StoredText>, TextError> {
        const MARK: &str = "\u{FEFF}";
        let corpus = || TextError::Corpus { path: path.into() };
        let Source::Text(text) = Source::text(content, path)? else { return Err(corpus()) };
        let (format, stem) = (self.format_of(&text, path), corefgym_corpus::stem(path));
        let rows = match format {
            Some(TextFormat::Json) => json::rows(&text, self),
            Some(TextFormat::Csv) => csv::rows(&text, self),
            _ if self.names_fields() => return Err(TextError::NoFields { path: path.into() }),
            None if looks_like_corpus(content, path) => return Err(corpus()),
            _ => {
                let content = if content.starts_with(MARK.as_bytes()) {
                    [MARK, &text].concat()
                } else {
                    text
                };
                let markdown = format == Some(TextFormat::Markdown);
                return Ok(vec![StoredText { content, markdown, stem: stem.into(), row: None }]);
            }
        };
        let rows =
            rows.map_err(|(line, problem)| TextError::Row { path: path.into(), line, problem })?;
        let stored = |(content, row)| StoredText {
            content,
            markdown: false,
            stem: stem.to_string(),
            row: Some(row),
        };
        Ok(rows.into_iter().map(stored).collect())
    }

    /// It is `None` for what may be plain text or a corpus.
    fn format_of(&self, text: &str, path: &Path) -> Option<TextFormat> {
        let has = |key: &str| json::first_has(text, key);
        self.format.or_else(|| match extension(path).unwrap_or_default().as_str() {
            "txt" => Some(TextFormat::Plain),
            _ if is_markdown(path) => Some(TextFormat::Markdown),
            "csv" | "tsv" => Some(TextFormat::Csv),
            _ if self.text_field.is_none() && (has("sentences") || has("cased_words")) => None,
            "json" | "jsonl" | "jsonlines" | "ndjson" => Some(TextFormat::Json),
            _ if has(self.text_name()) => Some(TextFormat::Json),
            _ if self.names_fields() && text.starts_with(['{', '[']) => Some(TextFormat::Json),
            _ => self.names_fields().then_some(TextFormat::Csv),
        })
    }

    fn names_fields(&self) -> bool {
        self.text_field.is_some() || self.id_field.is_some() || self.speaker_field.is_some()
    }

    fn text_name(&self) -> &str {
        self.text_field.as_deref().unwrap_or("text")
    }

    /// The places of the text, the id and the speaker among some fields. Case does not matter.
    fn find_fields(&self, names: &[&str]) -> Result<(usize, [Option<usize>; 2]), RowProblem> {
        let find = |wanted: &str| {
            let places = |same: fn(&str, &str) -> bool| {
                Vec::from_iter((0..names.len()).filter(|&at| same(names[at].trim(), wanted)))
            };
            match (&places(|a, b| a == b)[..], &places(str::eq_ignore_ascii_case)[..]) {
                ([at], _) | ([], [at]) => Ok(Some(*at)),
                (_, []) => Ok(None),
                _ => Err(RowProblem::RepeatedField(wanted.into())),
            }
        };
        let require = |role, wanted: &str| {
            let found = || names.iter().take(20).map(|it| it.chars().take(40).collect()).collect();
            find(wanted)?.ok_or_else(|| RowProblem::MissingField {
                role,
                wanted: wanted.into(),
                found: found(),
            })
        };
        let text = require("text", self.text_name())?;
        let id =
            self.id_field.as_ref().map_or_else(|| find("id"), |it| require("id", it).map(Some))?;
        let speaker = self.speaker_field.as_ref().map(|it| require("speaker", it)).transpose()?;
        Ok((text, [id, speaker]))
    }
}

/// A corpus with a flaw in it is still no text.
fn looks_like_corpus(content: &[u8], path: &Path) -> bool {
    let reader = Reader { clusters: Clusters::Gold, lenient: true };
    !matches!(Source::new(content, path, reader), Ok(Source::Text(_)))
}

/// Each row with its text, or else a line and what is wrong there.
type Rows = Result<Vec<(String, Row)>, (usize, RowProblem)>;

/// Finds the lines of a text's bytes, which are asked for in order.
struct Lines<'a> {
    text: &'a str,
    counted: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self { text, counted: 0, line: 1 }
    }

    fn at(&mut self, byte: usize) -> usize {
        self.line += self.text[self.counted..byte].matches('\n').count();
        self.counted = byte;
        self.line
    }
}

impl StoredText {
    /// The text with what its file says of it.
    pub fn text(&self) -> Text<'_> {
        let speaker = self.row.as_ref().and_then(|row| row.speaker.clone());
        let speakers = Vec::from_iter(speaker.map(|name| (0..self.content.len(), name)));
        Text { markdown: self.markdown, speakers, ..Text::new(&self.content) }
    }

    /// A name for its document: its row's id, or else its file's stem. A number follows the stem.
    pub fn name(&self) -> String {
        match self.row.as_ref().map(|row| &row.id) {
            Some(RowId::Text(id)) => id.clone(),
            Some(RowId::Number(number)) => format!("{}-{number}", self.stem),
            None => self.stem.clone(),
        }
    }
}
