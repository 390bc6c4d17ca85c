//! The serialised form of an instance. It holds field values, not packed bytes, so that the layout
//! of rows is free to change.

use std::sync::Arc;

use corefgym_metrics::Clustering;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::cells::Cell;
use crate::layout::TOP_LEVEL;
use crate::schema::Storage;
use crate::{Aggregate, Candidates, Domain, Error, Instance, Pair, Schema};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    schema: Arc<Schema>,
    items: usize,
    sparse_pairs: Option<Vec<Pair>>,
    gold: Option<Clustering>,
    labels: Vec<String>,
    /// For each column, the code or level of each pair, or of each item, in order.
    columns: Vec<Vec<u16>>,
}

impl Serialize for Instance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (visible, n) = (&*self.visible, self.len());
        let slots: Vec<usize> = match self.sparse_pairs() {
            Some(pairs) => (0..pairs.len()).collect(),
            None => (0..n)
                .flat_map(|first| {
                    (first + 1..n).map(move |second| first * visible.pitch() + second)
                })
                .collect(),
        };
        let mut columns = vec![Vec::new(); visible.schema.columns().len()];
        let mut unpack = |storage: &Storage, rows: &[u8], indices: &[usize]| {
            for (column, places) in &storage.columns {
                let value = |&index: &usize| {
                    let row = Cell::single(storage.shape, rows, index as u32).row;
                    match visible.schema.columns()[*column].aggregate {
                        Aggregate::Shares => {
                            places.iter().take_while(|place| place.read(row) == 0).count() as u16
                        }
                        _ => places[0].read(row),
                    }
                };
                columns[*column] = indices.iter().map(value).collect();
            }
        };
        unpack(&visible.schema.pair, &visible.pair_rows, &slots);
        unpack(&visible.schema.cluster, &visible.item_rows, &Vec::from_iter(0..n));
        let stored = Stored {
            version: VERSION,
            schema: Arc::clone(&visible.schema),
            items: n,
            sparse_pairs: self.sparse_pairs().map(<[Pair]>::to_vec),
            gold: self.gold().cloned(),
            labels: visible.labels.clone(),
            columns,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Instance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.rebuild().map_err(de::Error::custom)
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
                            let share = f64::from(stored) / f64::from(TOP_LEVEL);
                            ((f64::from(min) + share * f64::from(max - min)) as f32).clamp(min, max)
                        }
                        _ => f32::from(stored),
                    };
                }
            })
    }
}
