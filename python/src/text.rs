//! Raw text to trees and entities.

use corefgym::corpus;
use corefgym::resolver::{CharSpan, Resolver};
use corefgym::syntax::Parser;
use pyo3::prelude::*;

use crate::documents::Document;
use crate::error::Result;
use crate::model::Model;
use crate::{background, preload};

/// A text's clusters, with each mention's start and end in code points, and the text with its
/// pronouns replaced.
type Resolved = (Vec<Vec<(usize, usize)>>, String);

#[pyfunction]
pub fn resolve(py: Python<'_>, texts: Vec<String>, model: &Model) -> Result<Vec<Resolved>> {
    let resolver = Resolver::with_model(model.0.clone())?;
    let offsets = |spans: &Vec<CharSpan>| spans.iter().map(|it| (it.start, it.end)).collect();
    background::run(py, move |interrupt| {
        interrupt.map(&texts, |text| {
            let resolution = resolver.resolve(text)?;
            Ok((
                resolution.char_clusters().iter().map(offsets).collect(),
                resolution.to_rewritten(),
            ))
        })
    })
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
