//! Instances from arrays of features that were computed elsewhere.

use std::sync::Arc;

use corefgym_metrics::Clustering;
use ndarray::{ArrayView2, ArrayView3};

use crate::{Candidates, Column, Domain, Error, Instance, Pair, Schema, Scope};

/// The values of a schema's pair columns, which lie along the last axis. Any strides will do.
#[derive(Clone, Copy, Debug)]
pub enum PairValues<'a> {
    /// Items × items × columns. Only `[i, j]` with `i < j` is read.
    Square(ArrayView3<'a, f32>),
    /// A row for each pair in the order (0, 1), (0, 2), …, (1, 2), …, as SciPy's `pdist` gives.
    Condensed {
        /// The number of items.
        items: usize,
        /// Pairs × columns.
        values: ArrayView2<'a, f32>,
    },
    /// A row for each of some [sparse candidates](Candidates::Sparse).
    Sparse {
        /// The number of items.
        items: usize,
        /// Pairs × 2, in any order and without repeats.
        pairs: ArrayView2<'a, u32>,
        /// Pairs × columns.
        values: ArrayView2<'a, f32>,
    },
}

/// Counts and biases have no values to give.
fn has_values(column: &Column) -> bool {
    match &column.domain {
        Domain::Nominal(codes) => codes.len() > 1,
        Domain::Numeric { .. } => true,
        Domain::Count => false,
    }
}

impl Instance {
    /// An instance of any clustering problem.
    ///
    /// The arrays' columns are the schema's, in order, less counts and one-valued (bias) columns.
    /// `item_values` is items × [per-cluster](Column::per_cluster) columns, if there are any.
    pub fn from_arrays(
        schema: Arc<Schema>,
        pair_values: PairValues<'_>,
        item_values: Option<ArrayView2<'_, f32>>,
        gold: Option<Clustering>,
    ) -> Result<Self, Error> {
        let mut given = [0, 0];
        let sources: Vec<_> = (schema.columns().iter())
            .map(|column| {
                let next = &mut given[usize::from(column.scope == Scope::Cluster)];
                *next += usize::from(has_values(column));
                has_values(column).then(|| (column.scope, *next - 1))
            })
            .collect();
        let (items, rows) = pair_values.check(given[0])?;
        let item_columns = item_values.map_or(0, |values| values.ncols());
        Error::require_length("columns of item values", given[1], item_columns)?;
        let item_rows = item_values.map_or(items, |values| values.nrows());
        Error::require_length("rows of item values", items, item_rows)?;
        Error::require_length("gold labels", items, gold.as_ref().map_or(items, Clustering::len))?;

        let candidates = match pair_values {
            PairValues::Sparse { .. } => Candidates::Sparse(rows.iter().map(|it| it.0).collect()),
            _ => Candidates::All,
        };
        let builder = Self::builder(schema, items).candidates(candidates).gold(gold);
        builder.build(|column, pairs, out| {
            let Some((scope, at)) = sources[column] else { return };
            // The builder asks for runs of the sorted pairs.
            let start = rows.partition_point(|(pair, _)| Some(pair) < pairs.first());
            for (index, (pair, out)) in pairs.iter().zip(out).enumerate() {
                let (a, b) = (pair.first as usize, pair.second as usize);
                *out = match (scope, &item_values, &pair_values) {
                    (Scope::Cluster, Some(values), _) => values[[a, at]],
                    (.., PairValues::Square(values)) => values[[a, b, at]],
                    (.., PairValues::Condensed { values, .. }) => {
                        values[[a * (2 * items - a - 1) / 2 + b - a - 1, at]]
                    }
                    (.., PairValues::Sparse { values, .. }) => values[[rows[start + index].1, at]],
                };
            }
        })
    }
}

impl PairValues<'_> {
    /// The number of items, and any sparse pairs in sorted order with their rows.
    fn check(self, columns: usize) -> Result<(usize, Vec<(Pair, usize)>), Error> {
        let mut rows = Vec::new();
        let (items, expected, found) = match self {
            Self::Square(values) => {
                let (items, others, columns) = values.dim();
                (items, items, (others, columns))
            }
            Self::Condensed { items, values } => {
                (items, items.saturating_mul(items.saturating_sub(1)) / 2, values.dim())
            }
            Self::Sparse { items, pairs, values } => {
                Error::require_length("items in a pair", 2, pairs.ncols())?;
                rows.extend(pairs.outer_iter().map(|pair| Pair::new(pair[0], pair[1])).zip(0..));
                (items, pairs.nrows(), values.dim())
            }
        };
        Error::require_length("rows of pair values", expected, found.0)?;
        Error::require_length("columns of pair values", columns, found.1)?;
        rows.sort_unstable();
        match rows.windows(2).find(|two| two[0].0 == two[1].0) {
            Some(&[(Pair { first, second }, _), _]) => Err(Error::RepeatedPair { first, second }),
            _ => Ok((items, rows)),
        }
    }
}
