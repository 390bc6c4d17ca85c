//! The actions allowed for a pair: those that training saw between the same two tags.

use corefgym_learn::perceptron::Scores;
use serde::{Deserialize, Serialize};

use super::state::{Action, Arc, State, Token};
use crate::learner::{best, score_of};
use crate::tagset::Tag;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Menu {
    /// For each tag, the number of its ρ.
    groups: Vec<u8>,
    width: usize,
    /// For each ρ on the left and ρ on the right, the attachments; none if the pair was never seen.
    seen: Vec<Vec<u8>>,
    /// All attachments, for a pair never seen.
    all: Vec<u8>,
}

impl Menu {
    pub fn new<'a>(
        tags: &[Tag],
        relations: usize,
        trees: impl Iterator<Item = (&'a [Token], &'a [Arc])>,
    ) -> Self {
        let mut distinct: Vec<u64> = tags.iter().map(|tag| tag.fine.0).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let group = |tag: &Tag| distinct.partition_point(|&other| other < tag.fine.0) as u8;
        let mut menu = Self {
            groups: tags.iter().map(group).collect(),
            width: distinct.len(),
            seen: vec![Vec::new(); distinct.len().pow(2)],
            all: (0..2 * relations).map(|at| Action::attach(at % 2, at / 2).0).collect(),
        };
        for (tokens, arcs) in trees {
            for (child, arc) in arcs.iter().enumerate() {
                let &Some((head, relation)) = arc else { continue };
                let cell = menu.cell(&tokens[child.min(head)], &tokens[child.max(head)]);
                let Action(action) = Action::attach(usize::from(child > head), relation);
                if let Err(place) = menu.seen[cell].binary_search(&action) {
                    menu.seen[cell].insert(place, action);
                }
            }
        }
        menu
    }

    fn cell(&self, left: &Token, right: &Token) -> usize {
        let group = |token: &Token| usize::from(self.groups[token.tag_number]);
        group(left) * self.width + group(right)
    }

    pub fn actions(&self, state: &State, pair: usize) -> impl Iterator<Item = Action> {
        let seen = &self.seen[self.cell(&state.tokens[pair], &state.tokens[state.next[pair]])];
        let attachments = if seen.is_empty() { &self.all } else { seen };
        attachments
            .iter()
            .map(|&action| Action(action))
            .chain(state.may_swap(pair).then_some(Action::SWAP))
    }

    /// The best allowed action, and its score.
    pub fn choose(&self, state: &State, pair: usize, scores: &Scores) -> (Action, f32) {
        let scored =
            self.actions(state, pair).map(|action| (action, score_of(action.outcome(), scores)));
        best(scored).expect("some attachment is always allowed")
    }
}
