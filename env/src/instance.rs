//! One clustering problem: items, candidate pairs, their features, and the answer if known.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use corefgym_metrics::Clustering;

use crate::dense::Dense;
use crate::gold::Gold;
use crate::graph::Graph;
use crate::memory::{Aligned, zeros};
use crate::pack::{CHUNK, Fill, Packer};
use crate::planes::LANES;
use crate::{Error, Pair, Schema};

/// The default limit on the memory of an all-pairs instance and one episode on it: 1 GiB, which is
/// about 4,300 items with the paper's features.
pub const DEFAULT_MEMORY_LIMIT: u64 = 1 << 30;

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
    pub(crate) visible: Arc<Visible>,
    pub(crate) gold: Option<Arc<Gold>>,
}

/// All that observations are made from. The gold clusters are kept apart from it.
pub(crate) struct Visible {
    /// Tells instances apart for caches.
    pub serial: u64,
    pub schema: Arc<Schema>,
    pub items: usize,
    /// `None` for all pairs.
    pub graph: Option<Graph>,
    /// A row for each slot. For all pairs this is the full square, so that an item's pairs are
    /// contiguous, padded to whole blocks for the scorer.
    pub pair_rows: Aligned<u8>,
    pub item_rows: Aligned<u8>,
    pub labels: Vec<String>,
}

impl Visible {
    /// The rows from one item's to the next in the square of all pairs.
    #[inline(always)]
    pub fn pitch(&self) -> usize {
        pitch(self.items)
    }

    /// The bytes from one item's rows to the next in the square of all pairs.
    #[inline(always)]
    pub fn run_bytes(&self) -> usize {
        self.pitch() * self.schema.pair.shape.stride()
    }

    /// An item's row with each other, under all pairs.
    #[inline(always)]
    pub fn rows_of(&self, item: u32) -> &[u8] {
        &self.pair_rows[item as usize * self.run_bytes()..][..self.run_bytes()]
    }

    pub fn slot_count(&self) -> usize {
        self.graph.as_ref().map_or(self.items * self.items, |graph| graph.edges.len())
    }
}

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

    /// The feature columns.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.visible.schema
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.visible.items
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The sorted candidate pairs, or `None` if all pairs are candidates.
    pub fn sparse_pairs(&self) -> Option<&[Pair]> {
        self.visible.graph.as_ref().map(|graph| graph.edges.as_slice())
    }

    /// The number of candidate pairs.
    pub fn pair_count(&self) -> usize {
        self.sparse_pairs().map_or(self.len() * self.len().saturating_sub(1) / 2, <[Pair]>::len)
    }

    /// One more than the greatest [`Slot`](crate::Slot) index.
    pub fn slot_count(&self) -> usize {
        self.visible.slot_count()
    }

    /// The items' display texts. Empty if none were given.
    pub fn labels(&self) -> &[String] {
        &self.visible.labels
    }

    /// The true clustering, if known.
    pub fn gold(&self) -> Option<&Clustering> {
        self.gold.as_deref().map(|gold| &gold.clustering)
    }

    /// The same problem without its answer.
    #[must_use]
    pub fn without_gold(&self) -> Self {
        Self { visible: Arc::clone(&self.visible), gold: None }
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
        Error::require(items < 1 << 31, "the number of items", items as f64, "below 2^31")?;
        if !labels.is_empty() {
            Error::require_length("labels", items, labels.len())?;
        }
        if let Some(gold) = &gold {
            Error::require_length("gold labels", items.max(gold.len()), gold.len())?;
        }
        let graph = match candidates {
            Candidates::Sparse(pairs) => Some(Graph::new(items, pairs)?),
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
            visible: Arc::new(Visible {
                serial,
                schema,
                items,
                graph,
                pair_rows,
                item_rows,
                labels,
            }),
            gold: gold.map(|gold| Arc::new(Gold::new(gold, items))),
        })
    }
}

fn check_all_pairs(schema: &Schema, items: usize, limit: u64) -> Result<(), Error> {
    let shape = schema.pair.shape;
    let needed =
        (items as u64).pow(2).saturating_mul((shape.stride() + Dense::most_bytes(shape)) as u64);
    if needed > limit {
        return Err(Error::TooLarge { items, needed, limit });
    }
    Error::require(
        items < 1 << 16,
        "the number of items",
        items as f64,
        "below 65,536 for all pairs",
    )
}

#[inline(always)]
fn pitch(items: usize) -> usize {
    items.next_multiple_of(LANES)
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
