//! The cues that a model knows, and lists of them.

use corefgym_learn::net::Input;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

/// Many short lists, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    /// Push onto this, then [`close`](Self::close) the list.
    pub items: Vec<u32>,
    ends: Vec<usize>,
}

impl Lists {
    pub fn close(&mut self) {
        self.ends.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Where a list lies among all the items.
    #[inline]
    pub fn range(&self, list: usize) -> std::ops::Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.items[self.range(list)]
    }
}

/// Numbers the cues that a network has weights for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub(crate) struct Vocabulary {
    cues: Vec<u32>,
    numbers: HashMap<u32, u32>,
}

impl Vocabulary {
    /// The cues of at least `least` documents. One document's pet words teach nothing of others.
    pub fn of<'a>(documents: impl IntoIterator<Item = &'a Lists>, least: u32) -> Self {
        let mut counts = HashMap::<u32, u32>::new();
        for lists in documents {
            let mut seen = HashSet::new();
            lists
                .items
                .iter()
                .filter(|&&cue| seen.insert(cue))
                .for_each(|&cue| *counts.entry(cue).or_default() += 1);
        }
        let mut cues: Vec<u32> =
            counts.into_iter().filter(|&(_, count)| count >= least).map(|(cue, _)| cue).collect();
        cues.sort_unstable();
        cues.into()
    }

    pub fn len(&self) -> u32 {
        self.cues.len() as u32
    }

    /// Adds the inputs of those cues that it knows.
    pub fn inputs(&self, cues: impl Iterator<Item = u32>, out: &mut Vec<Input>) {
        out.extend(cues.filter_map(|cue| Some((*self.numbers.get(&cue)?, 1.0))));
    }

    /// Replaces each cue by its number, and drops those that it does not know.
    pub fn number(&self, lists: &mut Lists) {
        let (mut read, mut kept) = (0, 0);
        for end in &mut lists.ends {
            for at in read..*end {
                if let Some(&number) = self.numbers.get(&lists.items[at]) {
                    lists.items[kept] = number;
                    kept += 1;
                }
            }
            read = std::mem::replace(end, kept);
        }
        lists.items.truncate(kept);
    }
}

impl From<Vec<u32>> for Vocabulary {
    fn from(cues: Vec<u32>) -> Self {
        Self { numbers: cues.iter().copied().zip(0..).collect(), cues }
    }
}

impl From<Vocabulary> for Vec<u32> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.cues
    }
}
