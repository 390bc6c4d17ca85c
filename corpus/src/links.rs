//! Links between entities that do not merge them: CorefUD's `Bridge` and `SplitAnte`.

use crate::Document;
use crate::document::value_of;

/// How one entity depends on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// Bridging, as from "a barge" to "the deck".
    Bridge,
    /// One of the antecedents of a plural, as from "a cook" to "they".
    SplitAntecedent,
}

/// A link between two entities, which are named as in [`Document::entity_ids`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<'a> {
    /// Bridging or a split antecedent.
    pub kind: LinkKind,
    /// The entity that is referred back to.
    pub antecedent: &'a str,
    /// The entity that refers back.
    pub anaphor: &'a str,
    /// The kind of bridging, such as `part`, if it is given.
    pub relation: Option<&'a str>,
}

impl Document {
    /// The bridging and split-antecedent links in the MISC column.
    pub fn links(&self) -> Vec<Link<'_>> {
        let rows = self.words.iter().chain(self.empty_nodes.iter().map(|node| &node.word));
        let items = rows.filter(|row| row.misc.contains('<')).flat_map(|row| row.misc.split('|'));
        items.filter_map(links_in).flatten().collect()
    }
}

/// The links in an item of MISC, if it is a well-formed list of them.
pub(crate) fn links_in(item: &str) -> Option<Vec<Link<'_>>> {
    let (kind, list) = match value_of(item, "Bridge") {
        Some(list) => (LinkKind::Bridge, list),
        None => {
            (LinkKind::SplitAntecedent, value_of(item, "SplitAnte").or(value_of(item, "Split"))?)
        }
    };
    list.split(',')
        .map(|link| {
            let (antecedent, rest) = link.split_once('<')?;
            let (anaphor, relation) =
                rest.split_once(':').map_or((rest, None), |it| (it.0, Some(it.1)));
            Some(Link { kind, antecedent, anaphor, relation })
        })
        .collect()
}
