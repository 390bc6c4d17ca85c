//! The averaged perceptron.
//!
//! [`Averaged`] is a weight vector that knows its own mean over time, which is all that a dense
//! linear learner needs. [`Multiclass`] builds on it to learn from hashed indicator features, and
//! freezes into a small, fast [`Classifier`].

mod classifier;
mod multiclass;
mod rows;
mod table;

pub use classifier::Classifier;
pub use multiclass::Multiclass;
use table::Table;

/// The most classes that a [`Multiclass`] or a [`Classifier`] can have.
pub const MAX_CLASSES: usize = 256;

/// A score for each class. Entries past the number of classes mean nothing.
pub type Scores = [f32; MAX_CLASSES];

/// A linear model over hashed indicator features, in training or frozen.
pub trait Scorer {
    /// Sets each class's score to the sum of its weights for `features`.
    fn score(&self, features: &[u32], scores: &mut Scores);
}

/// The step that just removes `loss` along a direction of the given squared length, but at most
/// `cap` (PA-I of Crammer and others, 2006).
pub fn passive_aggressive_step(loss: f32, squared_norm: f32, cap: f32) -> f32 {
    if loss > 0.0 && squared_norm > 0.0 { (loss / squared_norm).min(cap) } else { 0.0 }
}

/// Weights, and their mean over all examples so far, at no cost for a weight that does not change.
///
/// ```
/// use corefgym_learn::perceptron::Averaged;
///
/// let mut weights = Averaged::new(2);
/// for (row, sign) in [([1.0, 0.0], 1.0), ([0.0, 1.0], -1.0)] {
///     weights.add_row(&row, sign);
///     weights.tick();
/// }
/// assert_eq!(weights.current(), [1.0, -1.0]);
/// assert_eq!(weights.means(), [1.0, -0.5]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Averaged {
    weights: Table<f32>,
    /// Each change times the number of examples that came before it, summed.
    missed: Table<f64>,
    examples: u64,
}

impl Averaged {
    /// `len` weights, all zero.
    pub fn new(len: usize) -> Self {
        Self { weights: Table::zeroed(len), missed: Table::zeroed(len), examples: 0 }
    }

    /// The weights as they are now, to predict with during training.
    pub fn current(&self) -> &[f32] {
        &self.weights
    }

    /// Adds `change` to one weight.
    #[inline]
    fn add(&mut self, index: usize, change: f32) {
        self.weights[index] += change;
        self.missed[index] += f64::from(change) * self.examples as f64;
    }

    /// Adds `step` times `row` to the weights.
    pub fn add_row(&mut self, row: &[f32], step: f32) {
        debug_assert_eq!(row.len(), self.weights.len());
        for (index, value) in row.iter().enumerate() {
            self.add(index, step * value);
        }
    }

    /// Ends an example, whether or not it changed the weights.
    #[inline]
    pub fn tick(&mut self) {
        self.examples += 1;
    }

    /// Each weight's mean over the ends of all examples, to predict with after training.
    pub fn means(&self) -> Vec<f32> {
        (0..self.weights.len()).map(|index| self.mean(index)).collect()
    }

    fn mean(&self, index: usize) -> f32 {
        self.weights[index] - (self.missed[index] / self.examples.max(1) as f64) as f32
    }

    /// Appends `count` weights that have been zero all along, and returns the first one's index.
    fn grow(&mut self, count: usize) -> usize {
        self.missed.grow(count);
        self.weights.grow(count)
    }

    /// Moves a weight and its history here from `other`, which has seen as many examples.
    fn adopt(&mut self, index: usize, other: &mut Self, other_index: usize) {
        self.weights[index] = std::mem::take(&mut other.weights[other_index]);
        self.missed[index] = std::mem::take(&mut other.missed[other_index]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn means_equal_the_mean_of_all_snapshots(rows in vec(vec(-2.0f32..2.0, 3), 1..40)) {
            let mut weights = Averaged::new(3);
            let mut sums = [0.0; 3];
            for row in &rows {
                weights.add_row(row, 0.5);
                weights.tick();
                sums.iter_mut().zip(weights.current()).for_each(|(sum, weight)| *sum += weight);
            }
            for (mean, sum) in weights.means().iter().zip(sums) {
                prop_assert!((mean - sum / rows.len() as f32).abs() < 1e-4);
            }
        }

        /// With few keys and many classes, rows outgrow their slots; with many keys, so does the index.
        #[test]
        fn sparse_learner_equals_a_dense_one(
            updates in vec((vec(0..300u32, 1..30), 0..40u8, -3..4i8), 1..200),
            keys in 1..300u32,
        ) {
            let key = |feature: u32| (feature % keys).wrapping_mul(0x9E37_79B9);
            let mut sparse = Multiclass::new(40, 1);
            let mut dense = Averaged::new(300 * 40);
            for (features, class, step) in &updates {
                let hashed: Vec<u32> = features.iter().map(|&feature| key(feature)).collect();
                sparse.update(&hashed, &[(*class, f32::from(*step))]);
                for feature in features {
                    dense.add((feature % keys * 40) as usize + *class as usize, f32::from(*step));
                }
                sparse.tick();
                dense.tick();
            }
            let means = dense.means();
            let resolution = means.iter().fold(1e-3f32, |most, mean| most.max(mean.abs())) / 127.0;
            let frozen = Classifier::decode(&Vec::from(sparse.freeze(usize::MAX))).unwrap();
            let mut scores = [0.0; MAX_CLASSES];
            for feature in 0..keys {
                let row = feature as usize * 40..(feature as usize + 1) * 40;
                sparse.score(&[key(feature)], &mut scores);
                prop_assert_eq!(&scores[..40], &dense.current()[row.clone()]);
                frozen.score(&[key(feature)], &mut scores);
                for (score, mean) in scores.iter().zip(&means[row]) {
                    prop_assert!((score - mean).abs() <= resolution);
                }
            }
        }

        #[test]
        fn damaged_bytes_never_panic(mut bytes in vec(any::<u8>(), 0..60), rows in 0..4u8) {
            if let Some(count) = bytes.get_mut(5..9) {
                count.copy_from_slice(&[rows, 0, 0, 0]);
            }
            if let Some(classifier) = Classifier::decode(&bytes) {
                classifier.score(&[0, 1, u32::MAX], &mut [0.0; MAX_CLASSES]);
            }
        }
    }

    #[test]
    fn a_feature_gets_weights_once_it_is_admitted() {
        let mut learner = Multiclass::new(2, 3);
        let mut scores = [0.0; MAX_CLASSES];
        for expected in [0.0, 0.0, 1.0, 2.0] {
            learner.update(&[7], &[(1, 1.0)]);
            learner.score(&[7], &mut scores);
            assert_eq!(scores[..2], [0.0, expected]);
        }
    }

    #[test]
    fn freezing_keeps_the_largest_weights() {
        let mut learner = Multiclass::new(3, 1);
        learner.update(&[7], &[(0, 127.0), (1, 20.0), (2, -50.0)]);
        let mut scores = [0.0; MAX_CLASSES];
        learner.freeze(2).score(&[7], &mut scores);
        assert_eq!(scores[..3], [127.0, 0.0, -50.0]);
    }

    #[test]
    fn the_step_is_capped() {
        assert_eq!(passive_aggressive_step(1.0, 4.0, 1.0), 0.25);
        assert_eq!(passive_aggressive_step(9.0, 4.0, 1.0), 1.0);
        assert_eq!(passive_aggressive_step(-1.0, 4.0, 1.0), 0.0);
    }
}
