//! One clustering problem: items, candidate pairs, their features, and the answer if known.

mod arrays;
mod builder;
mod column;
pub(crate) mod gold;
pub(crate) mod graph;
mod observable;
pub(crate) mod schema;
mod stored;

use std::sync::Arc;

use corefgym_metrics::Clustering;
use ndarray::{Array2, ArrayView2};

pub use self::arrays::PairValues;
pub use self::builder::{DEFAULT_MEMORY_LIMIT, InstanceBuilder};
pub use self::column::{Aggregate, Column, Domain, MAX_NOMINAL_VALUES, Scope};
use self::gold::Gold;
use self::graph::Graph;
pub(crate) use self::observable::Observable;
pub use self::schema::{Field, Schema};
use crate::{Error, Pair};

/// Which clusters may merge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Candidates {
    /// Any two.
    #[default]
    All,
    /// Two that one of these pairs joins. Columns then aggregate over these pairs only, while
    /// rewards still count all pairs. Order and repeats do not matter.
    Sparse(Vec<Pair>),
}

/// An immutable problem. Clones share it.
#[derive(Clone)]
pub struct Instance {
    pub(crate) observable: Arc<Observable>,
    pub(crate) extras: Arc<Extras>,
    pub(crate) gold: Option<Arc<Gold>>,
}

/// What can be added to an instance once its rows are built.
#[derive(Clone, Default)]
pub(crate) struct Extras {
    pub cannot_link: Option<Graph>,
    /// Items × features, in standard layout. It has no columns if none were given.
    pub item_features: Array2<f32>,
    pub item_feature_names: Vec<String>,
}

impl Instance {
    /// The feature columns.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.observable.schema
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.observable.items
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sorted candidate pairs, or `None` if all pairs are candidates.
    pub fn sparse_pairs(&self) -> Option<&[Pair]> {
        self.observable.graph.as_ref().map(|graph| graph.edges.as_slice())
    }

    /// The number of candidate pairs.
    pub fn pair_count(&self) -> usize {
        self.sparse_pairs().map_or(self.len() * self.len().saturating_sub(1) / 2, <[Pair]>::len)
    }

    /// One more than the greatest [`Slot`](crate::Slot) index.
    pub fn slot_count(&self) -> usize {
        self.observable.slot_count()
    }

    /// The items' display texts. Empty if none were given.
    pub fn labels(&self) -> &[String] {
        &self.observable.labels
    }

    /// The true clustering, if known.
    pub fn gold(&self) -> Option<&Clustering> {
        self.gold.as_deref().map(|gold| &gold.clustering)
    }

    /// The same problem without its answer.
    #[must_use]
    pub fn without_gold(&self) -> Self {
        Self { gold: None, ..self.clone() }
    }

    /// The same problem, in which no cluster may hold both items of any of these `pairs`.
    ///
    /// Merges that would break a constraint are not legal. The pairs need not be candidates.
    pub fn with_cannot_link(
        mut self,
        pairs: impl IntoIterator<Item = Pair>,
    ) -> Result<Self, Error> {
        let pairs = Vec::from_iter(self.cannot_link().iter().copied().chain(pairs));
        if !pairs.is_empty() {
            let graph = Graph::new(self.len(), pairs)?;
            Arc::make_mut(&mut self.extras).cannot_link = Some(graph);
        }
        Ok(self)
    }

    /// Its sorted cannot-link pairs.
    pub fn cannot_link(&self) -> &[Pair] {
        self.extras.cannot_link.as_ref().map_or(&[], |graph| &graph.edges)
    }

    /// The same problem with more features of single items, such as embeddings: a row of `values`
    /// for each item, and a name for each column.
    ///
    /// They are no part of a merge's row. The graph observation and the stream task show them.
    pub fn with_item_features(
        mut self,
        names: impl IntoIterator<Item = impl Into<String>>,
        values: ArrayView2<'_, f32>,
    ) -> Result<Self, Error> {
        let (items, names) = (self.len(), Vec::from_iter(names.into_iter().map(Into::into)));
        Error::require_length("rows of item features", items, values.nrows())?;
        Error::require_length("names of item features", values.ncols(), names.len())?;
        if let Some(((item, at), &value)) = values.indexed_iter().find(|it| !it.1.is_finite()) {
            let (column, item, allowed) = (names[at].clone(), item as u32, "finite".into());
            return Err(Error::Value { column, first: item, second: item, value, allowed });
        }
        let extras = Arc::make_mut(&mut self.extras);
        let (old, known) = (&extras.item_features, extras.item_feature_names.len());
        extras.item_features = Array2::from_shape_fn((items, known + names.len()), |(item, at)| {
            if at < known { old[[item, at]] } else { values[[item, at - known]] }
        });
        extras.item_feature_names.extend(names);
        Ok(self)
    }

    /// The names of all that is known of single items: the schema's
    /// [per-cluster](Column::per_cluster) dense columns, then [those added](Self::with_item_features).
    pub fn item_feature_names(&self) -> Vec<String> {
        let schema = self.schema();
        let own = schema.dense_names().into_iter().skip(schema.pair_width());
        let own = own.take(schema.cluster_width()).map(|name| name.replacen("[1]", "", 1));
        own.chain(self.extras.item_feature_names.iter().cloned()).collect()
    }

    /// The number of [item features](Self::item_feature_names).
    pub fn item_width(&self) -> usize {
        self.schema().cluster_width() + self.extras.item_feature_names.len()
    }

    /// Overwrites `out` with one item's [features](Self::item_feature_names).
    ///
    /// # Panics
    /// If there is no such item, or `out` is not [`item_width`](Self::item_width) long.
    #[inline]
    pub fn write_item_features(&self, item: u32, out: &mut [f32]) {
        let (own, added) = out.split_at_mut(self.schema().cluster_width());
        self.schema().item_expander.write(self.observable.item_row(item), own);
        if !added.is_empty() {
            let row = self.extras.item_features.row(item as usize);
            added.copy_from_slice(row.as_slice().expect("the rows are contiguous"));
        }
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Instance")
            .field("items", &self.len())
            .field("pairs", &self.pair_count())
            .field("has_gold", &self.gold.is_some())
            .finish_non_exhaustive()
    }
}
