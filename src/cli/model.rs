//! The flags that choose a model.

use std::path::PathBuf;
use std::sync::Arc;

use crate::corpus;
use crate::resolver::{Model, Scheme};
use anyhow::{Context, Result};

/// A model file, or a shipped model.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// A model from `corefgym train`, instead of a shipped one
    #[arg(long, conflicts_with = "scheme")]
    pub model: Option<PathBuf>,
    /// The annotation scheme of the shipped model to use
    #[arg(long, value_name = "gum|ontonotes", default_value_t)]
    scheme: Scheme,
}

impl ModelFlags {
    pub fn load(&self) -> Result<Arc<Model>> {
        Ok(match &self.model {
            Some(path) if corpus::is_stdin(path) || corpus::is_gzip(path) => {
                let model = Model::from_bytes(&corpus::read_bytes(path)?, Default::default());
                Arc::new(model.with_context(|| corpus::shown_path(path).display().to_string())?)
            }
            Some(path) => Arc::new(Model::load(path)?),
            None => self.scheme.model(),
        })
    }
}
