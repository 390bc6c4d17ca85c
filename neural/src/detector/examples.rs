//! A training document's anchors and edges, with their labels.

use std::ops::Range;
use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use hashbrown::HashMap;

use crate::sparse::Lists;
use crate::sparse::anchor::{Anchor, Phrases};
use crate::{EncodedDocument, WordClusters};

pub(super) struct TrainingDocument {
    pub phrases: Phrases,
    pub encoded: Option<Arc<dyn EncodedDocument>>,
    pub features: Lists,
    pub anchors: Vec<Example>,
}

pub(super) struct Example {
    pub anchor: Anchor,
    /// Its features, among the document's lists.
    pub list: usize,
    pub is_mention: bool,
    /// One for each side of a mention whose true edge is among the candidates.
    pub choices: Vec<Choice>,
}

pub(super) struct Choice {
    pub lists: Range<usize>,
    pub right: usize,
}

impl TrainingDocument {
    pub fn new(
        document: &Document,
        encoded: Option<Arc<dyn EncodedDocument>>,
        clusters: WordClusters,
    ) -> Self {
        let (phrases, mut features) = (Phrases::new(document, clusters), Lists::default());
        let (mentions, _) = document.gold();
        // The parser may take a title for the head of a name. It is a mention all the same.
        let head = |mention: &Mention| {
            let word = &document.words[mention.head as usize];
            let first =
                word.parent.filter(|first| word.deprel == "flat" && mention.span().contains(first));
            first.unwrap_or(mention.head)
        };
        // Of two mentions with one anchor, the longer comes first in the document and so wins here.
        let edges: HashMap<_, _> = mentions
            .iter()
            .rev()
            .map(|it| (phrases.words.anchor_of(head(it), it.end), [it.start, it.end - 1]))
            .collect();
        let example = |anchor| {
            let list = features.len();
            phrases.anchor_features(anchor, &mut features.items);
            features.close();
            let choice = |(side, &truth): (usize, &u32)| {
                let (right, start) =
                    (phrases.edges(anchor, side).position(|edge| edge == truth)?, features.len());
                for edge in phrases.edges(anchor, side) {
                    phrases.edge_features(anchor, side, edge, &mut features.items);
                    features.close();
                }
                Some(Choice { lists: start..features.len(), right })
            };
            let choices =
                edges.get(&anchor).into_iter().flatten().enumerate().filter_map(choice).collect();
            Example { anchor, list, is_mention: edges.contains_key(&anchor), choices }
        };
        let anchors = phrases.anchors(0..phrases.words.len()).map(example).collect();
        Self { phrases, encoded, features, anchors }
    }
}
