//! A document, as Python holds it.

use std::path::PathBuf;
use std::sync::Arc;

use corefgym::corpus::{self, Format, Reader};
use corefgym::metrics::Clustering;
use pyo3::prelude::*;

use crate::document_text::DocumentText;
use crate::error::{Error, Result};

/// A text with its syntax and coreference. It never changes.
#[pyclass(frozen, from_py_object, module = "corefgym")]
#[derive(Clone)]
pub struct Document(pub Arc<corpus::Document>);

impl From<corpus::Document> for Document {
    fn from(document: corpus::Document) -> Self {
        Self(Arc::new(document))
    }
}

#[pymethods]
impl Document {
    /// The one document in a file's content. `path` names it if the content does not.
    #[new]
    fn new(content: &[u8], path: PathBuf) -> Result<Self> {
        if content.is_empty() {
            let id = path.to_string_lossy().into();
            return Ok(corpus::Document { id, ..Default::default() }.into());
        }
        let documents = Reader::default().parse(content, path)?.documents;
        let [document] = documents.try_into().map_err(|_| Error::value("expected one document"))?;
        Ok(document.into())
    }

    /// Its name, which is unique in a corpus.
    #[getter]
    fn name(&self) -> String {
        self.0.name().into()
    }

    /// Its words.
    #[getter]
    fn words(&self) -> Vec<&str> {
        self.0.words.iter().map(|word| word.form.as_str()).collect()
    }

    /// The (start, end) words of each mention, end excluded. These are an instance's items.
    #[getter]
    fn mentions(&self) -> Vec<(u32, u32)> {
        self.0.gold().0.iter().map(|mention| (mention.start, mention.end)).collect()
    }

    /// For each mention, the first mention of its entity.
    #[getter]
    fn labels(&self) -> Vec<u32> {
        self.0.gold().1.into()
    }

    /// Its words, syntax, speakers and mentions, without its entities.
    #[getter]
    pub fn text(&self) -> DocumentText {
        (&*self.0).into()
    }

    /// The same document, in which mentions with equal labels are one entity.
    fn regrouped(&self, labels: Vec<i64>) -> Result<Self> {
        let mentions = self.0.gold().0;
        Ok(self.0.regrouped(&mentions, &clustering(labels, mentions.len())?).into())
    }

    fn __repr__(&self) -> String {
        let (words, mentions) = (self.0.words.len(), self.0.mentions.len());
        format!(
            "<Document {}: {words} words, {mentions} mentions>",
            corpus::printable(self.0.name(), &[])
        )
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    /// It is pickled in the format that it was read from, unless it has gained trees since.
    fn __getnewargs__(&self) -> Result<(Vec<u8>, &str)> {
        let origin = self.0.origin.as_ref().map(|origin| origin.format);
        let holds_all = |&format: &Format| format != Format::Muc && !self.0.has_syntax();
        let format = origin.filter(holds_all).unwrap_or(Format::Conllu);
        let mut content = Vec::new();
        // No format holds a document without words, which is what blank text parses to.
        if !self.0.words.is_empty() {
            corpus::write(std::slice::from_ref(&self.0), format, &mut content)?;
        }
        Ok((content, &self.0.id))
    }
}

/// The clustering of `items` items that these labels give.
pub fn clustering(labels: Vec<i64>, items: usize) -> Result<Clustering> {
    if labels.len() != items {
        return Err(Error::value(format!("expected {items} labels, found {}", labels.len())));
    }
    Ok(Clustering::from_labels(labels))
}
