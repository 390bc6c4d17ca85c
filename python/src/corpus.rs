//! Reading, writing and scoring documents.

use std::collections::HashSet;
use std::path::PathBuf;

use corefgym::corpus::{self, Clusters, Corpus, Format, Losses, Reader, Scoring};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::background;
use crate::documents::Document;
use crate::error::{Error, Result, choice, warn};

/// Documents, or where to read them. Those that are read never cross into Python, which saves a copy.
#[derive(FromPyObject)]
pub enum Documents {
    Held(Vec<Document>),
    Paths(Vec<PathBuf>),
}

impl Documents {
    /// The documents as the library takes them. Files are read for the `clusters` of their role.
    pub fn load(&self, clusters: Clusters) -> Result<Corpus> {
        self.read(&Reader { clusters, ..Reader::default() })
    }

    fn read(&self, reader: &Reader) -> Result<Corpus> {
        match self {
            Self::Held(documents) => Ok(Corpus {
                documents: documents.par_iter().map(|document| (*document.0).clone()).collect(),
                warnings: Vec::new(),
            }),
            Self::Paths(paths) => {
                let paths =
                    paths.iter().map(corpus::data::locate).collect::<Result<Vec<_>, _>>()?;
                Ok(reader.read_all(paths)?)
            }
        }
    }
}

#[pyfunction]
pub fn read(
    py: Python<'_>,
    paths: Documents,
    lenient: bool,
    predictions: Option<bool>,
    key: Option<String>,
) -> Result<Vec<Document>> {
    let clusters = match (key, predictions) {
        (Some(_), Some(_)) => return Err(Error::value("give clusters or predictions, not both")),
        (Some(key), None) => Clusters::Key(key),
        (None, Some(true)) => Clusters::Predicted,
        (None, Some(false)) => Clusters::Gold,
        (None, None) => Clusters::Only,
    };
    let corpus = background::run(py, move |_| paths.read(&Reader { lenient, clusters }))?;
    warn(py, corpus.warnings)?;
    Ok(corpus.documents.into_iter().map(Document::from).collect())
}

#[pyfunction]
pub fn sample(held_out: bool) -> Vec<Document> {
    let load = if held_out { corefgym::sample::held_out } else { corefgym::sample::train };
    load().into_iter().map(Document::from).collect()
}

#[pyfunction]
pub fn write(py: Python<'_>, documents: Documents, path: PathBuf) -> Result<()> {
    let format = Format::of_path(&path).filter(|&format| format != Format::Muc);
    let format = format.ok_or(Error::value("the name must end in .conllu, .conll or .jsonl"))?;
    let (warnings, losses) = background::run(py, move |interrupt| {
        let Corpus { mut documents, warnings } = documents.load(Clusters::Only)?;
        let sources = documents.iter().filter_map(|it| Some(&it.origin.as_ref()?.path));
        let cannot_write = |cause| Error::cannot_write(&path, &cause);
        corpus::check_output(&path, HashSet::<_>::from_iter(sources)).map_err(cannot_write)?;
        documents.retain(|document| !document.words.is_empty());
        let mut names = HashSet::new();
        if let Some(name) =
            documents.iter().map(|it| it.name()).find(|it| !names.insert(it.clone()))
        {
            return Err(Error::value(format!("two documents are named {name}")));
        }
        corpus::check_file_limits(&documents).map_err(cannot_write)?;
        let mut losses = Losses::default();
        corpus::write_file(&path, |out| {
            losses = corpus::write(&documents, format, out)?;
            interrupt.check();
            Ok(())
        })
        .map_err(cannot_write)?;
        Ok((warnings, losses))
    })?;
    warn(py, warnings)?;
    warn(py, (!losses.is_empty()).then(|| format!("lost in writing {format}: {losses}")))
}

#[pyfunction]
pub fn score(
    py: Python<'_>,
    key: Documents,
    response: Documents,
    matching: Option<&str>,
    singletons: Option<&str>,
    like: Option<&str>,
) -> Result<String> {
    let base = like.map(choice).transpose()?.map(Scoring::like).unwrap_or_default();
    let scoring = Scoring {
        matching: matching.map_or(Ok(base.matching), choice)?,
        singletons: singletons.map_or(Ok(base.singletons), choice)?,
        ..base
    };
    let (report, warnings) = background::run(py, move |_| {
        let (key, response) =
            rayon::join(|| key.load(Clusters::Gold), || response.load(Clusters::Predicted));
        let (key, response) = (key?, response?);
        let report = corpus::score(&key.documents, &response.documents, scoring)?;
        Ok((report, [key.warnings, response.warnings].concat()))
    })?;
    warn(py, warnings)?;
    warn(py, report.warnings)?;
    Ok(serde_json::to_string(&report.total)?)
}
