//! BLANC (Recasens and Hovy, 2011), as Luo and others (2014) extend it to predicted mentions.

use std::ops::AddAssign;

use serde::ser::{Serialize, Serializer};

use crate::links::pairs;
use crate::{Contingency, Measures, Ratio, Tally};

/// BLANC's counts. It serialises as `{"precision", "recall", "f1"}`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blanc {
    /// Pairs of mentions in one cluster.
    pub links: Tally,
    /// Pairs of mentions in different clusters.
    pub non_links: Tally,
    /// Leave out a kind of pair that the key lacks even if the response has it, as scorer.pl does.
    pub key_decides: bool,
}

impl Blanc {
    /// The counts of a table. Each side's pairs range over its own mentions.
    pub fn of(table: &Contingency) -> Self {
        let within = |sizes: &[u32]| sizes.iter().map(|&size| pairs(size)).sum::<f64>();
        let across = |sizes: &[u32]| pairs(sizes.iter().sum()) - within(sizes);
        let (key, response) = (table.key_sizes(), table.response_sizes());
        let (mut rows, mut columns) = (vec![0; key.len()], vec![0; response.len()]);
        let mut links = 0.0;
        for cell in table.cells() {
            rows[cell.key as usize] += cell.shared;
            columns[cell.response as usize] += cell.shared;
            links += pairs(cell.shared);
        }
        // The pairs that the key parts, less those of them that the response joins.
        let non_links = across(&rows) - (within(&columns) - links);
        Self {
            links: Tally::shared(links, within(response), within(key)),
            non_links: Tally::shared(non_links, across(response), across(key)),
            key_decides: false,
        }
    }

    /// Precision, recall and F1, each the mean over the kinds of pair that occur.
    pub fn measures(&self) -> Measures {
        let occurs = |half: &&Tally| {
            half.recall.denominator > 0.0 || !self.key_decides && half.precision.denominator > 0.0
        };
        let mean = |value: fn(Measures) -> f64| {
            let mut mean = Ratio::default();
            for half in [&self.links, &self.non_links].into_iter().filter(occurs) {
                mean += Ratio::new(value(half.measures()), 1.0);
            }
            mean.value()
        };
        Measures {
            precision: mean(|it| it.precision),
            recall: mean(|it| it.recall),
            f1: mean(|it| it.f1),
        }
    }

    /// The BLANC score.
    pub fn f1(&self) -> f64 {
        self.measures().f1
    }
}

impl AddAssign for Blanc {
    fn add_assign(&mut self, other: Self) {
        self.links += other.links;
        self.non_links += other.non_links;
        self.key_decides |= other.key_decides;
    }
}

impl Serialize for Blanc {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.measures().serialize(serializer)
    }
}
