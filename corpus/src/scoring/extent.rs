//! Mentions as sets of nodes that compare between two files, whose empty nodes may differ.

use smallvec::SmallVec;

use crate::{Document, Mention, Node};

/// A node, named by where it stands. Places sort in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Slot {
    /// The nth empty node after the previous word.
    After(u32),
    /// The nth empty node before a sentence's first word.
    Opening(u32),
    Word,
}

/// The number of words before a node, and its slot there.
pub(super) type Place = (u32, Slot);

pub(super) fn place(document: &Document, node: Node) -> Place {
    let Some(index) = node.empty_index() else { return (node.position(), Slot::Word) };
    let nodes = &document.empty_nodes;
    let opens = nodes[index as usize].opens_sentence;
    let first =
        nodes.partition_point(|it| (it.position, it.opens_sentence) < (node.position(), opens));
    let nth = index.saturating_sub(first as u32);
    (node.position(), if opens { Slot::Opening(nth) } else { Slot::After(nth) })
}

/// A set of nodes. Extents sort by first node, last node and then size.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Extent {
    pub first: Place,
    pub last: Place,
    pub size: u32,
    /// The start and end of each run of words.
    runs: SmallVec<(u32, u32), 2>,
    empty: Vec<Place>,
}

impl Extent {
    /// A mention's nodes. Without `with_empty` they are its words, if it has any.
    pub fn of(document: &Document, mention: &Mention, with_empty: bool) -> Option<Self> {
        let mut runs: SmallVec<(u32, u32), 2> = SmallVec::new();
        for piece in mention.pieces() {
            let (start, end) = (piece.start().position(), piece.end().end());
            match runs.last_mut() {
                Some(run) if run.1 == start => run.1 = end,
                _ if start < end => runs.push((start, end)),
                _ => {}
            }
        }
        let mut empty = Vec::new();
        if (with_empty || runs.is_empty()) && !document.empty_nodes.is_empty() {
            let nodes = document.nodes(mention).filter(|node| node.empty_index().is_some());
            empty.extend(nodes.map(|node| place(document, node)));
        }
        let edges = runs.iter().flat_map(|run| [(run.0, Slot::Word), (run.1 - 1, Slot::Word)]);
        let edges = edges.chain(empty.iter().copied());
        let size = runs.iter().map(|run| run.1 - run.0).sum::<u32>() + empty.len() as u32;
        Some(Self { first: edges.clone().min()?, last: edges.max()?, size, runs, empty })
    }

    pub fn contains(&self, place: Place) -> bool {
        match place {
            (word, Slot::Word) => self.runs.iter().any(|run| (run.0..run.1).contains(&word)),
            _ => self.empty.binary_search(&place).is_ok(),
        }
    }

    /// The number of nodes in both.
    pub fn shared(&self, other: &Self) -> u32 {
        let overlap = |a: &(u32, u32), b: &(u32, u32)| a.1.min(b.1).saturating_sub(a.0.max(b.0));
        let words = self.runs.iter().flat_map(|a| other.runs.iter().map(move |b| overlap(a, b)));
        words.sum::<u32>()
            + self.empty.iter().filter(|&&place| other.contains(place)).count() as u32
    }
}
