//! A JSON object for each document, in three layouts that their keys tell apart.

mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::write;
