//! CoNLL-U, with CorefUD's `Entity` annotation.

mod comments;
mod labels;
mod read;
mod write;

use std::hash::{DefaultHasher, Hasher};

pub(super) use read::read;
pub(crate) use write::write;

use crate::Document;

/// Where a label has the fields that a [`Mention`](crate::Mention) has too.
#[derive(Clone, Copy)]
struct Fields {
    id: usize,
    entity_type: Option<usize>,
    head: Option<usize>,
    /// Whether ids restart in each document (`GRP`) or are unique in the file (`eid`).
    local_ids: bool,
}

impl Fields {
    const STANDARD: Self = Self { id: 0, entity_type: Some(1), head: Some(2), local_ids: false };

    /// From the value of `global.Entity`, which must name an id.
    fn parse(names: &str) -> Option<Self> {
        let find = |wanted| names.split('-').position(|name| name == wanted);
        Some(Self {
            id: find("eid").or(find("GRP"))?,
            entity_type: find("etype").or(find("entity")),
            head: find("head"),
            local_ids: find("eid").is_none(),
        })
    }
}

/// The field of a label at `index`, unless it is absent or empty.
fn field(label: &str, index: Option<usize>) -> Option<&str> {
    label.split('-').nth(index?).filter(|value| !value.is_empty())
}

/// Changes when a document's words, their spacing or its sentences do.
fn fingerprint(document: &Document) -> u64 {
    let mut hasher = DefaultHasher::new();
    for word in &document.words {
        hasher.write(word.form.as_bytes());
        hasher.write_u8(word.misc.len() as u8);
    }
    document.sentences.iter().for_each(|sentence| hasher.write_u32(sentence.words.end));
    hasher.finish()
}
