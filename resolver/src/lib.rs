//! Trained coreference models: a [`Config`] and documents go into [`Training`], and a [`Model`]
//! comes out, which is saved, loaded and applied to documents.

mod config;
mod envelope;
mod error;
mod learners;
mod model;
mod training;

pub use config::{AgentKind, Config, Stopping};
pub use error::{Error, FileProblem};
pub use model::Model;
pub use training::{Progress, Training};
