//! Sentence breaks, by a classifier that looks at the gap before each word.

use corefgym_corpus::Document;
use corefgym_learn::perceptron::{Classifier, Scorer};
use serde::{Deserialize, Serialize};

use crate::atom::{Atom, Features};
use crate::learner::{Learner, NO_SCORES, Outcome, Regime};
use crate::lexeme::{Lexeme, neighbour};
use crate::tokenizer::is_abbreviation;

const REGIME: Regime = Regime { margin: 40.0, dropout: 0.1, admission: 2, weights: 50_000 };
/// The lead that a break needs where no punctuation suggests one. Cutting a sentence in two harms
/// its mentions more than joining a heading to the next.
const CAUTION: f32 = 12.0;
/// Go on, and break.
const OUTCOMES: [Outcome; 2] = [[0, 0], [1, 1]];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Splitter(Classifier);

impl Splitter {
    /// The first word of each sentence. After the first, only a word that `may_start` can be one.
    pub fn starts(&self, words: &[Lexeme], may_start: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut features, mut scores) = (Features::default(), NO_SCORES);
        let mut starts = vec![0];
        for at in (1..words.len()).filter(|&at| may_start(at)) {
            describe(words, starts[starts.len() - 1], at, &mut features);
            self.0.score(&features.keys, &mut scores);
            let needed = if words[at - 1].punctuation || words[at - 1].ends_in_stop() {
                0.0
            } else {
                CAUTION
            };
            if scores[1] - scores[0] > needed {
                starts.push(at);
            }
        }
        starts
    }

    pub fn train(documents: &[&Document], epochs: usize, seed: u64) -> Self {
        let mut texts = Vec::new();
        // Each gap's text, the start of the sentence before it, its place, and whether it is a break.
        let mut gaps = Vec::new();
        for document in documents {
            // Paragraph breaks are examples too, since users' text does not always mark them.
            let mut forms: Vec<String> = Vec::new();
            let mut start = 0;
            for sentence in &document.sentences {
                let words =
                    &document.words[sentence.words.start as usize..sentence.words.end as usize];
                let first = forms.len();
                forms.extend(words.iter().map(|word| word.form.to_string()));
                // The tokenizer leaves the stop on an abbreviation until the break is known.
                if let [.., word, stop] = &mut forms[first..]
                    && stop == "."
                    && is_abbreviation(word, "")
                {
                    word.push('.');
                    forms.pop();
                }
                for at in first.max(1)..forms.len() {
                    gaps.push((
                        texts.len(),
                        if at == first { start } else { first },
                        at,
                        at == first,
                    ));
                }
                start = first;
            }
            texts.push(Lexeme::all(forms.iter().map(|form| &**form)));
        }
        let mut learner = Learner::new(OUTCOMES.len(), REGIME, seed);
        let mut features = Features::default();
        for _ in 0..epochs {
            for gap in learner.shuffled(gaps.len()) {
                let (text, start, at, breaks) = gaps[gap];
                describe(&texts[text], start, at, &mut features);
                learner.learn(&mut features.keys, &OUTCOMES, breaks.into());
            }
        }
        Self(learner.freeze())
    }
}

/// The features of the gap before word `at`, in a sentence that began at `start`.
fn describe(words: &[Lexeme], start: usize, at: usize, features: &mut Features) {
    let [m2, m1, p0, p1] = [-2, -1, 0, 1].map(|offset| neighbour(words, at, offset));
    let (shapes, length) = (m1.shape & p0.shape, Atom::binned(at - start));
    features.keys.clear();
    features.add(0, [Atom::NULL, m1.form, p0.form, m1.shape, p0.shape, m1.cluster, p0.cluster]);
    features.add(1, [shapes, m2.shape & shapes, shapes & p1.shape, shapes & length]);
    features.add(2, [m1.form & p0.shape, m1.shape & p0.form, m1.form & p0.form, m2.form & m1.form]);
    features.add(3, [m1.branches[1] & p0.shape, shapes & p0.recased[0], p0.form & p1.branches[1]]);
    features.add(4, [m1.suffixes[0] & p0.cluster, words[start].shape & length & m1.shape]);
}
