//! CoNLL-U, with CorefUD's `Entity` annotation.

mod read;

pub(super) use read::read;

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
