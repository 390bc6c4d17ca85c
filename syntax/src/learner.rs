//! The update rule that all of the crate's models learn by.

use corefgym_learn::perceptron::{
    Classifier, MAX_CLASSES, Multiclass, Scorer, Scores, passive_aggressive_step,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

/// An outcome as two perceptron classes, whose scores add. Outcomes that share one, such as all
/// attachments to the left, learn from each other.
pub type Outcome = [u8; 2];

pub const NO_SCORES: Scores = [0.0; MAX_CLASSES];

#[inline]
pub fn score_of([first, second]: Outcome, scores: &Scores) -> f32 {
    scores[usize::from(first)] + scores[usize::from(second)]
}

/// The item with the highest score; the first wins a tie.
#[inline]
pub fn best<T>(scored: impl Iterator<Item = (T, f32)>) -> Option<(T, f32)> {
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// The place of the best of `outcomes` other than `except`, and its score.
pub fn choose(
    outcomes: &[Outcome],
    scores: &Scores,
    except: Option<usize>,
) -> Option<(usize, f32)> {
    let scored = outcomes.iter().map(|&outcome| score_of(outcome, scores)).enumerate();
    best(scored.filter(|&(place, _)| Some(place) != except))
}

/// How one model learns. The margin is in units of the largest step.
#[derive(Clone, Copy, Debug)]
pub struct Regime {
    /// The lead that the right outcome must have over the best wrong one.
    pub margin: f32,
    /// The share of features hidden from each training decision, so that none is relied on alone.
    pub dropout: f32,
    /// The number of updates that a feature must take part in to get weights.
    pub admission: u8,
    /// How many of the largest weights the frozen model keeps.
    pub weights: usize,
}

pub struct Learner {
    pub perceptron: Multiclass,
    pub rng: Xoshiro256PlusPlus,
    regime: Regime,
}

impl Learner {
    pub fn new(classes: usize, regime: Regime, seed: u64) -> Self {
        let perceptron = Multiclass::new(classes, regime.admission);
        Self { perceptron, rng: Xoshiro256PlusPlus::seed_from_u64(seed), regime }
    }

    /// The numbers below `len`, in a new order for each epoch.
    pub fn shuffled(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..len).collect();
        order.shuffle(&mut self.rng);
        order
    }

    pub fn drop_out(&mut self, features: &mut Vec<u32>) {
        let (salt, cut) = (self.rng.next_u32(), (self.regime.dropout * u32::MAX as f32) as u32);
        let mut kept = 0;
        for at in 0..features.len() {
            let feature = features[at];
            features[kept] = feature;
            kept += usize::from((feature ^ salt).wrapping_mul(0x9E37_79B1) >= cut);
        }
        features.truncate(kept);
    }

    /// Ends a decision in which `right` led `wrong` by `lead`. Returns whether weights changed.
    pub fn correct(
        &mut self,
        right: (&[u32], Outcome),
        wrong: (&[u32], Outcome),
        lead: f32,
    ) -> bool {
        let squared_norm = 2 * (right.0.len() + wrong.0.len());
        let step = passive_aggressive_step(self.regime.margin - lead, squared_norm as f32, 1.0);
        if step > 0.0 {
            let (up, down) =
                (right.1.map(|class| (class, step)), wrong.1.map(|class| (class, -step)));
            if std::ptr::eq(right.0, wrong.0) {
                let differing = (0..2).filter(|&part| right.1[part] != wrong.1[part]);
                let changes: Vec<_> = differing.flat_map(|part| [up[part], down[part]]).collect();
                self.perceptron.update(right.0, &changes);
            } else {
                self.perceptron.update(right.0, &up);
                self.perceptron.update(wrong.0, &down);
            }
        }
        self.perceptron.tick();
        step > 0.0
    }

    /// Learns that `outcomes[right]` goes with `features`, and returns what it would have chosen.
    pub fn learn(&mut self, features: &mut Vec<u32>, outcomes: &[Outcome], right: usize) -> usize {
        let mut scores = NO_SCORES;
        self.drop_out(features);
        self.perceptron.score(features, &mut scores);
        let Some((wrong, runner_up)) = choose(outcomes, &scores, Some(right)) else { return right };
        let lead = score_of(outcomes[right], &scores) - runner_up;
        self.correct((features, outcomes[right]), (features, outcomes[wrong]), lead);
        if lead > 0.0 { right } else { wrong }
    }

    pub fn freeze(&self) -> Classifier {
        self.perceptron.freeze(self.regime.weights)
    }
}
