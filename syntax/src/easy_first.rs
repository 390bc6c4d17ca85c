//! The easy-first dependency parser: of all actions on neighbouring unattached words, take the best.

mod additions;
mod agenda;
mod figure;
mod menu;
mod oracle;
mod state;
mod templates;
mod training;

use corefgym_learn::perceptron::{Classifier, Scorer};
use serde::{Deserialize, Serialize};

use self::agenda::Agenda;
use self::menu::Menu;
pub use self::oracle::in_order_ranks;
use self::state::{Action, State};
pub use self::state::{Arc, Token};
pub use self::templates::Templates;
pub use self::training::Trainer;
use crate::atom::Features;
use crate::learner::NO_SCORES;
use crate::tagset::Relation;

/// The lead that training demands of a right action, which sets the scale of all scores.
const MARGIN: f32 = 300.0;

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
        let mut agenda = Agenda::new(tokens.len());
        while state.unattached > 1 {
            let (pair, action) = agenda.pop().expect("every pair is on the agenda");
            if !state.is_pair(pair) {
                continue;
            }
            let Some(action) = action.filter(|&it| it != Action::SWAP || state.may_swap(pair))
            else {
                self.templates.extract(&state, pair, &mut features);
                self.classifier.score(&features.keys, &mut scores);
                let (action, score) = self.menu.choose(&state, pair, &scores);
                agenda.set(pair, score, Some(action));
                continue;
            };
            for (pair, distance) in state.apply(pair, action, &self.relations) {
                agenda.invalidate(pair, distance);
            }
        }
        state.arcs
    }
}
