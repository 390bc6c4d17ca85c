//! What a reward sees: the contingency table before and after an action.

use std::cell::OnceCell;

use corefgym_metrics::{Contingency, Links, ResponseSums, Tally};

use crate::ledger::{Ledger, Posting};
use crate::partition::Partition;
use crate::{Action, alignment};

/// One action's effect on the agreement with the gold clusters.
pub struct Transition<'a> {
    pub(crate) ledger: &'a Ledger,
    pub(crate) partition: &'a Partition,
    /// `None` for `Stop`.
    pub(crate) posting: Option<Posting>,
    pub(crate) aligned_after: OnceCell<f64>,
    pub(crate) action: Action,
    pub(crate) terminates: bool,
}

/// The pairs of items that a merge links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NewPairs {
    /// Those of one entity.
    pub right: u64,
    /// Those of two.
    pub wrong: u64,
}

impl Transition<'_> {
    /// The action.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Whether the action terminates the episode. Truncation does not count.
    pub fn terminates(&self) -> bool {
        self.terminates
    }

    /// All pairs across the two merged clusters, candidates or not. None for `Stop`.
    #[inline]
    pub fn new_pairs(&self) -> NewPairs {
        self.posting.map_or(NewPairs::default(), |Posting { roots, right_pairs, .. }| {
            let pairs = u64::from(self.partition.size(roots.larger))
                * u64::from(self.partition.size(roots.smaller));
            NewPairs { right: right_pairs, wrong: pairs - right_pairs }
        })
    }

    /// The table before the action.
    #[inline]
    pub fn before(&self) -> Table<'_> {
        Table { ledger: self.ledger, partition: self.partition, merge: None }
    }

    /// The table after the action.
    #[inline]
    pub fn after(&self) -> Table<'_> {
        Table {
            merge: self.posting.as_ref().map(|posting| (posting, &self.aligned_after)),
            ..self.before()
        }
    }
}

/// The contingency table of a clustering against the gold one, under the environment's convention
/// for singletons. Its metrics cost O(1), except where noted.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub(crate) ledger: &'a Ledger,
    pub(crate) partition: &'a Partition,
    /// A merge to count as taken.
    pub(crate) merge: Option<(&'a Posting, &'a OnceCell<f64>)>,
}

impl Table<'_> {
    #[inline]
    fn totals(&self) -> &ResponseSums {
        self.merge.map_or(&self.ledger.totals, |(posting, _)| &posting.totals)
    }

    /// Counts of linked pairs, which do not depend on the convention for singletons.
    #[inline]
    pub fn links(&self) -> Links {
        self.totals().links(&self.ledger.key, self.ledger.gold.clustering.len() as u32)
    }

    /// MUC.
    pub fn muc(&self) -> Tally {
        self.totals().muc(&self.ledger.key)
    }

    /// B³.
    pub fn b3(&self) -> Tally {
        self.totals().b3(&self.ledger.key)
    }

    /// LEA.
    pub fn lea(&self) -> Tally {
        self.totals().lea(&self.ledger.key)
    }

    /// CEAF-e. It re-aligns the clusters and entities that overlaps connect to the merge.
    pub fn ceaf_e(&self) -> Tally {
        let Self { ledger, partition, merge } = *self;
        let before = *ledger.aligned.get_or_init(|| alignment::total(ledger, partition));
        let aligned = merge.map_or(before, |(posting, after)| {
            *after.get_or_init(|| before + alignment::gain(ledger, partition, posting.roots))
        });
        Tally::shared(aligned, self.totals().clusters(), ledger.key.entities())
    }

    /// Every cell, singletons included, for a similarity that needs more than the totals. O(n log n).
    pub fn contingency(&self) -> Contingency {
        let mut partition = self.partition.clone();
        if let Some((posting, _)) = self.merge {
            partition.merge(posting.roots);
        }
        Contingency::between(&self.ledger.gold.clustering, &partition.clustering())
    }
}
