//! Precision and recall, kept as counts so that they add up over documents.

use std::ops::AddAssign;

use serde::{Serialize, Serializer};

/// A fraction that has not been divided yet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ratio {
    /// The credit earned.
    pub numerator: f64,
    /// The credit available.
    pub denominator: f64,
}

impl Ratio {
    /// `numerator / denominator`.
    pub fn new(numerator: f64, denominator: f64) -> Self {
        Self { numerator, denominator }
    }

    /// The quotient, with 0 for 0/0 as in the reference scorers.
    pub fn value(self) -> f64 {
        if self.denominator == 0.0 { 0.0 } else { self.numerator / self.denominator }
    }
}

impl AddAssign for Ratio {
    fn add_assign(&mut self, other: Self) {
        self.numerator += other.numerator;
        self.denominator += other.denominator;
    }
}

/// A metric's results, as fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Measures {
    /// The share of the response that is right.
    pub precision: f64,
    /// The share of the key that is found.
    pub recall: f64,
    /// The two in one figure.
    pub f1: f64,
}

/// One metric's counts. It serialises as `{"precision", "recall", "f1"}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Credit over the response.
    pub precision: Ratio,
    /// Credit over the key.
    pub recall: Ratio,
}

impl Tally {
    /// A tally whose precision and recall share their numerator.
    pub fn shared(credit: f64, response_total: f64, key_total: f64) -> Self {
        Self {
            precision: Ratio::new(credit, response_total),
            recall: Ratio::new(credit, key_total),
        }
    }

    /// Precision, recall and F1.
    pub fn measures(&self) -> Measures {
        Measures { precision: self.precision.value(), recall: self.recall.value(), f1: self.f1() }
    }

    /// The harmonic mean of precision and recall, or 0 if both are 0.
    pub fn f1(&self) -> f64 {
        let (precision, recall) = (self.precision.value(), self.recall.value());
        Ratio::new(2.0 * precision * recall, precision + recall).value()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.precision += other.precision;
        self.recall += other.recall;
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.measures().serialize(serializer)
    }
}
