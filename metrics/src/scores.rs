//! All metrics of a document or a corpus.

use std::fmt;
use std::iter::Sum;
use std::ops::AddAssign;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Blanc, Measures, Tally};

/// One of the figures in [`Scores`]. It displays as its name in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields of `Scores` document them")]
pub enum Metric {
    Mentions,
    Muc,
    B3,
    CeafM,
    CeafE,
    Lea,
    Blanc,
    Conll,
}

impl Metric {
    /// Every metric, in the order of the table.
    pub const ALL: [Self; 8] = [
        Self::Mentions,
        Self::Muc,
        Self::B3,
        Self::CeafM,
        Self::CeafE,
        Self::Lea,
        Self::Blanc,
        Self::Conll,
    ];

    /// Its key in JSON.
    pub fn key(self) -> &'static str {
        ["mentions", "muc", "b3", "ceaf_m", "ceaf_e", "lea", "blanc", "conll"][self as usize]
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            ["Mentions", "MUC", "B³", "CEAF-m", "CEAF-e", "LEA", "BLANC", "CoNLL"][*self as usize],
        )
    }
}

/// The CoNLL score: the mean F1 of MUC, B³ and CEAF-e.
pub fn conll_mean(muc: Tally, b3: Tally, ceaf_e: Tally) -> f64 {
    (muc.f1() + b3.f1() + ceaf_e.f1()) / 3.0
}

/// Every metric's counts. The sum over documents is the corpus score.
///
/// It displays as a table of percentages, and serialises as fractions:
/// `{"muc": {"precision", "recall", "f1"}, …, "conll": 0.61}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    /// Mention detection.
    pub mentions: Tally,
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
    /// BLANC.
    pub blanc: Blanc,
}

impl Scores {
    /// The mean F1 of MUC, B³ and CEAF-e.
    pub fn conll(&self) -> f64 {
        conll_mean(self.muc, self.b3, self.ceaf_e)
    }

    /// A metric's precision, recall and F1. The CoNLL score has no precision or recall.
    pub fn measures(&self, metric: Metric) -> Option<Measures> {
        Some(match metric {
            Metric::Mentions => self.mentions.measures(),
            Metric::Muc => self.muc.measures(),
            Metric::B3 => self.b3.measures(),
            Metric::CeafM => self.ceaf_m.measures(),
            Metric::CeafE => self.ceaf_e.measures(),
            Metric::Lea => self.lea.measures(),
            Metric::Blanc => self.blanc.measures(),
            Metric::Conll => return None,
        })
    }

    /// A metric's F1, or the CoNLL score.
    pub fn f1(&self, metric: Metric) -> f64 {
        self.measures(metric).map_or_else(|| self.conll(), |measures| measures.f1)
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<8}{:>11}{:>8}{:>8}", "", "Precision", "Recall", "F1")?;
        for metric in Metric::ALL {
            write!(f, "\n{metric:<8}")?;
            match self.measures(metric) {
                Some(it) => write!(f, "{:>11.2}{:>8.2}", 100.0 * it.precision, 100.0 * it.recall)?,
                None => write!(f, "{:19}", "")?,
            }
            write!(f, "{:>8.2}", 100.0 * self.f1(metric))?;
        }
        Ok(())
    }
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(Metric::ALL.len()))?;
        for metric in Metric::ALL {
            match self.measures(metric) {
                Some(measures) => map.serialize_entry(metric.key(), &measures)?,
                None => map.serialize_entry(metric.key(), &self.conll())?,
            }
        }
        map.end()
    }
}

impl AddAssign for Scores {
    fn add_assign(&mut self, other: Self) {
        self.mentions += other.mentions;
        self.muc += other.muc;
        self.b3 += other.b3;
        self.ceaf_m += other.ceaf_m;
        self.ceaf_e += other.ceaf_e;
        self.lea += other.lea;
        self.blanc += other.blanc;
    }
}

impl Sum for Scores {
    fn sum<I: Iterator<Item = Self>>(documents: I) -> Self {
        let mut total = Self::default();
        documents.for_each(|scores| total += scores);
        total
    }
}
