//! Trained coreference models: a [`Config`] and documents go into [`Training`], and a [`Model`]
//! comes out, which is saved, loaded and applied to documents.

mod checkpoint;
mod config;
mod cues;
mod detector;
mod envelope;
mod error;
mod fitting;
mod flagship;
mod folds;
mod inputs;
mod learners;
mod limits;
mod model;
mod parsing;
mod pass;
mod prediction;
mod render;
mod resolver;
mod training;

pub use config::{AgentKind, Config, MentionSource, Stopping};
pub use detector::DetectorParams;
pub use error::{Error, FileProblem};
pub use fitting::NetParams;
pub use flagship::{Hint, NetworkParams};
pub use inputs::{Extensions, MentionVectors};
pub use limits::check_length;
pub use model::Model;
pub use parsing::{jackknife, needs_parsing, reparse};
pub use render::*;
pub use resolver::{Merge, Resolution, Resolver, Scheme, Span};
pub use training::{Progress, Training};

/// Maps in parallel, and fails with the first item's error, whichever thread meets one first.
fn each<T: Sync, U: Send>(
    items: &[T],
    map: impl Fn(&T) -> Result<U, Error> + Sync + Send,
) -> Result<Vec<U>, Error> {
    use rayon::prelude::*;
    items.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
