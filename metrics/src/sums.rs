//! MUC, B³, LEA and link counts as sums over table cells.
//!
//! A cell adds an [`Overlap`] to its response cluster, and a cluster adds [`ResponseSums`] to the
//! document. Scorers add them all up; a reward subtracts the two clusters that a merge ends and
//! adds the one that it makes. Both then read the metrics off the same formulas.

use std::ops::{AddAssign, SubAssign};

use crate::links::pairs;
use crate::{Links, Ratio, Tally};

/// Defines a struct of `f64` sums that adds and subtracts field by field.
macro_rules! sums {
    ($(#[$doc:meta])* $name:ident { $($field:ident),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name {
            $($field: f64),+
        }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)+
            }
        }

        impl SubAssign for $name {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                $(self.$field -= other.$field;)+
            }
        }
    };
}

sums! {
    /// What a response cluster shares with the key, summed over the entities that it overlaps.
    Overlap { tree_links, links, squares, b3_recall, lea_recall, key_singletons }
}

sums! {
    /// Totals over response clusters.
    ResponseSums {
        clusters, mentions, links, shared_tree_links, shared_links,
        b3_precision, b3_recall, lea_precision, lea_recall
    }
}

sums! {
    /// Totals over key entities.
    KeySums { entities, mentions, links }
}

impl Overlap {
    /// An overlap of `shared` mentions with an entity of `entity_size` mentions.
    #[inline]
    pub fn new(shared: u32, entity_size: u32) -> Self {
        let (count, size) = (f64::from(shared), f64::from(entity_size));
        Self {
            tree_links: f64::from(shared.saturating_sub(1)),
            links: pairs(shared),
            squares: count * count,
            b3_recall: count * count / size,
            lea_recall: size * Ratio::new(pairs(shared), pairs(entity_size)).value(),
            key_singletons: f64::from(shared == 1 && entity_size == 1),
        }
    }
}

impl KeySums {
    /// The totals of one entity.
    pub(crate) fn of_entity(size: u32) -> Self {
        Self { entities: 1.0, mentions: f64::from(size), links: pairs(size) }
    }

    /// The number of entities.
    pub fn entities(&self) -> f64 {
        self.entities
    }
}

impl ResponseSums {
    /// The totals of one cluster of `size` mentions, given the sum of its overlaps.
    #[inline]
    pub fn of_cluster(size: u32, overlap: Overlap) -> Self {
        let mentions = f64::from(size);
        // In LEA a singleton links to itself, rightly only if its counterpart is a singleton too.
        let self_link = if size == 1 { overlap.key_singletons } else { 0.0 };
        Self {
            clusters: 1.0,
            mentions,
            links: pairs(size),
            shared_tree_links: overlap.tree_links,
            shared_links: overlap.links,
            b3_precision: overlap.squares / mentions,
            b3_recall: overlap.b3_recall,
            lea_precision: self_link + mentions * Ratio::new(overlap.links, pairs(size)).value(),
            lea_recall: self_link + overlap.lea_recall,
        }
    }

    /// The number of clusters.
    pub fn clusters(&self) -> f64 {
        self.clusters
    }

    /// MUC (Vilain and others, 1995).
    pub fn muc(&self, key: &KeySums) -> Tally {
        Tally::shared(
            self.shared_tree_links,
            self.mentions - self.clusters,
            key.mentions - key.entities,
        )
    }

    /// B³ (Bagga and Baldwin, 1998).
    pub fn b3(&self, key: &KeySums) -> Tally {
        self.per_mention(self.b3_precision, self.b3_recall, key)
    }

    /// LEA (Moosavi and Strube, 2016).
    pub fn lea(&self, key: &KeySums) -> Tally {
        self.per_mention(self.lea_precision, self.lea_recall, key)
    }

    /// Link counts, where the two sides have `mentions` distinct mentions between them.
    #[inline]
    pub fn links(&self, key: &KeySums, mentions: u32) -> Links {
        Links {
            shared: self.shared_links,
            key: key.links,
            response: self.links,
            pairs: pairs(mentions),
        }
    }

    fn per_mention(&self, precision: f64, recall: f64, key: &KeySums) -> Tally {
        Tally {
            precision: Ratio::new(precision, self.mentions),
            recall: Ratio::new(recall, key.mentions),
        }
    }
}
