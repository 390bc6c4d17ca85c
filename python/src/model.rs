//! The built-in agents, trained on documents.

use std::path::PathBuf;
use std::sync::Arc;

use corefgym::resolver::{self, Config, Extensions, MentionSource, Training};
use pyo3::prelude::*;

use crate::background;
use crate::documents::{Document, unshared};
use crate::error::{Error, Result, settings};

#[pyclass(frozen, module = "corefgym._core")]
pub struct Model(pub Arc<resolver::Model>);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        Ok(Self(py.detach(|| resolver::Model::from_bytes(stored, Extensions::default()))?.into()))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| resolver::Model::load(path))?.into()))
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.to_bytes(),)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn config(&self) -> String {
        self.0.config().to_toml()
    }

    fn weights(&self) -> Option<Vec<(String, f32)>> {
        self.0.weights()
    }

    fn cluster(&self, py: Python<'_>, documents: Vec<Document>) -> Result<Vec<Document>> {
        let model = Arc::clone(&self.0);
        background::run(py, move |interrupt| {
            interrupt.map(&documents, |document| {
                Ok(model.predict(&document.0, MentionSource::Gold)?.into())
            })
        })
    }
}

/// A configuration, as the package gives it.
#[derive(FromPyObject)]
pub struct Settings {
    agent: Option<String>,
    text: String,
    /// Whether the text is JSON rather than TOML.
    is_json: bool,
    /// Whether what it leaves out comes from the paper.
    is_paper: bool,
    seed: Option<u64>,
}

impl Settings {
    pub fn config(self) -> Result<Config> {
        let agent = self.agent.map(|name| name.parse().map_err(Error::value)).transpose()?;
        let text = match self.is_json {
            true => toml::to_string(&settings::<toml::Table>(&self.text)?)?,
            false => self.text,
        };
        let preset = if self.is_paper { Config::paper } else { Config::new };
        let config = Config::from_toml(&text, agent, preset)?;
        Ok(Config { seed: self.seed.unwrap_or(config.seed), ..config })
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    documents: Vec<Document>,
    dev: Vec<Document>,
    settings: Settings,
) -> Result<Model> {
    let config = settings.config()?;
    background::run(py, move |interrupt| {
        let (documents, dev) = (unshared(&documents), unshared(&dev));
        let training = Training::new(config, &documents).dev(&dev).observe(|_| interrupt.check());
        Ok(Model(training.run()?.into()))
    })
}
