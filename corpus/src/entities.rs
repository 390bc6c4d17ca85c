//! From a document's entities to a [`Clustering`], and back.

use corefgym_metrics::Clustering;
use hashbrown::HashMap;

use crate::{Document, Mention};

impl Document {
    /// The mentions that an environment should cluster, and their gold clustering.
    ///
    /// They are the distinct spans in span order, without those that have no words. A span in two
    /// entities goes to the one that is mentioned first.
    pub fn gold(&self) -> (Vec<Mention>, Clustering) {
        let mut mentions: Vec<&Mention> =
            self.mentions.iter().filter(|mention| mention.start < mention.end).collect();
        mentions.sort_by_key(|mention| mention.order());
        let rank = entity_ranks(mentions.iter().map(|mention| (mention.entity, mention.order())));
        mentions.sort_by_key(|mention| (mention.order(), rank[&mention.entity]));
        mentions.dedup_by_key(|mention| mention.order());
        let clustering = Clustering::from_labels(mentions.iter().map(|mention| mention.entity));
        (mentions.into_iter().cloned().collect(), clustering)
    }

    /// The same text with other mentions, grouped as `clustering` says, ready to score or write.
    ///
    /// Mentions keep their extent and head, and nothing else. See also
    /// [`clear_coreference`](Self::clear_coreference).
    ///
    /// # Panics
    ///
    /// If `clustering` does not have one item for each mention.
    pub fn regrouped(&self, mentions: &[Mention], clustering: &Clustering) -> Self {
        assert_eq!(mentions.len(), clustering.len(), "each mention needs a cluster");
        let mut document = self.clone();
        document.clear_coreference();
        document.label_fields = STANDARD_FIELDS.into();
        document.mentions.extend(mentions.iter().zip(clustering.ids()).map(|(old, &entity)| {
            Mention {
                entity,
                head_inferred: old.head_inferred,
                shape: old.shape.clone(),
                ..Mention::new(old.span(), old.head)
            }
        }));
        document.mentions.sort_by_key(Mention::order);
        let mut numbers = HashMap::new();
        for mention in &mut document.mentions {
            let next = numbers.len() as u32;
            mention.entity = *numbers.entry(mention.entity).or_insert(next);
        }
        document
    }

    /// Removes the mentions, and all that names an entity: bridging and split-antecedent links, and
    /// GUM's list of salient entities.
    pub fn clear_coreference(&mut self) {
        self.mentions.clear();
        self.entity_ids.clear();
        self.label_fields.clear();
        self.rows_mut()
            .for_each(|row| row.remove_misc(&["Entity", "Bridge", "SplitAnte", "Split"]));
        let names_entities =
            |line: &str| line.contains("global.Entity") || line.contains("meta::salientEntities");
        for sentence in self.sentences.iter_mut().filter(|it| names_entities(&it.comments)) {
            let lines = sentence.comments.split_inclusive('\n');
            sentence.comments = lines.filter(|line| !names_entities(line)).collect();
        }
    }
}

/// The `global.Entity` of CorefUD.
pub(crate) const STANDARD_FIELDS: &str = "eid-etype-head-other";

/// Ranks entities by their first mention, then their second and so on, so that neither their ids
/// nor the order of brackets matters. The (entity, extent) pairs must be sorted by extent.
pub(crate) fn entity_ranks<E: Ord>(mentions: impl Iterator<Item = (u32, E)>) -> HashMap<u32, u32> {
    let mut extents: HashMap<u32, Vec<E>> = HashMap::new();
    mentions.for_each(|(entity, extent)| extents.entry(entity).or_default().push(extent));
    let mut entities: Vec<_> = extents.into_iter().map(|(entity, list)| (list, entity)).collect();
    entities.sort_unstable();
    entities.into_iter().map(|(_, entity)| entity).zip(0..).collect()
}
