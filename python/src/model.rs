//! The built-in agents, trained on documents.

use std::path::PathBuf;
use std::sync::Arc;

use corefgym::corpus::{self, Clusters};
use corefgym::resolver::{self, Config, Extensions, MentionSource, Scheme, Training};
use pyo3::prelude::*;

use crate::corpus::Documents;
use crate::documents::Document;
use crate::error::{Error, Result, choice, settings, warn};
use crate::instances::Instance;
use crate::policy::Policy;
use crate::{background, preload};

#[pyclass(frozen, module = "corefgym._core")]
pub struct Model(pub Arc<resolver::Model>);

impl Model {
    /// In the background, as an encoder may have to be downloaded.
    fn loaded_by(
        py: Python<'_>,
        load: impl FnOnce() -> Result<resolver::Model, resolver::Error> + Send + 'static,
    ) -> Result<Self> {
        preload::models(py)?;
        background::run(py, move |_| Ok(Self(load()?.into())))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, stored: &[u8]) -> Result<Self> {
        let stored = stored.to_vec();
        Self::loaded_by(py, move || resolver::Model::from_bytes(&stored, Extensions::default()))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> Result<Self> {
        if corpus::is_gzip(&path) {
            return Self::new(py, &corpus::read_bytes(&path)?);
        }
        Self::loaded_by(py, move || resolver::Model::load(path))
    }

    #[staticmethod]
    fn shipped(py: Python<'_>, scheme: &str) -> Result<Self> {
        let scheme: Scheme = choice(scheme)?;
        preload::models(py)?;
        // With the GIL held, as `preload` explains.
        Ok(Self(scheme.model()))
    }

    #[staticmethod]
    fn accurate(py: Python<'_>, scheme: &str, mentions: &str) -> Result<Self> {
        let (scheme, mentions): (Scheme, _) = (choice(scheme)?, choice(mentions)?);
        Self::loaded_by(py, move || scheme.accurate_model(mentions, Extensions::default()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        corpus::check_model_name(&path).map_err(|cause| Error::cannot_write(&path, &cause))?;
        Ok(py.detach(|| self.0.save(path))?)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    fn config(&self) -> String {
        self.0.config().to_effective_toml()
    }

    fn weights(&self) -> Option<Vec<(String, f32)>> {
        self.0.weights()
    }

    fn policy(&self) -> Policy {
        self.0.trained_policy().clone().into()
    }

    fn instances(&self, py: Python<'_>, documents: Vec<Document>) -> Result<Vec<Instance>> {
        let model = Arc::clone(&self.0);
        background::run(py, move |interrupt| {
            interrupt.map(&documents, |document| {
                Ok(Instance::of(document, model.instance(&document.0, MentionSource::Gold)?))
            })
        })
    }

    fn cluster(
        &self,
        py: Python<'_>,
        documents: Vec<Document>,
        mentions: &str,
    ) -> Result<Vec<Document>> {
        let (model, mentions) = (Arc::clone(&self.0), choice(mentions)?);
        if mentions == MentionSource::Gold
            && let Some(first) = documents.first()
            && !documents.iter().any(|document| document.0.has_coreference())
        {
            let name = first.0.name();
            return Err(Error::value(format!("{name} has no mentions: give mentions='predicted'")));
        }
        background::run(py, move |interrupt| {
            interrupt.map(&documents, |document| Ok(model.predict(&document.0, mentions)?.into()))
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
    pub fn toml(&self) -> Result<String> {
        match self.is_json {
            true => Ok(toml::to_string(&settings::<toml::Table>(&self.text)?)?),
            false => Ok(self.text.clone()),
        }
    }

    pub fn config(self) -> Result<Config> {
        let agent = self.agent.as_deref().map(choice).transpose()?;
        let text = self.toml()?;
        let preset = if self.is_paper { Config::paper } else { Config::new };
        let config = Config::from_toml(&text, agent, preset)?;
        Ok(Config { seed: self.seed.unwrap_or(config.seed), ..config })
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    train: Documents,
    dev: Documents,
    settings: Settings,
    on_epoch: Py<PyAny>,
) -> Result<Model> {
    let config = settings.config()?;
    preload::models(py)?;
    let (train, dev) =
        background::run(py, move |_| Ok((train.load(Clusters::Gold)?, dev.load(Clusters::Gold)?)))?;
    warn(py, train.warnings.iter().chain(&dev.warnings))?;
    background::run_training(py, Some(&on_epoch), move |observer| {
        let training = Training::new(config, &train.documents).dev(&dev.documents);
        Ok(Model(training.observe(|it| observer.observe(it)).run()?.into()))
    })
}

#[pyfunction]
pub fn learned_instances(
    py: Python<'_>,
    splits: [Vec<Document>; 2],
    settings: Settings,
) -> Result<[Vec<Instance>; 2]> {
    let config = settings.config()?;
    let Config { seed, folds, .. } = config;
    let Config { features, networks, encoder, .. } = config.clone();
    if config != (Config { seed, folds, features, networks, encoder, ..Config::new(config.agent) })
    {
        return Err(Error::value(
            "only folds, features, networks and encoder have an effect on link scores",
        ));
    }
    preload::models(py)?;
    background::run_training(py, None, move |observer| {
        let [train, dev] =
            splits.each_ref().map(|split| Vec::from_iter(split.iter().map(|it| (*it.0).clone())));
        let training = Training::new(config, &train).dev(&dev).observe(|it| observer.observe(it));
        let [train, dev] = training.instances()?;
        let paired = |documents: &[Document], instances| {
            documents.iter().zip(instances).map(|(it, inner)| Instance::of(it, inner)).collect()
        };
        Ok([paired(&splits[0], train), paired(&splits[1], dev)])
    })
}
