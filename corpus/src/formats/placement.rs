//! Where a writer puts each bracket, so that a reader pairs them up as they were.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use hashbrown::{HashMap, HashSet};

use super::brackets::Piece;
use crate::{Losses, Node};

/// One piece of a mention.
#[derive(Clone)]
pub(super) struct Stretch {
    /// The mention's index in its document.
    pub mention: usize,
    pub entity: u32,
    pub piece: Piece,
    pub nodes: RangeInclusive<Node>,
}

/// A bracket to write.
pub(super) struct Placed {
    pub node: Node,
    pub stretch: Stretch,
    pub opens: bool,
    pub closes: bool,
}

/// The brackets in the order of writing. At a node, inner mentions close first and outer ones open
/// first, and all that close come before all that open.
pub(super) fn place(mut stretches: Vec<Stretch>, losses: &mut Losses) -> Vec<Placed> {
    stretches.sort_by_key(|stretch| (*stretch.nodes.start(), Reverse(*stretch.nodes.end())));
    let crossing = crossing_mentions(&stretches);
    losses.count("mentions that cross another of their entity", crossing.len());
    stretches.retain(|stretch| !crossing.contains(&stretch.mention));
    let bracket = |stretch: &Stretch, node, opens, closes| Placed {
        node,
        stretch: stretch.clone(),
        opens,
        closes,
    };
    let long = || stretches.iter().filter(|it| it.nodes.start() != it.nodes.end());
    let single = stretches.iter().filter(|it| it.nodes.start() == it.nodes.end());
    let mut placed: Vec<Placed> =
        (long().rev().map(|it| bracket(it, *it.nodes.end(), false, true)))
            .chain(long().map(|it| bracket(it, *it.nodes.start(), true, false)))
            .chain(single.map(|it| bracket(it, *it.nodes.start(), true, true)))
            .collect();
    placed.sort_by_key(|bracket| bracket.node);
    // A one-node mention nests inside those that close there, unless others open.
    for at_node in placed.chunk_by_mut(|a, b| a.node == b.node) {
        if at_node.iter().all(|bracket| bracket.closes) {
            at_node.sort_by_key(|bracket| !bracket.opens);
        }
    }
    placed
}

/// Takes the brackets of a node from the front of those that are left.
pub(super) fn take_at<'a>(node: Node, placed: &mut &'a [Placed]) -> &'a [Placed] {
    let (here, rest) = placed.split_at(placed.iter().take_while(|it| it.node <= node).count());
    *placed = rest;
    here
}

/// Mentions that start inside another of their entity and end after it. Brackets cannot say that:
/// they would read as two other, nested mentions.
fn crossing_mentions(sorted: &[Stretch]) -> HashSet<usize> {
    let mut open_ends: HashMap<(u32, Piece), Vec<Node>> = HashMap::new();
    let mut crossing = HashSet::new();
    for stretch in sorted.iter().filter(|it| it.nodes.start() != it.nodes.end()) {
        let ends = open_ends.entry((stretch.entity, stretch.piece)).or_default();
        while ends.pop_if(|end| *end <= *stretch.nodes.start()).is_some() {}
        if ends.last().is_some_and(|end| end < stretch.nodes.end()) {
            crossing.insert(stretch.mention);
        } else {
            ends.push(*stretch.nodes.end());
        }
    }
    crossing
}
