//! CoNLL-2012 columns, in the OntoNotes, LitBank, GUM and OntoGUM dialects.

mod read;
mod write;

pub(super) use read::{directive, read};
pub(crate) use write::write;
