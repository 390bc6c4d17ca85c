//! One feature: its values, and how they aggregate.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The most values that a nominal column may have.
pub const MAX_NOMINAL_VALUES: usize = 16;

/// The values that a column takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// Named values, coded from 0 in this order.
    Nominal(Vec<String>),
    /// Numbers in a range, stored as 16-bit fixed point so that sums are exact in any order.
    Numeric {
        /// The least value.
        min: f32,
        /// The greatest value.
        max: f32,
    },
    /// The number of things aggregated, which the environment supplies.
    Count,
}

/// How a column's values over many pairs (or items) become one observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregate {
    /// Nominal: the most frequent value, with ties going to the lowest code.
    Majority,
    /// Nominal: the share of each value.
    Shares,
    /// Numeric: the mean.
    Mean,
    /// Numeric: the greatest value.
    Max,
    /// Numeric: the least value.
    Min,
}

/// What a column describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// A pair of items, aggregated over the candidate pairs between a merge's two clusters.
    Pair,
    /// One item, aggregated over a cluster's members and shown for both clusters of a merge.
    Cluster,
}

/// A named feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Unique within a schema.
    pub name: String,
    /// The values that it takes.
    pub domain: Domain,
    /// How those aggregate.
    pub aggregate: Aggregate,
    /// Whether it describes pairs or clusters.
    pub scope: Scope,
}

impl Column {
    /// A pair column of 1 to 16 named values, aggregated by majority. One value makes a bias.
    pub fn nominal(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let values = values.into_iter().map(Into::into).collect();
        Self::new(name.into(), Domain::Nominal(values), Aggregate::Majority)
    }

    /// A pair column of numbers in `range`, aggregated by their mean.
    pub fn numeric(name: impl Into<String>, range: RangeInclusive<f32>) -> Self {
        let domain = Domain::Numeric { min: *range.start(), max: *range.end() };
        Self::new(name.into(), domain, Aggregate::Mean)
    }

    /// The number of candidate pairs between the two clusters or, [per cluster](Self::per_cluster),
    /// a cluster's size. It is shown as about log₂(count) / 16, in four steps to each doubling.
    pub fn count(name: impl Into<String>) -> Self {
        Self::new(name.into(), Domain::Count, Aggregate::Max)
    }

    /// The same column, aggregated by another rule.
    #[must_use]
    pub fn aggregated(self, aggregate: Aggregate) -> Self {
        Self { aggregate, ..self }
    }

    /// The same column, describing single items and so clusters.
    ///
    /// When a merge changes a cluster's value, every row of that cluster changes. Counts and the
    /// max or min of a few values seldom do, whereas a mean makes one huge cluster quadratic.
    #[must_use]
    pub fn per_cluster(self) -> Self {
        Self { scope: Scope::Cluster, ..self }
    }

    fn new(name: String, domain: Domain, aggregate: Aggregate) -> Self {
        Self { name, domain, aggregate, scope: Scope::Pair }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_nominal_rule = matches!(self.aggregate, Aggregate::Majority | Aggregate::Shares);
        let problem = match &self.domain {
            Domain::Nominal(values) if !(1..=MAX_NOMINAL_VALUES).contains(&values.len()) => {
                "must have 1 to 16 values"
            }
            Domain::Nominal(_) if !is_nominal_rule => "is nominal, and needs majority or shares",
            Domain::Numeric { min, max } if !(min < max && (max - min).is_normal()) => {
                "needs a finite range whose minimum is below its maximum"
            }
            Domain::Numeric { .. } if is_nominal_rule => "is numeric, and needs mean, max or min",
            Domain::Count if self.aggregate != Aggregate::Max => {
                "is a count, and takes no aggregate"
            }
            _ => return Ok(()),
        };
        Err(Error::Column { column: self.name.clone(), problem })
    }
}
