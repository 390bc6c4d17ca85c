//! The features of all pairs as plain matrices, for use outside the environment.

use corefgym_corpus::Document;
use corefgym_env::{Column, Domain, Pair, Scope};
use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::error::locate;
use crate::{Analysis, Extractor, FeatureError};

/// A row for each pair of a document's mentions, in the order of NumPy's `triu_indices(n, 1)`.
/// `corefgym features --npz` saves the three arrays under their names here.
#[derive(Clone, Debug, PartialEq)]
pub struct PairMatrices {
    /// The codes of the nominal features, from 0.
    pub nominal: Array2<u8>,
    /// The values of the numeric features.
    pub numeric: Array2<f32>,
    /// Each mention's entity.
    pub gold: Array1<u32>,
    /// The columns of `nominal`, in the schema's order.
    pub nominal_columns: Vec<Column>,
    /// The columns of `numeric`, in the schema's order.
    pub numeric_columns: Vec<Column>,
}

impl Extractor {
    /// The pair features of all pairs of a document's mentions, whatever the candidate rule.
    ///
    /// # Errors
    /// If the document has no syntax, or the matrices would pass the memory limit or cannot be
    /// allocated.
    pub fn matrices(&self, document: &Document) -> Result<PairMatrices, FeatureError> {
        let (mentions, gold) = document.gold();
        let (nominal_features, numeric_features): (Vec<_>, Vec<_>) =
            (self.schema().columns().iter())
                .zip(&self.features)
                .filter(|(column, _)| column.scope == Scope::Pair && column.domain != Domain::Count)
                .partition(|(column, _)| matches!(column.domain, Domain::Nominal(_)));
        let count = mentions.len();
        let rows = count * count.saturating_sub(1) / 2;
        let row_bytes = nominal_features.len() + size_of::<f32>() * numeric_features.len();
        let (bytes, limit) = ((rows as u64).saturating_mul(row_bytes as u64), self.memory_limit);
        if bytes > limit {
            let document = locate(document);
            return Err(FeatureError::TooLarge { document, mentions: count, bytes, limit });
        }

        let analysis = Analysis::new(document, &mentions)?;
        let no_memory = || FeatureError::OutOfMemory { document: locate(document), bytes };
        let mut nominal = zeros(rows, nominal_features.len()).ok_or_else(no_memory)?;
        let mut numeric = zeros(rows, numeric_features.len()).ok_or_else(no_memory)?;
        let mut done = 0;
        for first in 0..count as u32 {
            let pairs: Vec<_> =
                (first + 1..count as u32).map(|second| Pair { first, second }).collect();
            let (block, mut values) = (done..done + pairs.len(), vec![0.0; pairs.len()]);
            for (column, (_, feature)) in nominal_features.iter().enumerate() {
                feature.fill(&analysis, &pairs, &mut values);
                let mut codes =
                    nominal.column_mut(column).slice_axis_move(Axis(0), block.clone().into());
                codes.zip_mut_with(&ArrayView1::from(&values), |code, &value| *code = value as u8);
            }
            for (column, (_, feature)) in numeric_features.iter().enumerate() {
                feature.fill(&analysis, &pairs, &mut values);
                numeric
                    .column_mut(column)
                    .slice_axis_move(Axis(0), block.clone().into())
                    .assign(&ArrayView1::from(&values));
            }
            done = block.end;
        }
        let columns =
            |features: Vec<(&Column, _)>| features.iter().map(|it| it.0.clone()).collect();
        Ok(PairMatrices {
            nominal,
            numeric,
            gold: gold.ids().iter().copied().collect(),
            nominal_columns: columns(nominal_features),
            numeric_columns: columns(numeric_features),
        })
    }
}

/// Fallible, as documents that are each within the limit may be at work on many threads.
fn zeros<T: Clone + Default>(rows: usize, columns: usize) -> Option<Array2<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(rows * columns).ok()?;
    values.resize(rows * columns, T::default());
    Array2::from_shape_vec((rows, columns), values).ok()
}
