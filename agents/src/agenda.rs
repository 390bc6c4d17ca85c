//! The best merge under any fixed value function, valuing each row only once.

use std::collections::BinaryHeap;

use corefgym_env::{CorefEnv, Mark, Rank, Row, Scored, Slot};

use crate::{Error, Ranker};

/// Rows valued at a time.
const BATCH: usize = 256;

/// A function from a merge's row to its value.
pub trait ValueFunction {
    /// Appends the value of each row.
    fn values(&mut self, rows: &[Row<'_>], values: &mut Vec<f32>) -> Result<(), Error>;
}

/// A heap of merges by value. Asked after every step, it values only the rows that changed.
#[derive(Clone, Debug)]
pub struct Agenda<V> {
    function: V,
    mark: Option<Mark>,
    /// By slot: the latest value. An entry of the heap with any other value is stale.
    values: Vec<f32>,
    /// The ranks of the first state's rows, ascending. Most go stale, and are cheap to pop here.
    first: Vec<Rank>,
    /// Those of the rows that have changed since.
    heap: BinaryHeap<Rank>,
}

impl<V: ValueFunction> Agenda<V> {
    /// An agenda ordered by `function`.
    pub fn new(function: V) -> Self {
        Self {
            function,
            mark: None,
            values: Vec::new(),
            first: Vec::new(),
            heap: BinaryHeap::new(),
        }
    }

    pub(crate) fn values_mut(&mut self) -> &mut V {
        &mut self.function
    }

    fn rank<'a>(
        &mut self,
        mut rows: impl Iterator<Item = Row<'a>>,
        ranks: &mut Vec<Rank>,
    ) -> Result<(), Error> {
        let (mut batch, mut values) = (Vec::new(), Vec::new());
        loop {
            batch.extend(rows.by_ref().take(BATCH));
            if batch.is_empty() {
                return Ok(());
            }
            self.function.values(&batch, &mut values)?;
            for (row, value) in batch.drain(..).zip(values.drain(..)) {
                self.values[row.slot().index()] = value;
                ranks.push(Rank::new(value, row.slot()));
            }
        }
    }
}

impl<V: ValueFunction> Ranker for Agenda<V> {
    fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        if env.is_terminated() {
            return Ok(None);
        }
        let (mark, mut ranks) = (self.mark.take(), Vec::new());
        if let Some(changes) = mark.and_then(|mark| env.changes_since(mark)) {
            self.rank(changes.changed(), &mut ranks)?;
            self.heap.extend(ranks);
        } else if mark != Some(env.mark()) {
            self.values.resize(env.slot_count(), 0.0);
            self.rank(env.rows(), &mut ranks)?;
            ranks.sort_unstable();
            self.first = ranks;
            self.heap.clear();
        }
        self.mark = Some(env.mark());

        while let Some(&top) = self.first.last().max(self.heap.peek()) {
            let (slot, value) = (top.slot(), self.values[top.slot().index()]);
            match env.row_at(slot).filter(|_| Rank::new(value, slot) == top) {
                Some(row) => return Ok(Some(Scored { action: row.action(), slot, value })),
                None if self.first.last() == Some(&top) => self.first.pop(),
                None => self.heap.pop(),
            };
        }
        Ok(None)
    }

    fn discard(&mut self, slot: Slot) -> bool {
        // No finite value's entry matches this one, so all the slot's entries go stale.
        self.values
            .get_mut(slot.index())
            .is_some_and(|value| std::mem::replace(value, f32::NEG_INFINITY) != f32::NEG_INFINITY)
    }
}
