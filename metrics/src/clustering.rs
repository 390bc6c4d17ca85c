//! A partition of items.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

/// A partition of the items `0..n`.
///
/// A cluster's id is its first item, so equal partitions compare and hash equal however they were
/// labelled or built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub struct Clustering {
    ids: Vec<u32>,
}

impl Clustering {
    /// Every item in a cluster of its own.
    pub fn singletons(items: usize) -> Self {
        Self { ids: (0..items as u32).collect() }
    }

    /// Items with equal labels share a cluster.
    pub fn from_labels<L: Hash + Eq>(labels: impl IntoIterator<Item = L>) -> Self {
        let mut first_with_label = HashMap::new();
        let ids =
            (0..).zip(labels).map(|(item, label)| *first_with_label.entry(label).or_insert(item));
        Self { ids: ids.collect() }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The cluster id of each item.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// The number of clusters, singletons included.
    pub fn cluster_count(&self) -> usize {
        (0..).zip(&self.ids).filter(|&(item, &id)| item == id).count()
    }

    /// The members of each cluster, all in ascending order.
    pub fn clusters(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.len()];
        for (item, &id) in (0..).zip(&self.ids) {
            members[id as usize].push(item);
        }
        members.retain(|cluster| !cluster.is_empty());
        members
    }
}

impl From<Vec<u32>> for Clustering {
    fn from(labels: Vec<u32>) -> Self {
        Self::from_labels(labels)
    }
}

impl From<Clustering> for Vec<u32> {
    fn from(clustering: Clustering) -> Self {
        clustering.ids
    }
}
