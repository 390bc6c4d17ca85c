//! The flags that choose a model.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use corefgym::resolver::{Model, Scheme};

/// A model file, or a shipped model.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// A model from `corefgym train`, instead of a shipped one
    #[arg(long, conflicts_with = "scheme")]
    model: Option<PathBuf>,
    /// The annotation scheme of the shipped model to use
    #[arg(long, value_name = "gum|ontonotes", default_value_t)]
    scheme: Scheme,
}

impl ModelFlags {
    pub fn load(&self) -> Result<Arc<Model>> {
        Ok(match &self.model {
            Some(path) => Arc::new(Model::load(path)?),
            None => self.scheme.model(),
        })
    }
}
