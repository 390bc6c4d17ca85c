//! The key or the response of one document, as distinct mentions in clusters.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::extent::{Extent, Place, Slot, place};
use super::{Like, Matching, Scoring, Singletons};
use crate::entities::entity_ranks;
use crate::{Document, Format, Mention, Node};

pub(super) struct Side<'a> {
    /// Sorted by [`Scored::identity`], which no two share.
    pub mentions: Vec<Scored<'a>>,
    /// One more than the greatest cluster index.
    pub cluster_count: usize,
}

/// A mention to score.
pub(super) struct Scored<'a> {
    pub extent: Extent,
    pub head: Place,
    pub minimal: Option<Range<u32>>,
    /// For a zero, its sentence's first word and its head's DEPS.
    pub zero: Option<(u32, &'a str)>,
    /// Its clusters, ascending. There are several only under a reference scorer's rules.
    pub clusters: SmallVec<u32, 2>,
}

impl Scored<'_> {
    /// What makes two mentions the same one.
    pub fn identity(&self, matching: Matching) -> (&Extent, Option<Place>) {
        (&self.extent, (matching == Matching::Head).then_some(self.head))
    }
}

impl<'a> Side<'a> {
    /// `other` is the document on the other side, which has the same words or none.
    pub fn new(document: &'a Document, other: &Document, scoring: Scoring) -> Self {
        let mut mentions = scored_mentions(document, other, scoring);
        mentions.sort_by(|a, b| a.identity(scoring.matching).cmp(&b.identity(scoring.matching)));
        let ranks = ranks(document, &mentions, scoring.like);
        mentions.iter_mut().for_each(|mention| mention.clusters[0] = ranks[&mention.clusters[0]]);
        mentions.dedup_by(|repeat, first| {
            let same = repeat.identity(scoring.matching) == first.identity(scoring.matching);
            first.clusters.extend(same.then_some(repeat.clusters[0]));
            same
        });
        for clusters in mentions.iter_mut().map(|it| &mut it.clusters).filter(|it| it.len() > 1) {
            clusters.sort_unstable();
            clusters.dedup();
            if scoring.like.is_none() {
                clusters.truncate(1);
            }
        }
        let mut side = Self { mentions, cluster_count: ranks.len() };
        if scoring.singletons == Singletons::Drop {
            let sizes = side.sizes();
            side.mentions.retain_mut(|mention| {
                mention.clusters.retain(|cluster| sizes[*cluster as usize] > 1);
                !mention.clusters.is_empty()
            });
        }
        side
    }

    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.cluster_count];
        self.mentions.iter().flat_map(|it| &it.clusters).for_each(|&it| sizes[it as usize] += 1);
        sizes
    }
}

/// Each mention, with its entity as its only cluster.
fn scored_mentions<'a>(
    document: &'a Document,
    other: &Document,
    scoring: Scoring,
) -> Vec<Scored<'a>> {
    let corefud = scoring.like == Some(Like::Corefud);
    // A side that has no empty nodes is not marked wrong for leaving them out of its mentions.
    let could_have_empty = other.origin.as_ref().is_none_or(|it| it.format == Format::Conllu);
    let with_empty = !other.empty_nodes.is_empty() || corefud && could_have_empty;
    let borrow_heads = !document.has_syntax() && other.words.len() == document.words.len();
    let head_of = |mention: &Mention, extent: &Extent| {
        let own = place(document, document.head_node(mention));
        if mention.head_inferred && corefud {
            extent.first
        } else if mention.head_inferred && borrow_heads && own.1 == Slot::Word {
            (borrowed_head(mention, other), Slot::Word)
        } else if own.1 == Slot::Word || extent.contains(own) {
            own
        } else {
            (mention.head, Slot::Word)
        }
    };
    let scored = |mention: &Mention| {
        let extent = Extent::of(document, mention, with_empty)?;
        let head = head_of(mention, &extent);
        let is_head = |node: &Node| place(document, *node) == head;
        let empty_head =
            (head.1 != Slot::Word).then(|| document.nodes(mention).find(is_head)).flatten();
        let zero = empty_head.map(|node| {
            let sentence = document.sentences.get(document.sentence_of(document.host_word(node)));
            (sentence.map_or(0, |it| it.words.start), document.row(node).deps.as_str())
        });
        let clusters = SmallVec::from([mention.entity]);
        Some(Scored { extent, head, minimal: mention.minimal.clone(), zero, clusters })
    };
    document.mentions.iter().filter_map(scored).collect()
}

/// For a mention without head or tree: the head that the other side gives the same words.
fn borrowed_head(mention: &Mention, other: &Document) -> u32 {
    let twin = other.mentions.binary_search_by_key(&mention.order(), Mention::order);
    twin.map_or_else(|_| other.head_word(mention), |twin| other.mentions[twin].head)
}

/// Numbers the entities in the order that settles a span which several have.
fn ranks(document: &Document, mentions: &[Scored<'_>], like: Option<Like>) -> HashMap<u32, u32> {
    let mut order: Vec<_> = (mentions.iter())
        .map(|Scored { extent, clusters, .. }| {
            ((extent.first, Reverse(extent.size), extent.last), clusters[0])
        })
        .collect();
    order.sort_unstable();
    let entities = order.into_iter();
    match like {
        None => entity_ranks(entities.map(|(extent, entity)| (entity, extent))),
        // The reader numbers entities as scorer.pl does.
        Some(Like::Conll2012) => entity_ranks(entities.map(|(_, entity)| (entity, entity))),
        // udapi sorts them by their first mention, and then by id.
        Some(Like::Corefud) => {
            entity_ranks(entities.map(|(extent, entity)| {
                (entity, (extent, document.entity_ids.get(entity as usize)))
            }))
        }
    }
}
