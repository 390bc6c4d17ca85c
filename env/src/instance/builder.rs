//! Computing an instance's features and packing them into rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use corefgym_metrics::Clustering;

use super::gold::Gold;
use super::graph::Graph;
use super::observable::{Observable, pitch};
use corefgym_common::BadParameter;

use crate::vector_kernels::memory::{Aligned, zeros};
use crate::vector_kernels::rows::pack::{CHUNK, Fill, Packer};
use crate::{Candidates, Error, Instance, Pair, Schema};

/// The default limit on the memory of an all-pairs instance and one episode on it: 1 GiB, which is
/// about 4,300 items with the paper's features.
pub const DEFAULT_MEMORY_LIMIT: u64 = 1 << 30;

impl Instance {
    /// Starts an instance of `items` items, with all pairs as candidates and no gold.
    pub fn builder(schema: Arc<Schema>, items: usize) -> InstanceBuilder {
        InstanceBuilder {
            schema,
            items,
            candidates: Candidates::All,
            gold: None,
            labels: Vec::new(),
            memory_limit: DEFAULT_MEMORY_LIMIT,
        }
    }
}

/// An [`Instance`] before its features are computed.
#[derive(Clone, Debug)]
#[must_use]
pub struct InstanceBuilder {
    schema: Arc<Schema>,
    items: usize,
    candidates: Candidates,
    gold: Option<Clustering>,
    labels: Vec<String>,
    memory_limit: u64,
}

impl InstanceBuilder {
    /// Sets which clusters may merge.
    pub fn candidates(self, candidates: Candidates) -> Self {
        Self { candidates, ..self }
    }

    /// Sets the true clustering.
    ///
    /// Where the items were detected rather than given, a spurious item is a gold singleton, and
    /// missed ones follow the instance's own: they count in rewards, and no merge reaches them.
    pub fn gold(self, gold: impl Into<Option<Clustering>>) -> Self {
        Self { gold: gold.into(), ..self }
    }

    /// Sets a display text for each item.
    pub fn labels(self, labels: Vec<String>) -> Self {
        Self { labels, ..self }
    }

    /// Sets the bytes that all pairs may need, in place of [`DEFAULT_MEMORY_LIMIT`].
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit, ..self }
    }

    /// Computes the features.
    ///
    /// `fill(column, pairs, values)` writes one column's value for each of some sorted pairs, with
    /// nominal codes as whole numbers. For a per-cluster column, both sides of a pair are the one
    /// item to describe. Counts are not asked for.
    pub fn build(
        self,
        mut fill: impl FnMut(usize, &[Pair], &mut [f32]),
    ) -> Result<Instance, Error> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);

        let Self { schema, items, candidates, gold, labels, memory_limit } = self;
        BadParameter::unless(items < 1 << 31, "the number of items", items as f64, "below 2^31")?;
        if !labels.is_empty() {
            Error::require_length("labels", items, labels.len())?;
        }
        if let Some(gold) = &gold {
            Error::require_length("gold labels", items.max(gold.len()), gold.len())?;
        }
        let graph = match candidates {
            Candidates::Sparse(pairs) => {
                let count = Some(pairs.len());
                // An episode on it adds a slot for each pair, and about 100 bytes for each item.
                let needed =
                    schema.instance_bytes(items, count) + (16 * pairs.len() + 100 * items) as u64;
                Error::require_memory(items, "items and their pairs", needed)?;
                Some(Graph::new(items, pairs)?)
            }
            Candidates::All => check_all_pairs(&schema, items, memory_limit).map(|()| None)?,
        };

        let mut pairs = Packer::new(&schema, &schema.pair);
        let pair_rows = match &graph {
            Some(graph) => pairs.pack_all(&graph.edges, &mut fill)?,
            None => pack_square(&mut pairs, items, schema.pair.shape.stride(), &mut fill)?,
        };
        let each_item: Vec<_> = (0..items as u32).map(|item| Pair::new(item, item)).collect();
        let item_rows = Packer::new(&schema, &schema.cluster).pack_all(&each_item, &mut fill)?;
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(Instance {
            observable: Arc::new(Observable {
                serial,
                schema,
                items,
                graph,
                pair_rows,
                item_rows,
                labels,
            }),
            extras: Arc::default(),
            gold: gold.map(|gold| Arc::new(Gold::new(gold, items))),
        })
    }
}

fn check_all_pairs(schema: &Schema, items: usize, limit: u64) -> Result<(), Error> {
    let needed = schema.all_pairs_bytes(items);
    if needed > limit {
        return Err(Error::TooLarge { items, needed, limit });
    }
    BadParameter::unless(
        items < 1 << 16,
        "the number of items",
        items as f64,
        "below 65,536 for all pairs",
    )?;
    Ok(())
}

fn pack_square(
    packer: &mut Packer<'_>,
    items: usize,
    stride: usize,
    fill: Fill<'_>,
) -> Result<Aligned<u8>, Error> {
    let mut rows = zeros(items * pitch(items) * stride);
    let n = items as u32;
    let mut pairs =
        (0..n).flat_map(|first| (first + 1..n).map(move |second| Pair { first, second }));
    let mut chunk = Vec::with_capacity(CHUNK);
    loop {
        chunk.clear();
        chunk.extend(pairs.by_ref().take(CHUNK));
        if chunk.is_empty() {
            return Ok(rows);
        }
        packer.pack(&chunk, fill)?;
        for (index, pair) in chunk.iter().enumerate() {
            let (first, second) = (pair.first as usize, pair.second as usize);
            packer.copy_row(index, &mut rows[(first * pitch(items) + second) * stride..]);
            packer.copy_row(index, &mut rows[(second * pitch(items) + first) * stride..]);
        }
    }
}
