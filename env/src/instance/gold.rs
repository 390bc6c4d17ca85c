//! An instance's answer, indexed for rewards.

use corefgym_metrics::{Clustering, Contingency, KeySums, ResponseSums};

use crate::Singletons;

pub(crate) struct Gold {
    pub clustering: Clustering,
    /// By entity id, counting missed items.
    pub sizes: Vec<u32>,
    /// The next item of the same entity among the instance's own.
    next: Vec<Option<u32>>,
    /// The totals before any merge, with singletons dropped and kept.
    start: [(KeySums, ResponseSums); 2],
}

impl Gold {
    pub fn new(clustering: Clustering, items: usize) -> Self {
        let table = Contingency::between(&clustering, &Clustering::singletons(items));
        let (mut next, mut last) = (vec![None; items], vec![None; items]);
        for (item, &entity) in clustering.ids()[..items].iter().enumerate().rev() {
            next[item] = last[entity as usize].replace(item as u32);
        }
        let (sizes, kept) = (table.key_sizes().to_vec(), table.sums());
        Self { clustering, sizes, next, start: [table.without_singletons().sums(), kept] }
    }

    #[inline]
    pub fn entity(&self, item: u32) -> u32 {
        self.clustering.ids()[item as usize]
    }

    /// The instance's items of an entity that has some.
    pub fn members(&self, entity: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(entity), |&item| self.next[item as usize])
    }

    pub fn start(&self, singletons: Singletons) -> (KeySums, ResponseSums) {
        self.start[usize::from(singletons == Singletons::Keep)]
    }
}
