//! Strings as numbers, and short lists of them that compare quickly.

use hashbrown::HashMap;
use smallvec::SmallVec;

/// Numbers strings in order of appearance.
#[derive(Clone, Debug, Default)]
pub(super) struct Interner {
    ids: HashMap<Box<str>, u32>,
    strings: Vec<Box<str>>,
}

impl Interner {
    pub fn id(&mut self, string: &str) -> u32 {
        if let Some(&id) = self.ids.get(string) {
            return id;
        }
        let id = self.strings.len() as u32;
        self.ids.insert(string.into(), id);
        self.strings.push(string.into());
        id
    }

    pub fn string(&self, id: u32) -> &str {
        &self.strings[id as usize]
    }
}

/// A short list of words, as ids that [`Analysis::string`](crate::Analysis::string) spells out,
/// or of other small values. A signature settles most comparisons without reading the lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Ids<T = u32> {
    signature: u128,
    items: SmallVec<T, 4>,
}

impl<T> Default for Ids<T> {
    fn default() -> Self {
        Self { signature: 0, items: SmallVec::new() }
    }
}

fn bit(item: impl Into<u32>) -> u128 {
    1 << (item.into() % u128::BITS)
}

impl<T: Copy + Eq + Into<u32>> Ids<T> {
    /// The items, in their order in the text or the lexicon.
    pub fn as_slice(&self) -> &[T] {
        &self.items
    }

    /// Whether the list has no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.signature == 0
    }

    /// Whether the list has this item.
    #[inline]
    pub fn contains(&self, item: T) -> bool {
        self.signature & bit(item) != 0 && self.items.contains(&item)
    }

    /// Whether the lists have an item in common.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.signature & other.signature != 0 && self.items.iter().any(|&item| other.contains(item))
    }

    /// Whether `other` has every item of this list.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.signature & !other.signature == 0
            && self.items.iter().all(|item| other.items.contains(item))
    }

    /// Whether this list is not empty and occurs unbroken in `other`.
    #[inline]
    pub fn is_run_of(&self, other: &Self) -> bool {
        (self.signature & !other.signature == 0) & !self.is_empty()
            && other.items.windows(self.items.len()).any(|run| *run == *self.items)
    }
}

impl<T: Copy + Into<u32>> FromIterator<T> for Ids<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items: SmallVec<T, 4> = items.into_iter().collect();
        Self { signature: items.iter().fold(0, |bits, &item| bits | bit(item)), items }
    }
}
