//! The current clusters.

use corefgym_metrics::Clustering;

/// A partition under merges, in O(n log n) over an episode.
///
/// Users know a cluster by its id, its first item. Caches know it by its *root*, the item that
/// stands for it, which the larger side of a merge keeps so that only the smaller is relabelled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Partition {
    roots: Vec<u32>,
    /// Each cluster's members form a ring.
    next: Vec<u32>,
    /// By root.
    sizes: Vec<u32>,
    /// By root.
    ids: Vec<u32>,
    pub clusters: u32,
    pub singletons: u32,
    pub largest: u32,
}

/// Two clusters about to merge, by root.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roots {
    pub larger: u32,
    pub smaller: u32,
}

impl Partition {
    pub fn reset(&mut self, items: u32) {
        for labels in [&mut self.roots, &mut self.next, &mut self.ids] {
            labels.clear();
            labels.extend(0..items);
        }
        self.sizes.clear();
        self.sizes.resize(items as usize, 1);
        (self.clusters, self.singletons, self.largest) = (items, items, items.min(1));
    }

    #[inline]
    pub fn items(&self) -> u32 {
        self.roots.len() as u32
    }

    #[inline]
    pub fn root(&self, item: u32) -> u32 {
        self.roots[item as usize]
    }

    /// The id of the item's cluster.
    #[inline]
    pub fn id(&self, item: u32) -> u32 {
        self.ids[self.root(item) as usize]
    }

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
    pub fn next(&self, item: u32) -> u32 {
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
    pub fn roots(&self, a: u32, b: u32) -> Roots {
        let [a, b] = [a, b].map(|item| (self.size(item), self.root(item)));
        Roots { larger: a.max(b).1, smaller: a.min(b).1 }
    }

    pub fn merge(&mut self, roots: Roots) {
        let (larger, smaller) = (roots.larger as usize, roots.smaller as usize);
        let mut member = smaller;
        for _ in 0..self.sizes[smaller] {
            self.roots[member] = roots.larger;
            member = self.next[member] as usize;
        }
        self.next.swap(larger, smaller);
        self.singletons -= u32::from(self.sizes[larger] == 1) + u32::from(self.sizes[smaller] == 1);
        self.sizes[larger] += self.sizes[smaller];
        self.ids[larger] = self.ids[larger].min(self.ids[smaller]);
        self.largest = self.largest.max(self.sizes[larger]);
        self.clusters -= 1;
    }

    pub fn clustering(&self) -> Clustering {
        Clustering::from_labels(&self.roots)
    }
}
