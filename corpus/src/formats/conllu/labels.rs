//! The entity ids and mention labels of a CoNLL-U file being written.

use std::borrow::Cow;

use compact_str::{CompactString, ToCompactString, format_compact};
use hashbrown::{HashMap, HashSet};

use super::{Fields, field};
use crate::entities::STANDARD_FIELDS;
use crate::formats::brackets::Piece;
use crate::formats::placement::Placed;
use crate::links::links_in;
use crate::{Document, Format, Losses, Mention};

/// What the documents of one file share.
pub(super) struct FileLabels<'a> {
    /// The file's `global.Entity`. There is only one, as udapi needs.
    pub field_names: &'a str,
    fields: Fields,
    taken: HashSet<CompactString>,
    last_number: usize,
}

/// The labels of one document.
pub(super) struct Labels<'a> {
    document: &'a Document,
    fields: Fields,
    /// Whether the mentions' own labels have the file's fields.
    reusable: bool,
    ids: HashMap<u32, CompactString>,
    /// The entities that are written, by the ids that the document's links use.
    linked: HashMap<&'a str, u32>,
}

impl<'a> FileLabels<'a> {
    /// Keeps the documents' fields if all agree, and otherwise takes CorefUD's.
    pub fn new(documents: &'a [Document]) -> Self {
        let mut names =
            documents.iter().filter(|it| it.has_coreference()).map(|it| &it.label_fields);
        let shared = names.next().filter(|&first| names.all(|other| other == first));
        let (field_names, fields) = shared
            .and_then(|names| Some((names.as_str(), Fields::parse(names)?)))
            .unwrap_or((STANDARD_FIELDS, Fields::STANDARD));
        Self { field_names, fields, taken: HashSet::new(), last_number: 0 }
    }

    /// Gives each entity its own id if that is free, and otherwise a new one.
    pub fn of(&mut self, document: &'a Document, losses: &mut Losses) -> Labels<'a> {
        if self.fields.local_ids {
            self.taken.clear();
            self.last_number = 0;
        }
        let reusable = document.label_fields == self.field_names;
        let attributes = || document.mentions.iter().any(|it| it.label.matches('-').count() > 1);
        losses.layer("mention attributes, as global.Entity varies", !reusable && attributes());
        let own_ids =
            reusable && document.origin.as_ref().is_none_or(|it| it.format == Format::Conllu);
        let (mut ids, mut linked) = (HashMap::new(), HashMap::new());
        for &Mention { entity, .. } in &document.mentions {
            ids.entry(entity).or_insert_with(|| {
                let own = document.entity_ids.get(entity as usize);
                linked.extend(own.map(|id| (id.as_str(), entity)));
                self.claim(own.filter(|id| own_ids && !id.is_empty() && !id.contains(reserved)))
            });
        }
        Labels { document, fields: self.fields, reusable, ids, linked }
    }

    fn claim(&mut self, wanted: Option<&CompactString>) -> CompactString {
        let prefix = if self.fields.local_ids { "" } else { "e" };
        let fresh = std::iter::repeat_with(|| {
            self.last_number += 1;
            format_compact!("{prefix}{}", self.last_number)
        });
        let mut candidates = wanted.cloned().into_iter().chain(fresh);
        candidates.find(|id| self.taken.insert(id.clone())).expect("the numbers never end")
    }
}

impl Labels<'_> {
    /// Appends a bracket to an `Entity` value.
    pub fn write(&self, bracket: &Placed, out: &mut String) {
        let mention = &self.document.mentions[bracket.stretch.mention];
        let id = match (&self.ids[&mention.entity], bracket.stretch.piece) {
            (id, Piece::WHOLE) => id.clone(),
            (id, Piece { number, count }) => format_compact!("{id}[{number}/{count}]"),
        };
        if bracket.opens {
            out.push('(');
            out.push_str(&self.label(mention, &id));
        } else {
            out.push_str(&id);
        }
        if bracket.closes {
            out.push(')');
        }
    }

    /// An item of MISC, with any links in it between the written ids. `None` if no link is left.
    pub fn relinked<'i>(&self, item: &'i str, losses: &mut Losses) -> Option<Cow<'i, str>> {
        let Some(links) = links_in(item) else { return Some(item.into()) };
        let id = |old| self.linked.get(old).map(|entity| &self.ids[entity]);
        let kept: Vec<String> = (links.iter())
            .filter_map(|link| {
                let relation = link.relation.map(|it| format!(":{it}")).unwrap_or_default();
                Some(format!("{}<{}{relation}", id(link.antecedent)?, id(link.anaphor)?))
            })
            .collect();
        losses.count("links to entities that have no mention", links.len() - kept.len());
        let name = item.split_once('=')?.0;
        (!kept.is_empty()).then(|| format!("{name}={}", kept.join(",")).into())
    }

    /// The mention's own label, with its current id, type and head.
    fn label(&self, mention: &Mention, id: &str) -> String {
        let own = if self.reusable { mention.label.as_str() } else { "" };
        // An inferred head stays unwritten, so that a scorer does not take it for an annotated one.
        let stated = !mention.head_inferred || field(own, self.fields.head).is_some();
        let head = self.document.head_node(mention);
        let head = stated.then(|| self.document.nodes(mention).position(|node| node == head));
        let head =
            head.map(|index| (index.unwrap_or(0) + 1).to_compact_string()).unwrap_or_default();
        let entity_type = mention.entity_type.replace(reserved, "_");
        let mut values: Vec<&str> = own.split('-').collect();
        let current = [
            (Some(self.fields.id), id),
            (self.fields.entity_type, &entity_type),
            (self.fields.head, &head),
        ];
        for (index, value) in current {
            if let Some(index) = index.filter(|&index| index < values.len() || !value.is_empty()) {
                values.resize(values.len().max(index + 1), "");
                values[index] = value;
            }
        }
        values.join("-")
    }
}

/// Whether a character would end a label's field.
fn reserved(character: char) -> bool {
    matches!(character, '-' | '(' | ')' | '|' | '\t' | '\n' | '\r')
}
