//! The easy-first dependency parser: of all actions on neighbouring unattached words, take the best.

mod additions;
mod figure;
mod menu;
mod oracle;
mod state;
mod templates;
mod training;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use corefgym_learn::perceptron::{Classifier, Scorer};
use serde::{Deserialize, Serialize};

use self::menu::Menu;
pub use self::oracle::in_order_ranks;
use self::state::{Action, State};
pub use self::state::{Arc, Token};
pub use self::templates::Templates;
pub use self::training::Trainer;
use crate::atom::Features;
use crate::learner::NO_SCORES;
use crate::tagset::Relation;

/// After an action, pairs nearer to it than this are scored again at once. The others whose windows
/// changed keep their old score until it comes to the top.
const EAGER_REACH: usize = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EasyFirst {
    templates: Templates,
    pub relations: Vec<Relation>,
    menu: Menu,
    classifier: Classifier,
}

impl EasyFirst {
    /// One tree over `tokens`, in O(n log n) time.
    pub fn parse(&self, tokens: &[Token]) -> Vec<Arc> {
        let mut state = State::new(tokens);
        let (mut features, mut scores) = (Features::default(), NO_SCORES);
        // An entry of the agenda counts only while it has its pair's latest stamp.
        let mut agenda = BinaryHeap::new();
        let mut stamps = vec![0u32; tokens.len()];
        let mut stale = vec![false; tokens.len()];
        let mut due: Vec<usize> = (0..tokens.len().saturating_sub(1)).collect();
        while state.unattached > 1 {
            for pair in due.drain(..) {
                self.templates.extract(&state, pair, &mut features);
                self.classifier.score(&features.keys, &mut scores);
                let (action, score) = self.menu.choose(&state, pair, &scores);
                (stamps[pair], stale[pair]) = (stamps[pair] + 1, false);
                agenda.push((ordered(score), Reverse(pair), action, stamps[pair]));
            }
            let (_, Reverse(pair), action, stamp) = agenda.pop().expect("every pair has an entry");
            if stamp != stamps[pair] || !state.is_pair(pair) {
                continue;
            }
            if stale[pair] || action == Action::SWAP && !state.may_swap(pair) {
                due.push(pair);
                continue;
            }
            for (pair, distance) in state.apply(pair, action, &self.relations) {
                stale[pair] = true;
                if distance < EAGER_REACH {
                    due.push(pair);
                }
            }
        }
        state.arcs
    }
}

/// An integer that sorts as `score` does.
fn ordered(score: f32) -> i32 {
    let bits = score.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}
