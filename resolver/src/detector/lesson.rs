//! A training document's anchors and edges, with the right answers.

use std::ops::Range;

use corefgym_corpus::Document;
use hashbrown::HashMap;

use crate::cues::Lists;
use crate::cues::anchor::Phrases;

pub(super) struct Lesson {
    pub phrases: Phrases,
    pub cues: Lists,
    pub anchors: Vec<Example>,
}

pub(super) struct Example {
    /// Its cues, among the lesson's lists.
    pub list: usize,
    pub is_mention: bool,
    /// One for each side of a mention whose true edge is among the candidates.
    pub choices: Vec<Choice>,
}

pub(super) struct Choice {
    pub lists: Range<usize>,
    pub right: usize,
}

impl Lesson {
    pub fn new(document: &Document) -> Self {
        let (phrases, mut cues) = (Phrases::new(document), Lists::default());
        let (mentions, _) = document.gold();
        // Of two mentions with one anchor, the longer comes first in the document and so wins here.
        let edges: HashMap<_, _> = mentions
            .iter()
            .rev()
            .map(|it| (phrases.anchor_of(it.head, it.end), [it.start, it.end - 1]))
            .collect();
        let example = |anchor| {
            let list = cues.len();
            phrases.anchor_cues(anchor, &mut cues.items);
            cues.close();
            let choice = |(side, &truth): (usize, &u32)| {
                let (right, start) =
                    (phrases.edges(anchor, side).position(|edge| edge == truth)?, cues.len());
                for edge in phrases.edges(anchor, side) {
                    phrases.edge_cues(anchor, side, edge, &mut cues.items);
                    cues.close();
                }
                Some(Choice { lists: start..cues.len(), right })
            };
            let choices =
                edges.get(&anchor).into_iter().flatten().enumerate().filter_map(choice).collect();
            Example { list, is_mention: edges.contains_key(&anchor), choices }
        };
        let anchors = phrases.anchors(0..phrases.words.len()).map(example).collect();
        Self { phrases, cues, anchors }
    }
}
