//! How much of a score is luck: resampling with the document as the unit.

use std::iter::Sum;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use crate::{Metric, Scores};

/// The settings of the bootstrap and of the paired test. The same seed gives the same results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resampling {
    /// How many corpora to draw: 10,000 by default.
    pub resamples: usize,
    /// The share of them that an interval holds: 0.95 by default.
    pub confidence: f64,
    /// The random seed: 0 by default.
    pub seed: u64,
}

/// A percentile bootstrap interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How one response's F1 differs from another's on the same documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The first F1 minus the second.
    pub difference: f64,
    /// The difference's paired bootstrap interval.
    pub interval: Interval,
    /// The probability of a difference as large, either way, if the responses were interchangeable.
    pub p_value: f64,
}

/// Why scores cannot be resampled.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ResamplingError {
    /// One document always resamples to itself, which would look like certainty.
    #[error("resampling needs at least 2 documents, and there are {0}")]
    TooFewDocuments(usize),
    /// The two responses have different numbers of documents.
    #[error("a paired test needs the same documents, but the responses have {0} and {1}")]
    Unpaired(usize, usize),
    /// The number of resamples is out of range.
    #[error("the number of resamples must be from 1 to 1,000,000, not {0}")]
    Resamples(usize),
    /// The confidence is out of range.
    #[error("the confidence must be between 0 and 1, not {0}")]
    Confidence(f64),
}

impl Default for Resampling {
    fn default() -> Self {
        Self { resamples: 10_000, confidence: 0.95, seed: 0 }
    }
}

impl Resampling {
    /// An interval for each metric's F1, from drawing documents with replacement.
    pub fn intervals(
        &self,
        documents: &[Scores],
    ) -> Result<Vec<(Metric, Interval)>, ResamplingError> {
        let mut rng = self.start(documents.len())?;
        let draws = self.draw(|| {
            let picks = documents.iter().map(|_| documents[rng.random_range(0..documents.len())]);
            all_f1(&picks.sum())
        });
        Ok(Metric::ALL.into_iter().zip(draws.map(|values| self.interval(values))).collect())
    }

    /// Compares two responses, given each one's scores on the same documents in the same order.
    ///
    /// The p-value is that of a two-sided approximate randomisation test, which swaps each
    /// document's two results at random.
    pub fn compare(
        &self,
        first: &[Scores],
        second: &[Scores],
    ) -> Result<Vec<(Metric, Comparison)>, ResamplingError> {
        Ok(Metric::ALL.into_iter().zip(self.compare_by(first, second, all_f1)?).collect())
    }

    /// [Compares](Self::compare) any results that add up, by some `figures` of their sums.
    pub fn compare_by<S: Copy + Sum, const N: usize>(
        &self,
        first: &[S],
        second: &[S],
        figures: impl Fn(&S) -> [f64; N],
    ) -> Result<[Comparison; N], ResamplingError> {
        if first.len() != second.len() {
            return Err(ResamplingError::Unpaired(first.len(), second.len()));
        }
        let mut rng = self.start(first.len())?;
        let documents = || first.iter().zip(second);
        let differences = |pairs: Vec<(&S, &S)>| {
            let first = figures(&pairs.iter().map(|pair| *pair.0).sum());
            let second = figures(&pairs.iter().map(|pair| *pair.1).sum());
            std::array::from_fn::<_, N, _>(|index| first[index] - second[index])
        };
        let mut drawn = self.draw(|| {
            let picks = documents().map(|_| rng.random_range(0..first.len()));
            differences(picks.map(|index| (&first[index], &second[index])).collect())
        });
        let swapped = self.draw(|| {
            differences(
                documents().map(|(a, b)| if rng.random() { (a, b) } else { (b, a) }).collect(),
            )
        });
        let observed = differences(documents().collect());
        Ok(std::array::from_fn(|index| {
            let difference = observed[index];
            let as_large = swapped[index].iter().filter(|it| it.abs() >= difference.abs() - 1e-12);
            let p_value = (as_large.count() + 1) as f64 / (self.resamples + 1) as f64;
            let interval = self.interval(std::mem::take(&mut drawn[index]));
            Comparison { difference, interval, p_value }
        }))
    }

    fn start(&self, documents: usize) -> Result<Xoshiro256PlusPlus, ResamplingError> {
        if documents < 2 {
            Err(ResamplingError::TooFewDocuments(documents))
        } else if !(1..=1_000_000).contains(&self.resamples) {
            Err(ResamplingError::Resamples(self.resamples))
        } else if !(self.confidence > 0.0 && self.confidence < 1.0) {
            Err(ResamplingError::Confidence(self.confidence))
        } else {
            Ok(Xoshiro256PlusPlus::seed_from_u64(self.seed))
        }
    }

    /// Each figure's values over the resamples.
    fn draw<const N: usize>(&self, mut resample: impl FnMut() -> [f64; N]) -> [Vec<f64>; N] {
        let mut draws = [const { Vec::new() }; N];
        for _ in 0..self.resamples {
            draws.iter_mut().zip(resample()).for_each(|(values, value)| values.push(value));
        }
        draws
    }

    fn interval(&self, mut values: Vec<f64>) -> Interval {
        values.sort_unstable_by(f64::total_cmp);
        let tail = ((1.0 - self.confidence) / 2.0 * (values.len() - 1) as f64) as usize;
        Interval { low: values[tail], high: values[values.len() - 1 - tail] }
    }
}

fn all_f1(scores: &Scores) -> [f64; Metric::ALL.len()] {
    Metric::ALL.map(|metric| scores.f1(metric))
}
