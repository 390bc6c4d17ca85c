//! Following an episode in which each step changes few of the actions.

use std::collections::BinaryHeap;

use crate::{Env, Error, Rank, Valued};

/// Actions that are valued in one call.
const BATCH: usize = 256;

/// An action's place in the order of legal actions. The lower slot wins a tie.
///
/// An action keeps its slot while its features are unchanged, so slots suit caches of action values.
/// A merge's slot is that of the earliest candidate pair between its two clusters, and it stays the
/// same when one of them takes a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// The slot as an index.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A hash of an instance and the actions taken on it, by which a cache knows the state it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateId(pub u64);

/// The actions of an environment other than `STOP`, each in a [`Slot`], and how steps change them.
pub trait Slots<A> {
    /// One more than the greatest slot of this episode.
    fn slot_count(&self) -> usize;

    /// The number of legal actions in the slots.
    fn action_count(&self) -> usize;

    /// Names the current state.
    fn state_id(&self) -> StateId;

    /// The legal action in a slot, if there is one.
    fn action_in(&self, slot: Slot) -> Option<A>;

    /// The slot of a legal action.
    fn slot_of(&self, action: A) -> Option<Slot>;

    /// Appends every action, in order.
    fn list_all(&self, out: &mut Vec<(Slot, A)>);

    /// If the last step was taken in the state `since`, appends the actions whose features it may
    /// have changed, and returns true.
    fn list_changed(&self, since: StateId, out: &mut Vec<(Slot, A)>) -> bool;

    /// Appends the slots that the last step emptied.
    fn list_vanished(&self, out: &mut Vec<Slot>);
}

/// A priority queue of actions under any fixed value function.
///
/// Asked after every step of an environment that has [`Slots`], it values only the actions that
/// changed. Otherwise it values them all, and an action's slot is its index in
/// [`Env::actions_except_stop`].
#[derive(Clone, Debug, Default)]
pub struct ActionQueue {
    state: Option<StateId>,
    /// The latest value in each slot. An entry of the queue with any other value is out of date.
    values: Vec<f32>,
    /// The first state's entries, ascending. Most go out of date, and are cheaper to pop from a
    /// sorted list than from a heap.
    first: Vec<Rank>,
    /// The entries of the actions that have changed since.
    heap: BinaryHeap<Rank>,
}

/// An action with its slot and its value.
type InSlot<A> = (Slot, Valued<A>);

impl ActionQueue {
    /// The first action of greatest value. `evaluate` is given some slots and their actions, and
    /// appends a value for each.
    pub fn best<E: Env>(
        &mut self,
        env: &E,
        mut evaluate: impl FnMut(&[Slot], &[E::Action], &mut Vec<f32>) -> Result<(), Error>,
    ) -> Result<Option<InSlot<E::Action>>, Error> {
        let (mut listed, mut values, mut unzipped) =
            (Vec::new(), Vec::new(), (Vec::new(), Vec::new()));
        let mut rank = |listed: &[(Slot, E::Action)], ranks: &mut Vec<Rank>| {
            ranks.reserve(listed.len());
            listed.chunks(BATCH).try_for_each(|batch| {
                unzipped.0.clear();
                unzipped.1.clear();
                unzipped.extend(batch.iter().copied());
                evaluate(&unzipped.0, &unzipped.1, &mut values)?;
                Error::require_length("action values", batch.len(), values.len())?;
                let valued = batch.iter().zip(values.drain(..));
                ranks.extend(valued.map(|(&(slot, _), value)| Rank::new(value, slot)));
                Ok::<_, Error>(())
            })
        };
        let (known, mut ranks) = (self.state.take(), Vec::new());
        let Some(slots) = env.slots() else {
            listed.extend((0..).map(Slot).zip(env.actions_except_stop()));
            rank(&listed, &mut ranks)?;
            return Ok(ranks.into_iter().max().map(|top| entry(top, listed[top.slot().index()].1)));
        };
        if env.is_terminated() {
            return Ok(None);
        }

        if known.is_some_and(|known| slots.list_changed(known, &mut listed)) {
            rank(&listed, &mut ranks)?;
            self.remember(&ranks);
            self.heap.extend(ranks);
        } else if known != Some(slots.state_id()) {
            slots.list_all(&mut listed);
            rank(&listed, &mut ranks)?;
            self.values.resize(slots.slot_count(), 0.0);
            self.remember(&ranks);
            ranks.sort_unstable();
            self.first = ranks;
            self.heap.clear();
        }
        self.state = Some(slots.state_id());

        while let Some(&top) = self.first.last().max(self.heap.peek()) {
            let is_current = Rank::new(self.values[top.slot().index()], top.slot()) == top;
            match is_current.then(|| slots.action_in(top.slot())).flatten() {
                Some(action) => return Ok(Some(entry(top, action))),
                None if self.first.last() == Some(&top) => self.first.pop(),
                None => self.heap.pop(),
            };
        }
        Ok(None)
    }

    fn remember(&mut self, ranks: &[Rank]) {
        ranks.iter().for_each(|rank| self.values[rank.slot().index()] = rank.score());
    }
}

fn entry<A>(rank: Rank, action: A) -> (Slot, Valued<A>) {
    (rank.slot(), Valued { action, value: rank.score() })
}
