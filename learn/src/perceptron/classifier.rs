//! The frozen multiclass perceptron, and its stored form.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::rows::{self, BLOCK, IDLE_CLASSES, Index, Row, Rows, SLOTS};
use super::table::{Table, prefetch};
use super::{Scorer, Scores};

/// A trained [`Multiclass`](super::Multiclass) with 8-bit weights.
///
/// It is stored as bytes, little-endian: the last class (`u8`), the scale (`f32`) and the number of
/// rows (`u32`); then for each row, in order of feature, the feature's distance from the one before
/// (LEB128), the number of its weights less one (`u8`), their classes (`u8`) and the weights (`i8`).
#[derive(Clone, Debug, Serialize)]
#[serde(into = "Vec<u8>")]
pub struct Classifier {
    classes: usize,
    scale: f32,
    index: Index,
    /// Each row's classes, and the bytes of its weights.
    sparse: Table<[[u8; SLOTS]; 2]>,
    dense: Table<[i8; BLOCK]>,
}

impl Classifier {
    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    pub(super) fn with_capacity(classes: usize, scale: f32, rows: usize) -> Self {
        // With room to spare few buckets fill up, and a full one costs a mispredicted branch.
        let (index, sparse) = (Index::with_capacity(rows + rows / 2), Table::with_capacity(rows));
        Self { classes, scale, index, sparse, dense: Table::default() }
    }

    pub(super) fn insert(&mut self, feature: u32, pairs: impl ExactSizeIterator<Item = (u8, i8)>) {
        if pairs.len() > SLOTS {
            let start = self.dense.grow(self.blocks());
            self.index.set(feature, Row::Dense(start / self.blocks()));
            let row = self.dense[start..].as_flattened_mut();
            pairs.for_each(|(class, weight)| row[usize::from(class)] = weight);
        } else {
            let (mut classes, mut weights) = (IDLE_CLASSES, [0; SLOTS]);
            pairs.enumerate().for_each(|(slot, pair)| (classes[slot], weights[slot]) = pair);
            self.insert_sparse(feature, [classes, weights.map(i8::cast_unsigned)]);
        }
    }

    #[inline]
    fn insert_sparse(&mut self, feature: u32, slots: [[u8; SLOTS]; 2]) {
        let row = self.sparse.grow(1);
        self.index.set(feature, Row::Sparse(row));
        self.sparse[row] = slots;
    }

    fn pairs(&self, row: Row) -> Vec<(u8, i8)> {
        let mut pairs: Vec<_> = match row {
            Row::Sparse(row) => {
                let (&classes, &weights) = self.sparse(row);
                classes.into_iter().zip(weights).collect()
            }
            Row::Dense(row) => {
                let weights = self.dense[row * self.blocks()..][..self.blocks()].as_flattened();
                (0..=u8::MAX).zip(weights.iter().copied()).collect()
            }
        };
        pairs.retain(|&(_, weight)| weight != 0);
        pairs.sort_unstable();
        pairs
    }

    /// This is most of the parser's start-up, so it does not branch on a number's or a row's length.
    pub(super) fn decode(mut bytes: &[u8]) -> Option<Self> {
        let classes = usize::from(*bytes.split_off_first()?) + 1;
        let scale = f32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        let rows = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize;
        if rows > bytes.len() || !(0.0..1e30).contains(&scale) {
            return None;
        }
        let mut classifier = Self::with_capacity(classes, scale, rows);
        let (mut feature, mut last_class) = (0u32, 0);
        for _ in 0..rows {
            let word = first_word(bytes);
            let digits = (!word & 0x80_8080_8080).trailing_zeros() as usize / 8 + 1;
            let word = word & low_bytes(digits);
            let distance = (0..5).fold(0, |sum, at| sum | (word >> (8 * at) & 0x7F) << (7 * at));
            feature = feature.checked_add(distance.try_into().ok()?)?;
            let len = usize::from(bytes.split_off(..=digits)?[digits]) + 1;
            let row = bytes;
            let (members, weights) = bytes.split_off(..2 * len)?.split_at(len);
            if len <= SLOTS {
                let [members, weights] =
                    [row, &row[len..]].map(|it| first_word(it) & low_bytes(len));
                last_class = members.to_le_bytes().into_iter().fold(last_class, u8::max);
                let idle = u64::from_le_bytes(IDLE_CLASSES) & !low_bytes(len);
                classifier.insert_sparse(feature, [members | idle, weights].map(u64::to_le_bytes));
            } else {
                members.iter().max().filter(|&&class| usize::from(class) < classes)?;
                let pairs = members.iter().zip(weights).map(|(&class, &it)| (class, it as i8));
                classifier.insert(feature, pairs);
            }
        }
        (bytes.is_empty() && usize::from(last_class) < classes).then_some(classifier)
    }
}

/// The first eight bytes, little-endian, with zeros past the end.
#[inline]
fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// A mask of the lowest `count` bytes, for a count of at least 1.
#[inline]
fn low_bytes(count: usize) -> u64 {
    u64::MAX >> (64 - 8 * count.min(8))
}

impl From<Classifier> for Vec<u8> {
    fn from(classifier: Classifier) -> Self {
        let rows = classifier.index.iter().map(|(feature, row)| (feature, classifier.pairs(row)));
        let mut rows: Vec<_> = rows.filter(|(_, pairs)| !pairs.is_empty()).collect();
        rows.sort_unstable_by_key(|&(feature, _)| feature);
        let mut bytes = vec![(classifier.classes - 1) as u8];
        bytes.extend(classifier.scale.to_le_bytes());
        bytes.extend((rows.len() as u32).to_le_bytes());
        let mut previous = 0;
        for (feature, pairs) in rows {
            let mut distance = feature - std::mem::replace(&mut previous, feature);
            while distance >= 0x80 {
                bytes.push(distance as u8 | 0x80);
                distance >>= 7;
            }
            bytes.extend([distance as u8, (pairs.len() - 1) as u8]);
            bytes.extend(pairs.iter().map(|&(class, _)| class));
            bytes.extend(pairs.iter().map(|&(_, weight)| weight as u8));
        }
        bytes
    }
}

impl<'de> Deserialize<'de> for Classifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(Deserialize::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("the classifier's weights are damaged"))
    }
}

impl Rows for Classifier {
    type Weight = i8;
    type Sum = i16;

    #[inline(always)]
    fn plus(sum: i16, weight: i8) -> i16 {
        // Overflow would take more than 250 features, all near the largest weight.
        sum.wrapping_add(weight.into())
    }

    fn index(&self) -> &Index {
        &self.index
    }

    fn blocks(&self) -> usize {
        self.classes.div_ceil(BLOCK)
    }

    fn dense(&self) -> &[[i8; BLOCK]] {
        &self.dense
    }

    #[inline(always)]
    fn sparse(&self, row: usize) -> (&[u8; SLOTS], &[i8; SLOTS]) {
        let [classes, weights] = &self.sparse[row];
        (classes, bytemuck::cast_ref(weights))
    }

    #[inline(always)]
    fn prefetch_sparse(&self, row: usize) {
        prefetch(&self.sparse, row);
    }
}

impl Scorer for Classifier {
    fn score(&self, features: &[u32], scores: &mut Scores) {
        rows::score(self, features, self.scale, scores);
    }
}
