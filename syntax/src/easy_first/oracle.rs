//! Which actions are right, in any state that the parser can reach.
//!
//! This is the dynamic oracle of Goldberg and Nivre (2013), with the swaps of Tratz and Hovy (2011).

use super::state::{Arc, State};

pub struct Oracle<'a> {
    gold: &'a [Arc],
    /// Each word's place in the gold tree's in-order walk, in which the tree is projective.
    ranks: &'a [usize],
    /// How many of each word's gold dependents are still unattached.
    missing: Vec<usize>,
}

impl<'a> Oracle<'a> {
    pub fn new(gold: &'a [Arc], ranks: &'a [usize]) -> Self {
        let mut missing = vec![0; gold.len()];
        gold.iter().flatten().for_each(|&(head, _)| missing[head] += 1);
        Self { gold, ranks, missing }
    }

    /// The number of gold arcs that attaching `child` to `head` would put out of reach.
    pub fn cost(&self, state: &State, child: usize, head: usize) -> usize {
        let loses_head =
            self.gold[child].is_none_or(|(gold, _)| gold != head && state.arcs[gold].is_none());
        self.missing[child] + usize::from(loses_head)
    }

    /// The gold relation, if `head` is the gold head.
    pub fn relation(&self, child: usize, head: usize) -> Option<usize> {
        self.gold[child].and_then(|(gold, relation)| (gold == head).then_some(relation))
    }

    pub fn is_inverted(&self, state: &State, pair: usize) -> bool {
        state.may_swap(pair) && self.ranks[pair] > self.ranks[state.next[pair]]
    }

    /// Whether swapping brings a word that has all its dependents next to its head.
    pub fn swap_reunites(&self, state: &State, pair: usize) -> bool {
        let [_, before, left, right, after, _] = state.window(pair);
        let ready =
            |child: usize, head| self.missing[child] == 0 && self.relation(child, head).is_some();
        ready(left, after) || ready(right, before)
    }

    pub fn note_attached(&mut self, child: usize) {
        if let Some((head, _)) = self.gold[child] {
            self.missing[head] -= 1;
        }
    }
}

/// Each word's place in the in-order walk, or `None` if the arcs are not one tree.
pub fn in_order_ranks(arcs: &[Arc]) -> Option<Vec<usize>> {
    // A word's list has its children and itself, in sentence order.
    let mut members = vec![Vec::new(); arcs.len()];
    for (word, arc) in arcs.iter().enumerate() {
        members[word].push((word, true));
        if let Some((head, _)) = arc {
            members.get_mut(*head)?.push((word, false));
        }
    }
    let mut stack = vec![(arcs.iter().position(Option::is_none)?, false)];
    let (mut ranks, mut reached) = (vec![0; arcs.len()], 0);
    while let Some((word, expanded)) = stack.pop() {
        if expanded {
            ranks[word] = reached;
            reached += 1;
        } else {
            stack.extend(members[word].iter().rev());
        }
    }
    (reached == arcs.len()).then_some(ranks)
}
