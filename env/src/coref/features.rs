//! What an agent may look at. All of it comes from the dynamics, which know nothing of gold.

use std::fmt;

use ndarray::Array2;

use super::action::with_reject_and_stop;
use super::dynamics::partition::Counts;
use crate::{Action, CorefEnv, Row, Schema, Slot};

/// The names of the entries of [`CorefEnv::state_vector`].
pub const STATE_NAMES: [&str; 6] = [
    "log_items",
    "clusters_left",
    "steps_left",
    "singleton_share",
    "largest_share",
    "merged_share",
];

impl CorefEnv {
    /// The current instance's feature columns.
    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.now.dynamics.instance.schema
    }

    /// The number of [rows](Self::rows).
    #[inline]
    pub fn merge_count(&self) -> usize {
        if self.is_terminated() { 0 } else { self.now.dynamics.merge_count() }
    }

    /// A row for each merge, by [`Slot`]. There are none after termination. After truncation they
    /// remain, so that an agent can bootstrap from them.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let dynamics = &self.now.dynamics;
        dynamics.merges(Slot(0)).take(self.merge_count()).map(|merge| dynamics.row(merge))
    }

    /// The merges in the order of their rows, then their rejections and `Stop` where those are on.
    /// Like the rows, they remain after truncation.
    pub fn legal_actions(&self) -> Vec<Action> {
        let merges = self.now.dynamics.merges(Slot(0)).take(self.merge_count());
        let (merges, rules) = (merges.map(|merge| merge.action()).collect(), &self.rules);
        with_reject_and_stop(merges, rules.reject_action, rules.stop_action)
    }

    /// The row of a merge, or of the merge that an action rejects. `None` for `Stop`, and for clusters that cannot merge.
    #[inline]
    pub fn row(&self, action: Action) -> Option<Row<'_>> {
        let [a, b] = action.clusters()?;
        self.row_at(self.now.dynamics.slot(a, b).ok()?)
    }

    /// The row in a slot, unless that has vanished.
    #[inline]
    pub fn row_at(&self, slot: Slot) -> Option<Row<'_>> {
        let dynamics = &self.now.dynamics;
        dynamics.merge_at(slot).map(|merge| dynamics.row(merge))
    }

    /// The [rows](Self::rows) in dense form, with the columns of [`Schema::dense_names`].
    pub fn dense_rows(&self) -> Array2<f32> {
        let mut matrix = Array2::zeros((self.merge_count(), self.schema().width()));
        for (row, mut out) in self.rows().zip(matrix.rows_mut()) {
            row.write_dense(out.as_slice_mut().expect("a new matrix has contiguous rows"));
        }
        matrix
    }

    /// A summary of the whole state, each entry from 0 to 1: see [`STATE_NAMES`].
    ///
    /// The first is log₂(1 + n) / 32. The others are shares of the n items: clusters,
    /// [steps left](Self::steps_left), singletons, the largest cluster's size, and merged clusters.
    pub fn state_vector(&self) -> [f32; STATE_NAMES.len()] {
        self.summarize(self.now.dynamics.partition.counts, self.steps(), self.is_terminated())
    }

    #[inline]
    pub(super) fn summarize(
        &self,
        counts: Counts,
        steps: u32,
        terminated: bool,
    ) -> [f32; STATE_NAMES.len()] {
        let items = self.now.dynamics.partition.items();
        let share = |count: u32| count as f32 / items.max(1) as f32;
        [
            (1.0 + items as f32).log2() / 32.0,
            share(counts.clusters),
            share(if terminated { 0 } else { self.steps_left_at(counts.clusters, steps) }),
            share(counts.singletons),
            share(counts.largest),
            share(counts.clusters - counts.singletons),
        ]
    }
}

/// A heading, then a line for each cluster of more than one item, with the items' labels.
impl fmt::Display for CorefEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = &self.now.dynamics.instance.labels;
        let end = match (self.is_terminated(), self.is_truncated()) {
            (true, _) => ", terminated",
            (_, true) => ", truncated",
            _ => "",
        };
        write!(
            f,
            "step {}: {} items in {} clusters{end}",
            self.steps(),
            self.item_count(),
            self.cluster_count()
        )?;
        for cluster in self.clustering().clusters().iter().filter(|cluster| cluster.len() > 1) {
            let label = |&item: &u32| {
                labels.get(item as usize).cloned().unwrap_or_else(|| item.to_string())
            };
            write!(
                f,
                "\n{:>5}: {}",
                cluster[0],
                cluster.iter().map(label).collect::<Vec<_>>().join(" | ")
            )?;
        }
        Ok(())
    }
}
