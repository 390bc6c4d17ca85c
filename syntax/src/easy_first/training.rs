//! Training the easy-first parser: the best right action must lead the best wrong one.

use corefgym_learn::perceptron::{Scorer, Scores};
use rand::RngExt;

use super::oracle::Oracle;
use super::state::{Action, State, Token};
use super::{EasyFirst, MARGIN, Menu, Templates};
use crate::atom::Features;
use crate::learner::{Learner, NO_SCORES, Regime, best, score_of};
use crate::tagset::Relation;
use crate::treebank::{Example, Treebank};

const REGIME: Regime = Regime { margin: MARGIN, dropout: 0.1, admission: 3, weights: 1_700_000 };
/// After an action, pairs nearer to it than this are scored again at once. The others whose windows
/// changed keep their old scores until they are in contention.
const EAGER_REACH: usize = 2;
/// After the first epoch, the probability that the parser goes on from a mistake instead of the right
/// action, and so learns to make the best of it.
const EXPLORATION: f64 = 0.9;

/// What is known of one pair since it was last scored.
#[derive(Clone)]
struct Pair {
    features: Features,
    scores: Scores,
    /// The best allowed action, and its score.
    top: (Action, f32),
    stale: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Move {
    pair: usize,
    action: Action,
}

pub struct Trainer<'a> {
    learner: Learner,
    templates: Templates,
    relations: &'a [Relation],
    menu: Menu,
    pairs: Vec<Pair>,
    exploration: f64,
}

impl<'a> Trainer<'a> {
    pub fn new(
        treebank: &'a Treebank,
        sentences: &[Vec<Token>],
        templates: Templates,
        seed: u64,
    ) -> Self {
        let relations = &treebank.relations;
        let arcs = treebank.examples.iter().map(|example| &*example.arcs);
        Self {
            learner: Learner::new(Action::classes(relations.len()), REGIME, seed),
            templates,
            relations,
            menu: Menu::new(
                &treebank.tags,
                relations.len(),
                sentences.iter().map(|s| &**s).zip(arcs),
            ),
            pairs: Vec::new(),
            exploration: 0.0,
        }
    }

    /// One pass over the sentences.
    pub fn epoch(&mut self, examples: &[Example], sentences: &[Vec<Token>]) {
        for at in self.learner.shuffled(examples.len()) {
            self.learn(&examples[at], &sentences[at]);
        }
        self.exploration = EXPLORATION;
    }

    pub fn freeze(&self) -> EasyFirst {
        EasyFirst {
            templates: self.templates,
            relations: self.relations.to_vec(),
            menu: self.menu.clone(),
            classifier: self.learner.freeze(),
        }
    }

    fn learn(&mut self, example: &Example, tokens: &[Token]) {
        let mut state = State::new(tokens);
        let mut oracle = Oracle::new(&example.arcs, &example.ranks);
        let blank = Pair {
            features: Features::default(),
            scores: NO_SCORES,
            top: (Action::SWAP, 0.0),
            stale: false,
        };
        self.pairs.resize(self.pairs.len().max(tokens.len()), blank);
        (0..tokens.len() - 1).for_each(|pair| self.refresh(&state, pair));
        while state.unattached > 1 {
            let (right, wrong) = self.contenders(&state, &oracle);
            let contenders = || [Some(right), wrong].into_iter().flatten().map(|(it, _)| it.pair);
            if let Some(stale) = contenders().find(|&pair| self.pairs[pair].stale) {
                self.refresh(&state, stale);
                continue;
            }
            let mut taken = right.0;
            if let Some(wrong) = wrong {
                let side = |it: Move| (&*self.pairs[it.pair].features.keys, it.action.outcome());
                if self.learner.correct(side(right.0), side(wrong.0), right.1 - wrong.1) {
                    contenders().for_each(|pair| self.pairs[pair].stale = true);
                }
                let mistaken = wrong.1 > right.1 && wrong.0.action != Action::SWAP;
                if mistaken && self.learner.rng.random_bool(self.exploration) {
                    taken = wrong.0;
                }
            }
            if let Some((side, _)) = taken.action.attachment() {
                oracle.note_attached([taken.pair, state.next[taken.pair]][side]);
            }
            for (pair, distance) in state.apply(taken.pair, taken.action, self.relations) {
                self.pairs[pair].stale = true;
                if distance < EAGER_REACH {
                    self.refresh(&state, pair);
                }
            }
        }
    }

    fn refresh(&mut self, state: &State, at: usize) {
        let pair = &mut self.pairs[at];
        self.templates.extract(state, at, &mut pair.features);
        self.learner.drop_out(&mut pair.features.keys);
        self.learner.perceptron.score(&pair.features.keys, &mut pair.scores);
        pair.top = self.menu.choose(state, at, &pair.scores);
        pair.stale = false;
    }

    /// The best right move, and the best wrong one if there is any, with their scores.
    fn contenders(&self, state: &State, oracle: &Oracle) -> ((Move, f32), Option<(Move, f32)>) {
        let pairs = || (0..state.tokens.len()).filter(|&pair| state.is_pair(pair));
        let ends = |pair: usize, side: usize| {
            let words = [pair, state.next[pair]];
            (words[side], words[1 - side])
        };
        let cost = |pair, side| {
            let (child, head) = ends(pair, side);
            oracle.cost(state, child, head)
        };
        let least = pairs().map(|pair| cost(pair, 0).min(cost(pair, 1))).min().unwrap_or(0);
        let must_swap = least > 0 && pairs().any(|pair| oracle.is_inverted(state, pair));
        let is_right = |Move { pair, action }| match action.attachment() {
            None => {
                oracle.is_inverted(state, pair) && (must_swap || oracle.swap_reunites(state, pair))
            }
            Some((side, relation)) => {
                let (child, head) = ends(pair, side);
                !must_swap
                    && cost(pair, side) == least
                    && oracle.relation(child, head).is_none_or(|gold| gold == relation)
            }
        };
        let scored = |pair: usize, action: Action| {
            (Move { pair, action }, score_of(action.outcome(), &self.pairs[pair].scores))
        };

        let (mut right, mut wrong) = (None, None::<(Move, f32)>);
        for pair in pairs() {
            let mut offer = |action| {
                if is_right(Move { pair, action }) {
                    right = best(right.into_iter().chain([scored(pair, action)]));
                }
            };
            offer(Action::SWAP);
            for side in (0..2).filter(|&side| cost(pair, side) == least) {
                let (child, head) = ends(pair, side);
                // Where the gold head is out of reach, any relation will do.
                let relations =
                    oracle.relation(child, head).map_or(0..self.relations.len(), |it| it..it + 1);
                relations.for_each(|relation| offer(Action::attach(side, relation)));
            }
            let (top, score) = self.pairs[pair].top;
            if wrong.is_none_or(|(_, wrong_best)| score > wrong_best) {
                let allowed = top != Action::SWAP || state.may_swap(pair);
                let wrong_best = if allowed && !is_right(Move { pair, action: top }) {
                    Some(scored(pair, top))
                } else {
                    let actions = self.menu.actions(state, pair).map(|action| scored(pair, action));
                    best(actions.filter(|&(it, _)| !is_right(it)))
                };
                wrong = best(wrong.into_iter().chain(wrong_best));
            }
        }
        (right.expect("the cheapest attachment or a swap is always right"), wrong)
    }
}
