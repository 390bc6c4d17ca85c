//! The multiclass perceptron in training.

use super::rows::{self, BLOCK, IDLE_CLASSES, Index, Row, Rows, SLOTS};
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
    /// For each sparse row, its classes and how many of them are in use.
    slots: Vec<([u8; SLOTS], u8)>,
    sparse: Averaged,
    dense: Averaged,
    admission: u8,
    waiting: Vec<u8>,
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
            slots: Vec::new(),
            sparse: Averaged::default(),
            dense: Averaged::default(),
            admission,
            waiting: vec![0; if admission > 1 { WAITING_ROOM } else { 0 }],
        }
    }

    /// For each (class, change), adds the change to that class's weight for every feature.
    ///
    /// # Panics
    /// If a class is out of range.
    pub fn update(&mut self, features: &[u32], changes: &[(u8, f32)]) {
        assert!(changes.iter().all(|&(class, _)| usize::from(class) < self.classes));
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

    /// The averaged weights, rounded to 8 bits, without those smaller in size than `threshold`.
    pub fn freeze(&self, threshold: f32) -> Classifier {
        let (sparse, dense) = (self.sparse.means(), self.dense.means());
        let largest = sparse.iter().chain(&dense).fold(0.0f32, |most, mean| most.max(mean.abs()));
        let scale = largest.max(f32::EPSILON) / 127.0;
        let round = |(class, &mean): (u8, &f32)| {
            let weight = (mean / scale).round() as i8;
            (weight != 0 && mean.abs() >= threshold).then_some((class, weight))
        };
        let mut classifier = Classifier::with_capacity(self.classes, scale, 0);
        let mut pairs = Vec::new();
        for (feature, row) in self.index.iter() {
            pairs.clear();
            match row {
                Row::Sparse(row) => {
                    let means = self.slots[row].0.into_iter().zip(&sparse[row * SLOTS..]);
                    pairs.extend(means.filter_map(round));
                }
                Row::Dense(row) => {
                    let means = &dense[row * self.width()..][..self.classes];
                    pairs.extend((0..=u8::MAX).zip(means).filter_map(round));
                }
            }
            classifier.insert(feature, pairs.iter().copied());
        }
        classifier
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
        let row = Row::Sparse(self.slots.len());
        self.slots.push((IDLE_CLASSES, 0));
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
        let (classes, len) = &mut self.slots[number];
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
            self.dense.adopt(start + usize::from(other), &self.sparse, number * SLOTS + slot);
        }
        // The abandoned row must not set the scale of the frozen weights.
        let zero = Averaged::new(1);
        (0..SLOTS).for_each(|slot| self.sparse.adopt(number * SLOTS + slot, &zero, 0));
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
        (&self.slots[row].0, &self.sparse.current().as_chunks().0[row])
    }
}

impl Scorer for Multiclass {
    fn score(&self, features: &[u32], scores: &mut Scores) {
        rows::score(self, features, 1.0, scores);
    }
}
