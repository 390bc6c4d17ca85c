//! Documents: reading, writing and scoring.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use corefgym::corpus::{self, Format, Reader, Scoring};
use corefgym::metrics::Clustering;
use pyo3::prelude::*;

use crate::background;
use crate::error::{Error, Result, warn};

/// A text with its syntax and coreference. It never changes.
#[pyclass(frozen, from_py_object, module = "corefgym")]
#[derive(Clone)]
pub struct Document(pub Arc<corpus::Document>);

impl From<corpus::Document> for Document {
    fn from(document: corpus::Document) -> Self {
        Self(Arc::new(document))
    }
}

/// The documents as the library takes them.
pub fn unshared(documents: &[Document]) -> Vec<corpus::Document> {
    documents.iter().map(|document| (*document.0).clone()).collect()
}

#[pymethods]
impl Document {
    /// The one document in a file's content. `path` names it if the content does not.
    #[new]
    fn new(content: &[u8], path: PathBuf) -> Result<Self> {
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

    /// The same document, in which mentions with equal labels are one entity.
    fn regrouped(&self, labels: Vec<i64>) -> Result<Self> {
        let mentions = self.0.gold().0;
        Ok(self.0.regrouped(&mentions, &clustering(labels, mentions.len())?).into())
    }

    fn __repr__(&self) -> String {
        let (words, mentions) = (self.0.words.len(), self.0.mentions.len());
        format!("<Document {}: {words} words, {mentions} mentions>", self.0.name())
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    /// It is pickled in the format that it was read from, which holds all that it has.
    fn __getnewargs__(&self) -> Result<(Vec<u8>, &str)> {
        let origin = self.0.origin.as_ref().map(|origin| origin.format);
        let format = origin.filter(|&format| format != Format::Muc).unwrap_or(Format::Conllu);
        let mut content = Vec::new();
        corpus::write(std::slice::from_ref(&self.0), format, &mut content)?;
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

#[pyfunction]
pub fn read(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    lenient: bool,
    predictions: bool,
) -> Result<Vec<Document>> {
    let corpus = background::run(py, move |_| {
        let paths = paths.iter().map(corpus::data::locate).collect::<Result<Vec<_>, _>>()?;
        Ok(Reader { lenient, predictions }.read_all(paths)?)
    })?;
    warn(py, corpus.warnings)?;
    Ok(corpus.documents.into_iter().map(Document::from).collect())
}

#[pyfunction]
pub fn sample(held_out: bool) -> Vec<Document> {
    let load = if held_out { corefgym::sample::held_out } else { corefgym::sample::train };
    load().into_iter().map(Document::from).collect()
}

/// The content of a file with this name.
#[pyfunction]
pub fn write(py: Python<'_>, documents: Vec<Document>, name: PathBuf) -> Result<Vec<u8>> {
    let format = Format::of_path(Path::new(&name)).filter(|&format| format != Format::Muc);
    let format = format.ok_or(Error::value("the name must end in .conllu, .conll or .jsonl"))?;
    let (content, losses) = background::run(py, move |_| {
        let mut content = Vec::new();
        let losses = corpus::write(&unshared(&documents), format, &mut content)?;
        Ok((content, losses))
    })?;
    warn(py, (!losses.is_empty()).then(|| format!("lost in writing {format}: {losses}")))?;
    Ok(content)
}

#[pyfunction]
pub fn score(
    py: Python<'_>,
    key: Vec<Document>,
    response: Vec<Document>,
    matching: Option<&str>,
    singletons: Option<&str>,
    like: Option<&str>,
) -> Result<String> {
    fn choose<T: std::str::FromStr<Err: std::fmt::Display>>(
        name: Option<&str>,
    ) -> Result<Option<T>> {
        let parse = |name: &str| name.parse().map_err(|why| Error::value(format!("{name}: {why}")));
        name.map(parse).transpose()
    }
    let base = choose(like)?.map(Scoring::like).unwrap_or_default();
    let scoring = Scoring {
        matching: choose(matching)?.unwrap_or(base.matching),
        singletons: choose(singletons)?.unwrap_or(base.singletons),
        ..base
    };
    let report = background::run(py, move |_| {
        Ok(corpus::score(&unshared(&key), &unshared(&response), scoring)?)
    })?;
    warn(py, report.warnings)?;
    Ok(serde_json::to_string(&report.total)?)
}
