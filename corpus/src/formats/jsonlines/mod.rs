//! A JSON object for each document, in three layouts that their keys tell apart.

mod clusters;
mod read;
mod record;
mod write;

pub use clusters::{Clusters, check_one_key};
pub(super) use read::read;
pub(crate) use write::write;
