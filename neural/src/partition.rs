//! Disjoint sets of small numbers, each named by its least member.

use std::cell::Cell;

#[derive(Debug)]
pub(crate) struct Partition(Vec<Cell<u32>>);

impl Partition {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).map(Cell::new).collect())
    }

    pub fn find(&self, mut member: u32) -> u32 {
        let parent = |member: u32| &self.0[member as usize];
        while parent(member).get() != member {
            // Path halving.
            parent(member).set(parent(parent(member).get()).get());
            member = parent(member).get();
        }
        member
    }

    /// Unites two members' sets. If those differed, returns their names, the surviving one first.
    pub fn join(&mut self, a: u32, b: u32) -> Option<[u32; 2]> {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize].set(a.min(b));
        (a != b).then_some([a.min(b), a.max(b)])
    }
}
