//! The cells of every pair of clusters.
//!
//! Two singletons' cell is the instance's row, so a reset copies nothing. A merge writes one new
//! *run*: the new cluster's cell with every other, indexed by id. A pair's cell is in the run of
//! whichever cluster is newer, so a run never changes once written, and clones share it.
//! A merge costs O(clusters).

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use crate::cells::{Cell, Cells};
use crate::instance::Visible;
use crate::layout::Shape;
use crate::linear::LANES;
use crate::memory::prefetch;

#[derive(Clone, Debug, Default)]
pub(crate) struct Dense {
    /// A bit for each item that is still alone.
    singletons: Vec<u64>,
    /// A bit for each cluster's id.
    clusters: Vec<u64>,
    /// By id.
    merged: Vec<Option<Merged>>,
    /// The ids of merged clusters, oldest first.
    by_age: Vec<u32>,
    merges: u32,
    spare: Spare,
}

#[derive(Clone, Debug)]
struct Merged {
    size: u32,
    born: u32,
    run: Arc<Cells>,
}

/// Runs to write over. The last one freed is reused first, while it is still in cache.
#[derive(Debug, Default)]
struct Spare(Vec<Arc<Cells>>);

impl Clone for Spare {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spare {
    fn recycle(&mut self, cluster: Option<Merged>) {
        self.0.extend(cluster.map(|cluster| cluster.run).filter(|run| Arc::strong_count(run) == 1));
    }
}

/// One cluster's rows with other clusters, indexed by their ids.
pub(crate) struct Run<'a> {
    pub owner: u32,
    pub rows: &'a [u8],
    /// A bit for each id whose row here is current.
    pub current: &'a [u64],
    /// No lower id is current.
    pub from: u32,
    /// Its length, in blocks of rows.
    pub blocks: usize,
}

impl Dense {
    pub fn reset(&mut self, items: usize) {
        for id in self.by_age.drain(..) {
            self.spare.recycle(self.merged[id as usize].take());
        }
        self.merged.resize(items, None);
        self.singletons.clear();
        self.singletons.extend(
            (0..items).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(items)),
        );
        self.clusters.clone_from(&self.singletons);
        self.merges = 0;
    }

    /// The row of clusters `a` and `b`.
    #[inline]
    pub fn row<'a>(&'a self, instance: &'a Visible, a: u32, b: u32) -> &'a [u8] {
        let born = |id: u32| self.merged[id as usize].as_ref().map_or(0, |cluster| cluster.born);
        let (newer, older) = if born(a) >= born(b) { (a, b) } else { (b, a) };
        Cell::single(instance.schema.pair.shape, self.rows_of(instance, newer), older).row
    }

    #[inline(always)]
    fn rows_of<'a>(&'a self, instance: &'a Visible, id: u32) -> &'a [u8] {
        match &self.merged[id as usize] {
            Some(cluster) => cluster.run.reader().rows,
            None => {
                &instance.pair_rows
                    [id as usize * instance.pitch() * instance.schema.pair.shape.stride()..]
            }
        }
    }

    /// Visits every `step`th of some runs that between them hold each current row once. The first
    /// is the newest cluster's.
    #[inline(always)]
    pub fn for_each_run(
        &self,
        instance: &Visible,
        step: usize,
        current: &mut Vec<u64>,
        mut visit: impl FnMut(Run<'_>),
    ) {
        current.clone_from(&self.clusters);
        let (merged, alone) = (
            self.by_age.iter().rev().map(|&id| (id, 0)),
            set_bits(&self.singletons).map(|id| (id, id)),
        );
        let mut skip = 0;
        for (owner, from) in merged.chain(alone) {
            current[owner as usize / 64] ^= 1 << (owner % 64);
            if skip == 0 {
                visit(Run {
                    owner,
                    rows: self.rows_of(instance, owner),
                    current,
                    from,
                    blocks: instance.pitch() / LANES,
                });
                if step == usize::MAX {
                    return;
                }
                skip = step;
            }
            skip -= 1;
        }
    }

    /// Asks for the cells that a merge will read from other clusters' runs, which lie far apart.
    pub fn prefetch_merge(&self, instance: &Visible, ids: [u32; 2]) {
        let shape = instance.schema.pair.shape;
        let sides = ids.map(|id| Side { id, merged: self.merged[id as usize].as_ref() });
        for &id in self.by_age.iter().filter(|id| !ids.contains(id)) {
            let Some(other) = &self.merged[id as usize] else { continue };
            for side in sides {
                let cell = side.cell_with(shape, id, other);
                prefetch(cell.row);
                cell.counters.into_iter().for_each(prefetch);
            }
        }
    }

    /// Merges cluster `gone` into the earlier cluster `kept`.
    pub fn merge(&mut self, level: Level, instance: &Visible, kept: u32, gone: u32) {
        let ids = [kept, gone];
        let parts = ids.map(|id| self.merged[id as usize].take());
        ids.iter().for_each(|&id| self.singletons[id as usize / 64] &= !(1 << (id % 64)));
        self.clusters[gone as usize / 64] &= !(1 << (gone % 64));
        if parts.iter().any(Option::is_some) {
            self.by_age.retain(|id| !ids.contains(id));
        }

        let shape = instance.schema.pair.shape;
        let mut run = self.spare.0.pop().unwrap_or_default();
        let cells = Arc::make_mut(&mut run);
        let sides = [0, 1].map(|side| Side { id: ids[side], merged: parts[side].as_ref() });
        if shape == Shape::PAPER {
            dispatch!(level, simd => self.fill(simd, Shape::PAPER, instance, sides, cells));
        } else {
            dispatch!(level, simd => self.fill(simd, shape, instance, sides, cells));
        }

        self.merges += 1;
        let size = sides.iter().map(|side| side.merged.map_or(1, |cluster| cluster.size)).sum();
        self.merged[kept as usize] = Some(Merged { size, born: self.merges, run });
        self.by_age.push(kept);
        parts.into_iter().for_each(|part| self.spare.recycle(part));
    }

    /// Writes the run of the union of two clusters.
    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        shape: Shape,
        instance: &Visible,
        [x, y]: [Side<'_>; 2],
        run: &mut Cells,
    ) {
        let mut run = run.writer(shape, instance.pitch());
        let row_bytes = instance.pitch() * shape.stride();
        let square =
            |side: Side<'_>| &instance.pair_rows[side.id as usize * row_bytes..][..row_bytes];

        // The instance's rows are seldom in cache, so they load piece by piece while the merged
        // clusters go first. Asking for them all at once would only wait on memory.
        let wanted = |side: Side<'_>| if side.merged.is_none() { square(side) } else { &[] };
        let mut pieces = [wanted(x).chunks(128), wanted(y).chunks(128)];
        for &id in &self.by_age {
            pieces.iter_mut().filter_map(Iterator::next).for_each(prefetch);
            if let Some(other) = &self.merged[id as usize] {
                run.set_sum(
                    simd,
                    shape,
                    id,
                    x.cell_with(shape, id, other),
                    y.cell_with(shape, id, other),
                );
            }
        }

        pieces.iter_mut().for_each(|rest| rest.take(64).for_each(prefetch));

        // A loop for each case, so that none tests the kinds of its cells again.
        let others = set_bits(&self.singletons);
        match (x.merged, y.merged) {
            (None, None) => {
                let (x, y) = (square(x), square(y));
                for other in others {
                    run.set_sum(
                        simd,
                        shape,
                        other,
                        Cell::single(shape, x, other),
                        Cell::single(shape, y, other),
                    );
                }
            }
            (Some(cluster), None) | (None, Some(cluster)) => {
                let (cells, size, rows) = (
                    cluster.run.reader(),
                    cluster.size,
                    square(if x.merged.is_none() { x } else { y }),
                );
                for other in others {
                    run.set_sum(
                        simd,
                        shape,
                        other,
                        cells.get(shape, other, size),
                        Cell::single(shape, rows, other),
                    );
                }
            }
            (Some(x), Some(y)) => {
                let ((x, x_size), (y, y_size)) =
                    ((x.run.reader(), x.size), (y.run.reader(), y.size));
                for other in others {
                    run.set_sum(
                        simd,
                        shape,
                        other,
                        x.get(shape, other, x_size),
                        y.get(shape, other, y_size),
                    );
                }
            }
        }
    }
}

/// One of the two clusters of a merge.
#[derive(Clone, Copy)]
struct Side<'a> {
    id: u32,
    merged: Option<&'a Merged>,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn cell_with(self, shape: Shape, id: u32, other: &'a Merged) -> Cell<'a> {
        match self.merged {
            Some(own) if own.born > other.born => {
                own.run.reader().get(shape, id, own.size * other.size)
            }
            own => {
                other.run.reader().get(shape, self.id, own.map_or(1, |own| own.size) * other.size)
            }
        }
    }
}

/// The indices of the set bits, ascending.
#[inline(always)]
pub(crate) fn set_bits(words: &[u64]) -> impl Iterator<Item = u32> + '_ {
    let (mut rest, mut word, mut base) = (words.iter(), 0u64, 0u32);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while word == 0 {
                word = *rest.next()?;
                base += 64;
            }
            let index = base - 64 + word.trailing_zeros();
            word &= word - 1;
            Some(index)
        },
    )
}
