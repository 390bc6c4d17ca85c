//! Trained coreference models: a [`Config`] and documents go into [`Training`], and a [`Model`]
//! comes out, which is saved, loaded and applied to documents.

#![forbid(unsafe_code)]

mod checkpoint;
mod config;
mod error;
mod inputs;
mod limits;
mod model;
mod naming;
mod parsing;
mod prediction;
mod render;
mod resolver;
mod rewriting;
mod structure;
mod texts;
mod training;

pub use config::{Config, MentionSource};
pub use corefgym_agents::{AgentKind, Progress, Stopping};
pub use corefgym_common::FileProblem;
pub use corefgym_neural::{
    DetectorParams, EncoderConfig, EntityType, Hint, KnownNames, MentionVectors, Merge, NamesError,
    NetParams, NetworkParams,
};
pub use error::Error;
pub use inputs::Extensions;
pub use limits::check_length;
pub use model::Model;
pub use parsing::{jackknife, needs_parsing, reparse};
pub use render::*;
pub use resolver::{Resolution, Resolver, Scheme, Span};
pub use rewriting::{Edit, MIN_CONFIDENCE, RewriteError, rewrite, rewrite_text};
pub use texts::{Row, RowId, RowProblem, StoredText, TextError, TextFormat, TextReader};
pub use training::Training;
