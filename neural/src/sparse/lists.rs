//! Many short lists in one allocation.

use std::ops::Range;

/// Many short lists, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    /// Push onto this, then [`close`](Self::close) the list.
    pub items: Vec<u32>,
    pub(super) ends: Vec<usize>,
}

impl Lists {
    /// `count` lists, from items that each name their list. Each list keeps its items' order.
    pub fn grouped(count: usize, items: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let (mut ends, mut total) = (vec![0; count], 0);
        items.clone().for_each(|(list, _)| ends[list as usize] += 1);
        // Each end begins at its list's start, and moves as the list fills.
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut lists = Self { items: vec![0; total], ends };
        for (list, item) in items {
            lists.items[lists.ends[list as usize]] = item;
            lists.ends[list as usize] += 1;
        }
        lists
    }

    pub fn close(&mut self) {
        self.ends.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Where a list lies among all the items.
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.items[self.range(list)]
    }
}
