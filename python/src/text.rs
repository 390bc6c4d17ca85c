//! Raw text to trees and entities.

use std::ops::Range;
use std::path::PathBuf;

use corefgym::corpus;
use corefgym::resolver::{self, KnownNames, Report, Resolver, RewriteError, TextError, TextReader};
use corefgym::syntax::{self, OtherLanguages, Parser};
use pyo3::prelude::*;

use crate::documents::Document;
use crate::error::{Error, Result, choice};
use crate::model::Model;
use crate::{background, preload};

/// A start and an end, in code points.
type Offsets = (usize, usize);

/// The package's `Text`.
#[derive(FromPyObject)]
pub struct Text {
    text: String,
    markdown: bool,
    speakers: Vec<(usize, usize, String)>,
    words: Option<Vec<Offsets>>,
    sentence_starts: Vec<usize>,
    mentions: Option<Vec<Offsets>>,
}

impl Text {
    /// A function from code points to bytes. An offset past the end stays past it.
    fn bytes(&self) -> impl Fn(&Offsets) -> Range<usize> {
        let starts = std::cell::LazyCell::new(|| {
            Vec::from_iter(self.text.char_indices().map(|it| it.0).chain([self.text.len()]))
        });
        move |&(start, end)| {
            let [start, end] = [start, end].map(|at| starts.get(at).copied().unwrap_or(usize::MAX));
            start..end
        }
    }

    fn native(&self, other_languages: OtherLanguages) -> syntax::Text<'_> {
        let bytes = self.bytes();
        let all = |spans: &Option<Vec<Offsets>>| Some(spans.as_ref()?.iter().map(&bytes).collect());
        syntax::Text {
            content: &self.text,
            markdown: self.markdown,
            speakers: self.speakers.iter().map(|it| (bytes(&(it.0, it.1)), it.2.clone())).collect(),
            words: all(&self.words),
            sentence_starts: self.sentence_starts.clone(),
            mentions: all(&self.mentions),
            other_languages,
        }
    }
}

/// Each text's report, as JSON.
#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    texts: Vec<Text>,
    model: &Model,
    min_confidence: f32,
    other_languages: &str,
    names: [Vec<Vec<String>>; 2],
) -> Result<Vec<String>> {
    if !(0.0..=1.0).contains(&min_confidence) {
        return Err(Error::value(format!(
            "min_confidence is {min_confidence}, and must be from 0 to 1"
        )));
    }
    let names = KnownNames::new(&names[0], &names[1]).map_err(Error::value)?;
    let resolver = Resolver::with_model(model.0.clone())?.with_names(names)?;
    let other_languages = choice(other_languages)?;
    let texts = Vec::from_iter(texts.into_iter().enumerate());
    background::run(py, move |interrupt| {
        interrupt.map(&texts, |(index, text)| {
            let report: Report = match resolver.resolve_text(&text.native(other_languages)) {
                Ok(resolution) => resolution.report(min_confidence),
                Err(error) if texts.len() == 1 => return Err(error.into()),
                Err(error) => return Err(Error::value(format!("at index {index}: {error}"))),
            };
            Ok(serde_json::to_string(&report)?)
        })
    })
}

#[pyfunction]
pub fn rewrite(py: Python<'_>, text: Text, clusters: Vec<Vec<Offsets>>) -> Result<String> {
    preload::models(py)?;
    background::run(py, move |_| {
        let bytes = text.bytes();
        let ranges = Vec::from_iter(clusters.iter().map(|it| it.iter().map(&bytes).collect()));
        resolver::rewrite_text(&text.native(OtherLanguages::Read), &ranges).map_err(|error| {
            let is_named =
                |span: &&Offsets| matches!(&error, RewriteError::Span(it) if *it == bytes(span));
            match clusters.iter().flatten().find(is_named) {
                Some(span) => Error::value(format!("the span {span:?} holds no word of the text")),
                None => Error::value(&error),
            }
        })
    })
}

/// A stored text's content, whether it is Markdown, its speaker, and its id as JSON.
type Stored = (String, bool, Option<String>, String);

#[pyfunction]
pub fn read_texts(
    py: Python<'_>,
    path: PathBuf,
    fields: [Option<String>; 3],
) -> Result<Vec<Stored>> {
    let [text_field, id_field, speaker_field] = fields;
    let reader = TextReader { format: None, text_field, id_field, speaker_field };
    let texts = py.detach(|| reader.parse(&corpus::read_bytes(&path)?, &path));
    let texts = texts.map_err(|error| match error {
        TextError::File(cause) => cause.into(),
        other => Error::value(other),
    })?;
    let stored = |text: resolver::StoredText| {
        let id = match &text.row {
            Some(row) => serde_json::to_string(&row.id),
            None => serde_json::to_string(&text.stem),
        };
        Ok((text.content, text.markdown, text.row.and_then(|row| row.speaker), id?))
    };
    texts.into_iter().map(stored).collect()
}

enum Unparsed {
    Document(Document),
    Text { name: String, text: String },
}

/// Each item is a document or a text, with the name that a text would get.
#[pyfunction]
pub fn parse(py: Python<'_>, items: Vec<(String, Bound<'_, PyAny>)>) -> Result<Vec<Document>> {
    let unparsed = |(name, item): (String, Bound<'_, PyAny>)| match item.cast::<Document>() {
        Ok(document) => Ok(Unparsed::Document(document.get().clone())),
        Err(_) => item.extract().map(|text| Unparsed::Text { name, text }),
    };
    let items = items.into_iter().map(unparsed).collect::<PyResult<Vec<_>>>()?;
    preload::models(py)?;
    background::run(py, move |interrupt| {
        let parser = Parser::english();
        interrupt.map(&items, |item| match item {
            Unparsed::Text { name, text } => {
                Ok(corpus::Document { id: name.clone(), ..parser.parse_text(text)?.document }
                    .into())
            }
            Unparsed::Document(document) => {
                let mut document = (*document.0).clone();
                document.drop_unused_empty_nodes();
                parser.annotate(&mut document);
                Ok(document.into())
            }
        })
    })
}
