//! All metrics of a document or a corpus.

use std::iter::Sum;
use std::ops::AddAssign;

use crate::Tally;

/// The CoNLL score: the mean F1 of MUC, B³ and CEAF-e.
pub fn conll_mean(muc: Tally, b3: Tally, ceaf_e: Tally) -> f64 {
    (muc.f1() + b3.f1() + ceaf_e.f1()) / 3.0
}

/// Every metric's counts. The sum over documents is the corpus score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    /// MUC.
    pub muc: Tally,
    /// B³.
    pub b3: Tally,
    /// Mention-based CEAF.
    pub ceaf_m: Tally,
    /// Entity-based CEAF.
    pub ceaf_e: Tally,
    /// LEA.
    pub lea: Tally,
}

impl Scores {
    /// The mean F1 of MUC, B³ and CEAF-e.
    pub fn conll(&self) -> f64 {
        conll_mean(self.muc, self.b3, self.ceaf_e)
    }
}

impl AddAssign for Scores {
    fn add_assign(&mut self, other: Self) {
        self.muc += other.muc;
        self.b3 += other.b3;
        self.ceaf_m += other.ceaf_m;
        self.ceaf_e += other.ceaf_e;
        self.lea += other.lea;
    }
}

impl Sum for Scores {
    fn sum<I: Iterator<Item = Self>>(documents: I) -> Self {
        let mut total = Self::default();
        documents.for_each(|scores| total += scores);
        total
    }
}
