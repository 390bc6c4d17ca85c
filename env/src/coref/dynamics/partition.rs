//! The current clusters.

use corefgym_metrics::Clustering;

use crate::{Action, Illegal};

/// A partition under merges, in O(n log n) over an episode.
///
/// A cluster's id is its first item. Methods that take an item panic if there is no such item.
// Inside the crate a cluster also has a *root*, the item that stands for it. The larger side of a
// merge keeps its root, so that only the smaller side is relabelled.
#[derive(Clone, Debug, Default)]
pub struct Partition {
    roots: Vec<u32>,
    /// Each cluster's members form a ring.
    next: Vec<u32>,
    /// By root.
    sizes: Vec<u32>,
    /// By root.
    ids: Vec<u32>,
    pub(crate) counts: Counts,
}

/// The numbers that sum up a partition.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub clusters: u32,
    pub singletons: u32,
    /// The size of the largest cluster.
    pub largest: u32,
}

/// Two clusters about to merge, by root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roots {
    pub larger: u32,
    pub smaller: u32,
}

impl Partition {
    pub(crate) fn reset(&mut self, items: u32) {
        for labels in [&mut self.roots, &mut self.next, &mut self.ids] {
            labels.clear();
            labels.extend(0..items);
        }
        self.sizes.clear();
        self.sizes.resize(items as usize, 1);
        self.counts = Counts { clusters: items, singletons: items, largest: items.min(1) };
    }

    /// The number of clusters, singletons included.
    #[inline]
    pub fn cluster_count(&self) -> u32 {
        self.counts.clusters
    }

    /// The number of items.
    #[inline]
    pub fn items(&self) -> u32 {
        self.roots.len() as u32
    }

    #[inline]
    pub(crate) fn root(&self, item: u32) -> u32 {
        self.roots[item as usize]
    }

    /// The id of the item's cluster.
    #[inline]
    pub fn id(&self, item: u32) -> u32 {
        self.ids[self.root(item) as usize]
    }

    /// Whether `item` is the id of a cluster.
    #[inline]
    pub fn is_id(&self, item: u32) -> bool {
        item < self.items() && self.id(item) == item
    }

    /// The size of the item's cluster.
    #[inline]
    pub fn size(&self, item: u32) -> u32 {
        self.sizes[self.root(item) as usize]
    }

    /// The next member of the item's cluster, round a ring.
    #[inline(always)]
    pub(crate) fn next(&self, item: u32) -> u32 {
        self.next[item as usize]
    }

    /// The members of the item's cluster, in no fixed order.
    pub fn members(&self, item: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(item), move |&member| {
            Some(self.next[member as usize]).filter(|&next| next != item)
        })
    }

    /// The roots of two items' clusters, the same whichever item comes first.
    #[inline]
    pub(crate) fn roots(&self, a: u32, b: u32) -> Roots {
        let [a, b] = [a, b].map(|item| (self.size(item), self.root(item)));
        Roots { larger: a.max(b).1, smaller: a.min(b).1 }
    }

    /// The counts once two clusters have merged.
    #[inline]
    pub(crate) fn counts_after(&self, roots: Roots) -> Counts {
        let [a, b] = [roots.larger, roots.smaller].map(|root| self.sizes[root as usize]);
        Counts {
            clusters: self.counts.clusters - 1,
            singletons: self.counts.singletons - u32::from(a == 1) - u32::from(b == 1),
            largest: self.counts.largest.max(a + b),
        }
    }

    /// Passes if `a` and `b` are the ids of two different clusters.
    #[inline]
    pub(crate) fn check_ids(&self, a: u32, b: u32) -> Result<(), Illegal> {
        match [a, b].into_iter().find(|&id| !self.is_id(id)) {
            Some(id) => Err(Illegal::NoSuchCluster(id)),
            None if a == b => Err(Illegal::SameCluster),
            None => Ok(()),
        }
    }

    /// The merge of the clusters of two items. An item out of range stays, for a check to refuse.
    pub(crate) fn merge_of(&self, a: u32, b: u32) -> Action {
        let [a, b] = [a, b].map(|item| if item < self.items() { self.id(item) } else { item });
        Action::Merge(a, b)
    }

    pub(crate) fn merge(&mut self, roots: Roots) {
        self.counts = self.counts_after(roots);
        let (larger, smaller) = (roots.larger as usize, roots.smaller as usize);
        let mut member = smaller;
        for _ in 0..self.sizes[smaller] {
            self.roots[member] = roots.larger;
            member = self.next[member] as usize;
        }
        self.next.swap(larger, smaller);

        self.sizes[larger] += self.sizes[smaller];
        self.ids[larger] = self.ids[larger].min(self.ids[smaller]);
    }

    /// The clusters.
    pub fn clustering(&self) -> Clustering {
        Clustering::from_labels(&self.roots)
    }
}
