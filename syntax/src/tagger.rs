//! XPOS and UPOS, by two greedy taggers that read in opposite directions and add their scores.

use corefgym_learn::perceptron::{Classifier, Scorer};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::atom::{Atom, Features, flag};
use crate::learner::{Learner, NO_SCORES, Outcome, Regime, choose, score_of};
use crate::lexeme::{Lexeme, neighbour};
use crate::tagset::{Kind, Tag, outcomes};
use crate::treebank::{Example, Treebank};

const REGIME: Regime = Regime { margin: 80.0, dropout: 0.2, admission: 1, weights: 350_000 };
/// The lead under which the second-best tag is passed on to the parser.
const DOUBT: f32 = 110.0;

/// A word's tag, and the second best if it came close, or else the same again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tagging {
    pub tag: usize,
    pub runner_up: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tagger {
    pub tags: Vec<Tag>,
    pub outcomes: Vec<Outcome>,
    /// Left to right, and right to left.
    readers: [Classifier; 2],
}

impl Tagger {
    pub fn tag(&self, words: &[Lexeme]) -> Vec<Tagging> {
        let spellings = Spellings::new(words);
        let mut features = Features::default();
        let classes = self.readers[0].classes();
        let mut totals = vec![0.0; words.len() * classes];
        let mut scores = NO_SCORES;
        for (direction, reader) in self.readers.iter().enumerate() {
            read(words, &spellings, &self.tags, direction, &mut features, |at, features| {
                reader.score(features, &mut scores);
                let sums = totals[at * classes..][..classes].iter_mut().zip(&scores);
                sums.for_each(|(total, score)| *total += score);
                choose(&self.outcomes, &scores, None).map_or(0, |(tag, _)| tag)
            });
        }
        let decide = |total: &[f32]| {
            scores[..classes].copy_from_slice(total);
            let scores = &scores;
            let (tag, _) = choose(&self.outcomes, scores, None).unwrap_or_default();
            let floor = score_of(self.outcomes[tag], scores) - DOUBT;
            let runner_up =
                choose(&self.outcomes, scores, Some(tag)).filter(|runner_up| runner_up.1 > floor);
            Tagging { tag, runner_up: runner_up.map_or(tag, |runner_up| runner_up.0) }
        };
        totals.chunks(classes).map(decide).collect()
    }

    /// Trains a tagger on all sentences, and tags each with one that has not seen its fold.
    pub fn train(
        treebank: &Treebank,
        folds: usize,
        epochs: usize,
        seed: u64,
    ) -> (Self, Vec<Vec<Tagging>>) {
        let examples: Vec<(&Example, Spellings)> =
            treebank.examples.par_iter().map(|it| (it, Spellings::new(&it.words))).collect();
        // Runs of sentences stay together, so that a fold's rare words are as new as a new text's.
        let run = (examples.len() / (folds * 8)).max(1);
        let fold_of = |example: usize| example / run % folds;
        let train_without = |fold: usize| {
            let kept = examples.iter().enumerate().filter(|&(at, _)| fold_of(at) != fold);
            let kept: Vec<_> = kept.map(|(_, example)| example).collect();
            let epochs = if fold == folds { epochs } else { epochs.div_ceil(2) };
            Self::fit(&treebank.tags, &kept, epochs, seed)
        };
        let mut taggers: Vec<Self> = (0..=folds).into_par_iter().map(train_without).collect();
        let tag = |(at, example): (usize, &Example)| taggers[fold_of(at)].tag(&example.words);
        let taggings = treebank.examples.par_iter().enumerate().map(tag).collect();
        (taggers.swap_remove(folds), taggings)
    }

    fn fit(tags: &[Tag], examples: &[&(&Example, Spellings)], epochs: usize, seed: u64) -> Self {
        let (outcomes, classes) = outcomes(tags.iter().map(|tag| [&*tag.xpos, &*tag.upos]));
        let fit_reader = |direction: usize| {
            let mut learner = Learner::new(classes, REGIME, seed ^ direction as u64);
            let mut features = Features::default();
            for _ in 0..epochs {
                for at in learner.shuffled(examples.len()) {
                    let (example, spellings) = examples[at];
                    read(
                        &example.words,
                        spellings,
                        tags,
                        direction,
                        &mut features,
                        |at, features| learner.learn(features, &outcomes, example.tags[at]),
                    );
                }
            }
            learner.freeze()
        };
        let readers = rayon::join(|| fit_reader(0), || fit_reader(1)).into();
        Self { tags: tags.to_vec(), outcomes, readers }
    }
}

/// Goes through a sentence in one direction, asking `decide` for each word's tag.
fn read(
    words: &[Lexeme],
    spellings: &Spellings,
    tags: &[Tag],
    direction: usize,
    features: &mut Features,
    mut decide: impl FnMut(usize, &mut Vec<u32>) -> usize,
) {
    let [mut last, mut second, mut third, mut verb] = [Atom::NULL; 4];
    for step in 0..words.len() {
        let (at, ahead) = if direction == 0 { (step, 1) } else { (words.len() - 1 - step, -1) };
        let (w, next) = (&words[at], neighbour(words, at, ahead));
        features.keys.clear();
        features.keys.extend_from_slice(spellings.of(at));
        features.add(1, [last, last & second, last & second & third, second, verb & last]);
        features.add(2, [last & w.word, last & w.cluster, last & w.suffixes[1], last & w.shape]);
        features.add(3, [last & next.word, last & next.branches[1] & w.branches[1]]);
        features.add(4, [verb & w.word, verb & w.suffixes[1], last & second & w.word]);
        let tag = &tags[decide(at, &mut features.keys)];
        (last, second, third) = (tag.fine & tag.universal, last, second);
        // The clause's last verb: the word of an auxiliary, or the tag of another. Punctuation
        // forgets it, and a conjunction marks it.
        if tag.kind == Kind::Verb {
            verb = if tag.universal == const { Atom::of("AUX") } { w.word } else { tag.fine };
        } else if w.punctuation || tag.kind == Kind::Conjunction {
            verb = Atom::number(0) & if w.punctuation { Atom::NULL } else { verb };
        }
    }
}

/// The features of each word that do not depend on tags. Every word has as many.
struct Spellings {
    keys: Vec<u32>,
    each: usize,
}

impl Spellings {
    fn new(words: &[Lexeme]) -> Self {
        let mut features = Features::default();
        let lettered = words.iter().filter(|word| !word.punctuation).count();
        let capitalised = words.iter().filter(|word| word.capitalised).count();
        let casing = Atom::number((4 * capitalised).div_ceil(lettered + 1));
        for at in 0..words.len() {
            let [m2, m1, w, p1, p2] = [-2, -1, 0, 1, 2].map(|offset| neighbour(words, at, offset));
            let case = flag(w.capitalised) & flag(at == 0);
            features
                .add(10, [Atom::NULL, w.form, w.word, w.shape & flag(at == 0), w.shape & casing]);
            features.add(11, w.prefixes);
            features.add(12, w.suffixes);
            features.add(13, w.branches);
            features.add(
                14,
                [w.cluster, w.recased[0] & case, w.recased[1] & case, case & w.suffixes[1]],
            );
            features.add(15, [w.branches[1] & w.suffixes[0] & case, m1.shape & w.shape & p1.shape]);
            for (list, x) in [(16, m1), (17, p1)] {
                features.add(list, [x.word, x.cluster, x.branches[1], x.suffixes[2], x.shape]);
                features.add(
                    list + 2,
                    [x.word & w.word, x.cluster & w.cluster, x.branches[1] & w.word],
                );
                features.add(list + 4, [x.word & w.branches[1], x.shape & w.word]);
            }
            features.add(22, [m2.word, m2.cluster, p2.word, p2.cluster, m1.word & p1.word]);
            features.add(23, [m2.word & m1.word, p1.word & p2.word]);
            features.add(
                24,
                [
                    w.word & p1.branches[0] & p2.branches[0],
                    w.word & m1.branches[0] & p1.branches[0],
                ],
            );
        }
        Self { each: features.keys.len() / words.len().max(1), keys: features.keys }
    }

    fn of(&self, word: usize) -> &[u32] {
        &self.keys[word * self.each..][..self.each]
    }
}
