//! Where each feature's weights are, and the scoring loop that training and prediction share.
//!
//! Most features have weights for a few classes, and a few have them for most. The first kind get a
//! sparse row of [`SLOTS`] (class, weight) pairs, the second a dense one. Whether a feature is
//! known, and its kind, are unpredictable, so scoring sorts rows by kind without branching: that
//! lets the cache misses of a whole batch overlap.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;

use super::table::{Table, prefetch};
use super::{MAX_CLASSES, Scores};

/// The pairs in a sparse row.
pub const SLOTS: usize = 8;
/// Dense rows are padded to a multiple of this, and summed this many classes at a time.
pub const BLOCK: usize = 32;
/// The classes of an unused sparse row. They differ so that adding their zeros does not serialise.
pub const IDLE_CLASSES: [u8; SLOTS] = [0, 1, 2, 3, 4, 5, 6, 7];

const BUCKET: usize = 8;
const BATCH: usize = 256;

/// A row's number among the rows of its kind.
#[derive(Clone, Copy, Debug)]
pub enum Row {
    Sparse(usize),
    Dense(usize),
}

impl Row {
    /// The kind is in the two low bits, so that 0 can mean no row.
    fn pack(self) -> u32 {
        match self {
            Row::Sparse(number) => (number as u32) << 2 | 1,
            Row::Dense(number) => (number as u32) << 2 | 2,
        }
    }

    fn unpack(packed: u32) -> Option<Self> {
        match packed & 3 {
            1 => Some(Row::Sparse(packed as usize >> 2)),
            2 => Some(Row::Dense(packed as usize >> 2)),
            _ => None,
        }
    }
}

/// Keys and their packed rows: one cache line, filled from the front.
type Bucket = [[u32; BUCKET]; 2];

/// A hash table from features, which are hashes already, to rows. It is at most half full.
#[derive(Clone, Debug)]
pub struct Index {
    buckets: Table<Bucket>,
    len: usize,
}

impl Index {
    pub fn with_capacity(features: usize) -> Self {
        Self { buckets: Table::zeroed(features * 2 / BUCKET + 2), len: 0 }
    }

    #[inline(always)]
    fn home(&self, key: u32) -> usize {
        ((u64::from(key) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn next(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    #[inline(always)]
    fn packed(&self, key: u32) -> u32 {
        let mut at = self.home(key);
        loop {
            let [keys, rows] = &self.buckets[at];
            let mut row = 0;
            for slot in 0..BUCKET {
                row |= rows[slot] & u32::from(keys[slot] == key).wrapping_neg();
            }
            // One test for "found, or the bucket has room", which nearly always holds.
            if row | u32::from(rows[BUCKET - 1] == 0) != 0 {
                return row;
            }
            at = self.next(at);
        }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<Row> {
        Row::unpack(self.packed(key))
    }

    /// Sets or replaces the row of `key`.
    #[inline]
    pub fn set(&mut self, key: u32, row: Row) {
        if self.len * 2 >= self.buckets.len() * BUCKET {
            self.double();
        }
        let mut at = self.home(key);
        loop {
            let [keys, rows] = &mut self.buckets[at];
            // The slots fill from the front, so a key's own comes before any empty one.
            let fits = |slot: usize| u32::from((rows[slot] == 0) | (keys[slot] == key)) << slot;
            let slot = (0..BUCKET).map(fits).sum::<u32>().trailing_zeros() as usize;
            if slot < BUCKET {
                self.len += usize::from(rows[slot] == 0);
                (keys[slot], rows[slot]) = (key, row.pack());
                return;
            }
            at = self.next(at);
        }
    }

    #[cold]
    fn double(&mut self) {
        let mut larger = Self::with_capacity(self.len * 2);
        self.iter().for_each(|(key, row)| larger.set(key, row));
        *self = larger;
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, Row)> {
        let slots = self.buckets.iter().flat_map(|[keys, rows]| keys.iter().zip(rows));
        slots.filter_map(|(&key, &row)| Some((key, Row::unpack(row)?)))
    }
}

/// Stored weights. Each class's sum is taken in one order, so all instruction sets agree.
pub trait Rows {
    type Weight: Copy;
    type Sum: Copy + Default + Into<f32>;

    fn plus(sum: Self::Sum, weight: Self::Weight) -> Self::Sum;
    fn index(&self) -> &Index;
    /// The blocks in a dense row.
    fn blocks(&self) -> usize;
    fn dense(&self) -> &[[Self::Weight; BLOCK]];
    fn sparse(&self, row: usize) -> (&[u8; SLOTS], &[Self::Weight; SLOTS]);
    fn prefetch_sparse(&self, row: usize);
}

/// Sets `scores` to `scale` times the sum of the features' rows.
pub fn score(rows: &impl Rows, features: &[u32], scale: f32, scores: &mut Scores) {
    dispatch!(instruction_set(), _ => sum_rows(rows, features, scale, scores));
}

#[inline(always)]
fn sum_rows<R: Rows>(rows: &R, features: &[u32], scale: f32, scores: &mut Scores) {
    let (index, blocks, dense_weights) = (rows.index(), rows.blocks(), rows.dense());
    let mut sums = [R::Sum::default(); MAX_CLASSES];
    let (mut sparse, mut dense) = ([0; BATCH], [0; BATCH]);
    for batch in features.chunks(BATCH) {
        let (mut sparse_len, mut dense_len) = (0, 0);
        batch.iter().for_each(|&feature| prefetch(&index.buckets, index.home(feature)));
        for &feature in batch {
            let row = index.packed(feature);
            sparse[sparse_len % BATCH] = row >> 2;
            dense[dense_len % BATCH] = row >> 2;
            sparse_len += row as usize & 1;
            dense_len += row as usize >> 1 & 1;
        }
        for &row in &dense[..dense_len] {
            let weights = dense_weights.as_flattened();
            for line in (0..blocks * BLOCK).step_by(64 / size_of::<R::Weight>()) {
                prefetch(weights, row as usize * blocks * BLOCK + line);
            }
        }
        sparse[..sparse_len].iter().for_each(|&row| rows.prefetch_sparse(row as usize));
        for (block, total) in sums.as_chunks_mut::<BLOCK>().0[..blocks].iter_mut().enumerate() {
            let mut sum = *total;
            for &row in &dense[..dense_len] {
                let weights = &dense_weights[row as usize * blocks + block];
                for class in 0..BLOCK {
                    sum[class] = R::plus(sum[class], weights[class]);
                }
            }
            *total = sum;
        }
        for &row in &sparse[..sparse_len] {
            let (classes, weights) = rows.sparse(row as usize);
            for (&class, &weight) in classes.iter().zip(weights) {
                sums[class as usize] = R::plus(sums[class as usize], weight);
            }
        }
    }
    for (score, &sum) in scores.iter_mut().zip(&sums[..blocks * BLOCK]) {
        *score = sum.into() * scale;
    }
}
