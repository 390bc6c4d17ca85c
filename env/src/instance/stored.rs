//! The serialised form of an instance. It holds field values, not packed bytes, so that the layout
//! of rows is free to change.

use std::sync::Arc;

use corefgym_metrics::Clustering;
use ndarray::ArrayView2;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::instance::schema::Storage;
use crate::vector_kernels::rows::cell::Cell;
use crate::vector_kernels::rows::layout::FIXED_ONE;
use crate::versioned::{self, FirstVersion};
use crate::{Aggregate, Candidates, Domain, Error, Instance, Pair, Schema};

const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Stored {
    version: u32,
    schema: Arc<Schema>,
    items: usize,
    sparse_pairs: Option<Vec<Pair>>,
    gold: Option<Clustering>,
    labels: Vec<String>,
    /// For each column, the code or fixed-point number of each pair, or of each item, in order.
    columns: Vec<Vec<u16>>,
}

/// What version 2 added.
#[derive(Default, Serialize, Deserialize)]
struct Added {
    cannot_link: Vec<Pair>,
    item_feature_names: Vec<String>,
    /// Item by item.
    item_features: Vec<f32>,
}

impl FirstVersion for Stored {
    const NAME: &str = "instance";
    const FIELDS: &[&str] =
        &["version", "schema", "items", "sparse_pairs", "gold", "labels", "columns", "added"];

    fn version(&self) -> u32 {
        self.version
    }
}

impl Serialize for Instance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (observable, n) = (&*self.observable, self.len());
        let slots: Vec<usize> = match self.sparse_pairs() {
            Some(pairs) => (0..pairs.len()).collect(),
            None => (0..n)
                .flat_map(|first| {
                    (first + 1..n).map(move |second| first * observable.pitch() + second)
                })
                .collect(),
        };
        let mut columns = vec![Vec::new(); observable.schema.columns().len()];
        let mut unpack = |storage: &Storage, rows: &[u8], indices: &[usize]| {
            for (column, places) in &storage.columns {
                let value = |&index: &usize| {
                    let row = Cell::single(storage.shape, rows, index as u32).row;
                    match observable.schema.columns()[*column].aggregate {
                        Aggregate::Shares => {
                            places.iter().take_while(|place| place.read(row) == 0).count() as u16
                        }
                        _ => places[0].read(row),
                    }
                };
                columns[*column] = indices.iter().map(value).collect();
            }
        };
        unpack(&observable.schema.pair, &observable.pair_rows, &slots);
        unpack(&observable.schema.cluster, &observable.item_rows, &Vec::from_iter(0..n));
        let added = Added {
            cannot_link: self.cannot_link().to_vec(),
            item_feature_names: self.extras.item_feature_names.clone(),
            item_features: self.extras.item_features.iter().copied().collect(),
        };
        let mut fields = serializer.serialize_struct(Stored::NAME, Stored::FIELDS.len())?;
        fields.serialize_field("version", &VERSION)?;
        fields.serialize_field("schema", &observable.schema)?;
        fields.serialize_field("items", &n)?;
        fields.serialize_field("sparse_pairs", &self.sparse_pairs())?;
        fields.serialize_field("gold", &self.gold())?;
        fields.serialize_field("labels", &observable.labels)?;
        fields.serialize_field("columns", &columns)?;
        fields.serialize_field("added", &added)?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Instance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (stored, added): (Stored, Added) = versioned::read(deserializer)?;
        let shape = (stored.items, added.item_feature_names.len());
        let values =
            ArrayView2::from_shape(shape, &added.item_features).map_err(de::Error::custom)?;
        (stored.rebuild())
            .and_then(|instance| instance.with_cannot_link(added.cannot_link))
            .and_then(|instance| instance.with_item_features(added.item_feature_names, values))
            .map_err(de::Error::custom)
    }
}

impl Stored {
    fn rebuild(self) -> Result<Instance, Error> {
        let Self { version, schema, items, sparse_pairs, gold, labels, columns } = self;
        Error::require_version("instance", version, VERSION)?;
        Error::require_length("stored columns", schema.columns().len(), columns.len())?;
        let pairs = sparse_pairs
            .as_ref()
            .map_or(items.saturating_mul(items.saturating_sub(1)) / 2, Vec::len);
        for (storage, expected) in [(&schema.pair, pairs), (&schema.cluster, items)] {
            for (column, _) in &storage.columns {
                Error::require_length("stored values", expected, columns[*column].len())?;
            }
        }

        let mut values: Vec<_> = columns.iter().map(|column| column.iter()).collect();
        Instance::builder(Arc::clone(&schema), items)
            .candidates(sparse_pairs.map_or(Candidates::All, Candidates::Sparse))
            .gold(gold)
            .labels(labels)
            .memory_limit(u64::MAX)
            .build(|column, _, out| {
                for (out, &stored) in out.iter_mut().zip(&mut values[column]) {
                    *out = match schema.columns()[column].domain {
                        Domain::Numeric { min, max } => {
                            let share = f64::from(stored) / f64::from(FIXED_ONE);
                            ((f64::from(min) + share * f64::from(max - min)) as f32).clamp(min, max)
                        }
                        _ => f32::from(stored),
                    };
                }
            })
    }
}
