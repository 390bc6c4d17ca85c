//! What a reward sees: the contingency table before and after an action.

use std::cell::OnceCell;

use corefgym_metrics::{Contingency, Links, ResponseSums, Tally};

use super::alignment;
use crate::Action;
use crate::Partition;
use crate::reward::contingency::{IncrementalContingency, MergeEffect};

/// One action's effect on the agreement with the gold clusters.
pub struct Transition<'a> {
    pub(crate) contingency: &'a IncrementalContingency,
    pub(crate) partition: &'a Partition,
    /// `None` unless the action is a merge.
    pub(crate) effect: Option<MergeEffect>,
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

    /// All pairs across the two merged clusters, candidates or not. Other actions link none.
    #[inline]
    pub fn new_pairs(&self) -> NewPairs {
        self.effect.map_or(NewPairs::default(), |MergeEffect { roots, right_pairs, .. }| {
            let pairs = u64::from(self.partition.size(roots.larger))
                * u64::from(self.partition.size(roots.smaller));
            NewPairs { right: right_pairs, wrong: pairs - right_pairs }
        })
    }

    /// The table before the action.
    #[inline]
    pub fn before(&self) -> Table<'_> {
        Table { contingency: self.contingency, partition: self.partition, merge: None }
    }

    /// The table after the action.
    #[inline]
    pub fn after(&self) -> Table<'_> {
        Table {
            merge: self.effect.as_ref().map(|effect| (effect, &self.aligned_after)),
            ..self.before()
        }
    }
}

/// The contingency table of a clustering against the gold one, under the environment's convention
/// for singletons. Its metrics cost O(1), except where noted.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub(crate) contingency: &'a IncrementalContingency,
    pub(crate) partition: &'a Partition,
    /// A merge to count as taken.
    pub(crate) merge: Option<(&'a MergeEffect, &'a OnceCell<f64>)>,
}

impl Table<'_> {
    #[inline]
    fn totals(&self) -> &ResponseSums {
        self.merge.map_or(&self.contingency.totals, |(effect, _)| &effect.totals)
    }

    /// Counts of linked pairs, which do not depend on the convention for singletons.
    #[inline]
    pub fn links(&self) -> Links {
        self.totals().links(&self.contingency.key, self.contingency.gold.clustering.len() as u32)
    }

    /// MUC.
    pub fn muc(&self) -> Tally {
        self.totals().muc(&self.contingency.key)
    }

    /// B³.
    pub fn b3(&self) -> Tally {
        self.totals().b3(&self.contingency.key)
    }

    /// LEA.
    pub fn lea(&self) -> Tally {
        self.totals().lea(&self.contingency.key)
    }

    /// CEAF-e. It re-aligns the clusters and entities that overlaps connect to the merge.
    pub fn ceaf_e(&self) -> Tally {
        let Self { contingency, partition, merge } = *self;
        let before = *contingency.aligned.get_or_init(|| alignment::total(contingency, partition));
        let aligned = merge.map_or(before, |(effect, after)| {
            *after.get_or_init(|| before + alignment::gain(contingency, partition, effect.roots))
        });
        Tally::shared(aligned, self.totals().clusters(), contingency.key.entities())
    }

    /// Every cell, singletons included, for a similarity that needs more than the totals. O(n log n).
    pub fn contingency(&self) -> Contingency {
        let mut partition = self.partition.clone();
        if let Some((effect, _)) = self.merge {
            partition.merge(effect.roots);
        }
        Contingency::between(&self.contingency.gold.clustering, &partition.clustering())
    }
}

impl std::fmt::Debug for Transition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Transition")
            .field("action", &self.action)
            .field("new_pairs", &self.new_pairs())
            .field("terminates", &self.terminates)
            .finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("links", &self.links()).finish_non_exhaustive()
    }
}
