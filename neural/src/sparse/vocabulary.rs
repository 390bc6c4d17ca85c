//! The features that a model knows.

use std::ops::Range;

use corefgym_learn::net::Input;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Lists;

/// Numbers the features that a network has weights for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub(crate) struct Vocabulary {
    features: Vec<u32>,
    numbers: HashMap<u32, u32>,
}

impl Vocabulary {
    /// `min_documents`, lowered for a small corpus. `sources` is as [`sources`](crate::sources) gives.
    pub fn threshold(min_documents: u32, sources: &[usize]) -> u32 {
        let whole = sources.iter().enumerate().filter(|&(at, &source)| at == source).count();
        min_documents.min(whole.div_ceil(8) as u32).max(1)
    }

    /// The features that occur in at least `least` source documents. Rarer ones would only be
    /// memorised.
    pub fn of<'a>(documents: impl Iterator<Item = (usize, &'a Lists)>, least: u32) -> Self {
        let mut documents = Vec::from_iter(documents);
        documents.sort_by_key(|it| it.0);
        let mut counts = HashMap::<u32, u32>::new();
        for copies in documents.chunk_by(|a, b| a.0 == b.0) {
            let mut seen = HashSet::new();
            let features = copies.iter().flat_map(|it| &it.1.items).filter(|&&it| seen.insert(it));
            features.for_each(|&feature| *counts.entry(feature).or_default() += 1);
        }
        let mut features: Vec<u32> = counts
            .into_iter()
            .filter(|&(_, count)| count >= least)
            .map(|(feature, _)| feature)
            .collect();
        features.sort_unstable();
        features.into()
    }

    pub fn len(&self) -> u32 {
        self.features.len() as u32
    }

    /// Empties `features`, and adds the inputs of those that it knows.
    pub fn inputs(&self, features: &mut Vec<u32>, out: &mut Vec<Input>) {
        let all = 0..features.len();
        let kept = self.number_within(features, all, 0);
        out.extend(features.drain(..).take(kept).map(|number| (number, 1.0)));
    }

    /// Replaces each feature by its number, and drops those that it does not know.
    pub fn number(&self, lists: &mut Lists) {
        let (mut read, mut kept) = (0, 0);
        for end in &mut lists.ends {
            kept = self.number_within(&mut lists.items, read..*end, kept);
            read = std::mem::replace(end, kept);
        }
        lists.items.truncate(kept);
    }

    /// Writes the numbers of the known features in `range` from `start` on, and returns their end.
    #[inline]
    fn number_within(&self, items: &mut [u32], range: Range<usize>, start: usize) -> usize {
        range.fold(start, |end, at| match self.numbers.get(&items[at]) {
            Some(&number) => {
                items[end] = number;
                end + 1
            }
            None => end,
        })
    }
}

impl From<Vec<u32>> for Vocabulary {
    fn from(features: Vec<u32>) -> Self {
        Self { numbers: features.iter().copied().zip(0..).collect(), features }
    }
}

impl From<Vocabulary> for Vec<u32> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.features
    }
}
