//! The multiclass perceptron in training.

use super::rows::{self, BLOCK, IDLE_CLASSES, Index, Row, Rows, SLOTS};
use super::table::{Table, prefetch};
use super::{Averaged, Classifier, MAX_CLASSES, Scorer, Scores};

/// The number of counters that features share while they wait to be admitted.
const WAITING_ROOM: usize = 1 << 25;

/// An averaged perceptron over indicator features, each given as a well-mixed 32-bit hash.
///
/// The caller decides when to update and by how much, so any structured learner can use it.
#[derive(Clone, Debug)]
pub struct Multiclass {
    classes: usize,
    index: Index,
    /// For each sparse row, its classes, and how many of them are in use.
    slots: Table<[u8; SLOTS]>,
    used: Table<u8>,
    sparse: Averaged,
    dense: Averaged,
    admission: u8,
    waiting: Table<u8>,
}

impl Multiclass {
    /// A learner in which a feature gets weights from its `admission`-th update on.
    ///
    /// Most features take part in only one or two updates, so a small threshold saves most of the
    /// memory at little cost in accuracy.
    ///
    /// # Panics
    /// If `classes` is 0 or more than [`MAX_CLASSES`].
    pub fn new(classes: usize, admission: u8) -> Self {
        assert!((1..=MAX_CLASSES).contains(&classes), "a perceptron cannot have {classes} classes");
        Self {
            classes,
            index: Index::with_capacity(0),
            slots: Table::default(),
            used: Table::default(),
            sparse: Averaged::default(),
            dense: Averaged::default(),
            admission,
            waiting: Table::zeroed(if admission > 1 { WAITING_ROOM } else { 0 }),
        }
    }

    /// For each (class, change), adds the change to that class's weight for every feature.
    ///
    /// # Panics
    /// If a class is out of range.
    pub fn update(&mut self, features: &[u32], changes: &[(u8, f32)]) {
        assert!(changes.iter().all(|&(class, _)| usize::from(class) < self.classes));
        features.iter().for_each(|&feature| self.prefetch_update(feature, changes));
        for &feature in features {
            let Some(mut row) = self.index.get(feature).or_else(|| self.admit(feature)) else {
                continue;
            };
            for &(class, change) in changes {
                row = self.add(feature, row, class, change);
            }
        }
    }

    /// Ends an example, whether or not it led to an update.
    pub fn tick(&mut self) {
        self.sparse.tick();
        self.dense.tick();
    }

    /// The averaged weights, rounded to 8 bits: the largest in size, and at most `limit` of them.
    pub fn freeze(&self, limit: usize) -> Classifier {
        let (sparse, dense) = (self.sparse.means(), self.dense.means());
        let largest = sparse.iter().chain(&dense).fold(0.0f32, |most, mean| most.max(mean.abs()));
        let scale = largest.max(f32::EPSILON) / 127.0;
        let sizes = sparse.iter().chain(&dense).map(|mean| mean.abs());
        let mut sizes: Vec<f32> = sizes.filter(|&size| size > scale / 2.0).collect();
        let threshold = match sizes.len().checked_sub(limit.saturating_add(1)) {
            Some(dropped) => *sizes.select_nth_unstable_by(dropped, f32::total_cmp).1,
            None => scale / 2.0,
        };
        let round = |(class, &mean): (u8, &f32)| {
            (mean.abs() > threshold).then(|| (class, (mean / scale).round() as i8))
        };
        let (mut pairs, mut rows) = (Vec::new(), Vec::new());
        for (feature, row) in self.index.iter() {
            let start = pairs.len();
            match row {
                Row::Sparse(row) => {
                    let means = self.slots[row].into_iter().zip(&sparse[row * SLOTS..]);
                    pairs.extend(means.filter_map(round));
                }
                Row::Dense(row) => {
                    let means = &dense[row * self.width()..][..self.classes];
                    pairs.extend((0..=u8::MAX).zip(means).filter_map(round));
                }
            }
            if start < pairs.len() {
                rows.push((feature, start..pairs.len()));
            }
        }
        let mut classifier = Classifier::with_capacity(self.classes, scale, rows.len());
        rows.into_iter()
            .for_each(|(feature, row)| classifier.insert(feature, pairs[row].iter().copied()));
        classifier
    }

    fn prefetch_update(&self, feature: u32, changes: &[(u8, f32)]) {
        match self.index.get(feature) {
            None => prefetch(&self.waiting, feature as usize % WAITING_ROOM),
            Some(Row::Sparse(row)) => {
                prefetch(&self.used, row);
                prefetch(&self.sparse.missed, row * SLOTS);
            }
            Some(Row::Dense(row)) => {
                for &(class, _) in changes {
                    prefetch(&self.dense.missed, row * self.width() + usize::from(class));
                }
            }
        }
    }

    fn width(&self) -> usize {
        self.blocks() * BLOCK
    }

    fn admit(&mut self, feature: u32) -> Option<Row> {
        if let Some(count) = self.waiting.get_mut(feature as usize % WAITING_ROOM)
            && *count + 1 < self.admission
        {
            *count += 1;
            return None;
        }
        let number = self.slots.grow(1);
        let row = Row::Sparse(number);
        self.slots[number] = IDLE_CLASSES;
        self.used.grow(1);
        self.sparse.grow(SLOTS);
        self.index.set(feature, row);
        Some(row)
    }

    /// Changes one weight, and returns the feature's row, which moves when it outgrows its slots.
    fn add(&mut self, feature: u32, row: Row, class: u8, change: f32) -> Row {
        let number = match row {
            Row::Sparse(number) => number,
            Row::Dense(number) => {
                self.dense.add(number * self.width() + usize::from(class), change);
                return row;
            }
        };
        let (classes, len) = (&mut self.slots[number], &mut self.used[number]);
        let used = usize::from(*len);
        let slot = classes[..used].iter().position(|&other| other == class).unwrap_or(used);
        if slot < SLOTS {
            classes[slot] = class;
            *len += u8::from(slot == used);
            self.sparse.add(number * SLOTS + slot, change);
            return row;
        }
        let classes = *classes;
        let start = self.dense.grow(self.width());
        for (slot, other) in classes.into_iter().enumerate() {
            self.dense.adopt(start + usize::from(other), &mut self.sparse, number * SLOTS + slot);
        }
        let row = Row::Dense(start / self.width());
        self.index.set(feature, row);
        self.add(feature, row, class, change)
    }
}

impl Rows for Multiclass {
    type Weight = f32;
    type Sum = f32;

    #[inline(always)]
    fn plus(sum: f32, weight: f32) -> f32 {
        sum + weight
    }

    fn index(&self) -> &Index {
        &self.index
    }

    fn blocks(&self) -> usize {
        self.classes.div_ceil(BLOCK)
    }

    fn dense(&self) -> &[[f32; BLOCK]] {
        self.dense.current().as_chunks().0
    }

    #[inline(always)]
    fn sparse(&self, row: usize) -> (&[u8; SLOTS], &[f32; SLOTS]) {
        (&self.slots[row], &self.sparse.current().as_chunks().0[row])
    }

    #[inline(always)]
    fn prefetch_sparse(&self, row: usize) {
        prefetch(&self.slots, row);
        prefetch(self.sparse.current(), row * SLOTS);
    }
}

impl Scorer for Multiclass {
    fn score(&self, features: &[u32], scores: &mut Scores) {
        rows::score(self, features, 1.0, scores);
    }
}
