//! Pairs of clusters that may never merge.

use crate::Pair;

/// Cannot-link constraints between clusters. A merged cluster inherits those of both its parts.
#[derive(Clone, Debug, Default)]
pub(crate) struct CannotLink {
    /// For each cluster id, the sorted ids that it may not merge with. It stays empty until there
    /// is a constraint, so that episodes without any pay nothing.
    partners: Vec<Vec<u32>>,
}

impl CannotLink {
    #[inline]
    pub fn clear(&mut self) {
        self.partners.clear();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.partners.is_empty()
    }

    /// The clusters that cluster `id` may not merge with.
    #[inline(always)]
    pub fn of(&self, id: u32) -> &[u32] {
        self.partners.get(id as usize).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn contains(&self, a: u32, b: u32) -> bool {
        !self.is_empty() && self.of(a).binary_search(&b).is_ok()
    }

    pub fn insert(&mut self, ids: Pair) {
        if self.partners.len() <= ids.second as usize {
            self.partners.resize(ids.second as usize + 1, Vec::new());
        }
        for (id, partner) in [(ids.first, ids.second), (ids.second, ids.first)] {
            let partners = &mut self.partners[id as usize];
            if let Err(place) = partners.binary_search(&partner) {
                partners.insert(place, partner);
            }
        }
    }

    /// Follows a merge, in which `ids.first` takes over from `ids.second`.
    #[inline]
    pub fn merge(&mut self, ids: Pair) {
        let Some(inherited) = self.partners.get_mut(ids.second as usize) else { return };
        for partner in std::mem::take(inherited) {
            self.partners[partner as usize].retain(|&id| id != ids.second);
            self.insert(Pair::new(ids.first, partner));
        }
    }

    /// Every constraint, in order.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + '_ {
        (0..).zip(&self.partners).flat_map(|(first, partners)| {
            let later = partners.iter().filter(move |&&second| first < second);
            later.map(move |&second| Pair { first, second })
        })
    }
}
