//! The flat arrays that observations are written to.

use crate::{Error, Observer};

/// The sizes of one observation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The rows of `features`, padding included.
    pub rows: usize,
    /// The features in a row.
    pub width: usize,
    /// Whether each row is a merge, whose two clusters are shown.
    pub has_clusters: bool,
    /// The entries of `mask`.
    pub actions: usize,
    /// The features of the state.
    pub state: usize,
    /// The nodes of the graph, padding included. Without a graph there are none.
    pub nodes: usize,
    /// The features of a node.
    pub node_width: usize,
}

impl Layout {
    /// The length of each array, in the order of the fields of [`Observations`].
    #[inline]
    fn lengths(self) -> [usize; 7] {
        let Self { rows, width, has_clusters, actions, state, nodes, node_width } = self;
        let clusters = if has_clusters { 2 * rows } else { 0 };
        [rows * width, clusters, actions, state, nodes * node_width, nodes, nodes]
    }

    /// About the bytes of one observation.
    pub fn bytes(self) -> u64 {
        self.lengths().iter().map(|&length| 4 * length as u64).sum()
    }
}

/// Where observations are written: one, or a batch of them end to end.
///
/// Each takes the lengths given here, in the terms of its [`Layout`]. Arrays that a layout lacks are
/// empty, as they are by default.
#[derive(Debug, Default)]
pub struct Observations<'a> {
    /// `rows` × `width`: the features of each action on offer. Padding is 0.
    pub features: &'a mut [f32],
    /// `rows` × 2: the ids of each merge's clusters, which are the graph's edges. Padding is −1.
    pub clusters: &'a mut [i32],
    /// Whether each action is legal. After termination the last is set, so that no mask is empty.
    pub mask: &'a mut [bool],
    /// The features of the state.
    pub state: &'a mut [f32],
    /// `nodes` × `node_width`: in the row of each cluster's id, its size and then the mean features
    /// of its items. Other rows are 0.
    pub nodes: &'a mut [f32],
    /// The id of each item's cluster. Padding is −1.
    pub labels: &'a mut [i32],
    /// Whether the last step or reset changed each node's row.
    pub changed: &'a mut [bool],
}

impl<'a> Observations<'a> {
    /// Passes if each array holds exactly `count` observations.
    #[inline]
    pub(crate) fn check(&self, layout: Layout, count: usize) -> Result<(), Error> {
        let found = [
            ("feature values", self.features.len()),
            ("cluster ids", self.clusters.len()),
            ("mask entries", self.mask.len()),
            ("state entries", self.state.len()),
            ("node values", self.nodes.len()),
            ("labels", self.labels.len()),
            ("flags of change", self.changed.len()),
        ];
        let mut arrays = found.into_iter().zip(layout.lengths());
        arrays
            .try_for_each(|((what, found), each)| Error::require_length(what, count * each, found))
    }

    /// Splits off the first observation of a batch.
    #[inline]
    pub(crate) fn take_one(&mut self, layout: Layout) -> Self {
        fn take<'a, T>(buffer: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            buffer.split_off_mut(..length).expect("the lengths were checked")
        }
        let [features, clusters, mask, state, nodes, labels, changed] = layout.lengths();
        Self {
            features: take(&mut self.features, features),
            clusters: take(&mut self.clusters, clusters),
            mask: take(&mut self.mask, mask),
            state: take(&mut self.state, state),
            nodes: take(&mut self.nodes, nodes),
            labels: take(&mut self.labels, labels),
            changed: take(&mut self.changed, changed),
        }
    }
}

/// Owned storage for a batch of observations, laid out as in [`Observations`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are those of Observations")]
pub struct ObservationBuffers {
    pub features: Vec<f32>,
    pub clusters: Vec<i32>,
    pub mask: Vec<bool>,
    pub state: Vec<f32>,
    pub nodes: Vec<f32>,
    pub labels: Vec<i32>,
    pub changed: Vec<bool>,
}

impl ObservationBuffers {
    /// Room for `count` observations of a view's current [layout](Observer::layout).
    pub fn new(view: &impl Observer, count: usize) -> Self {
        let [features, clusters, mask, state, nodes, labels, changed] =
            view.layout().lengths().map(|each| count * each);
        Self {
            features: vec![0.0; features],
            clusters: vec![0; clusters],
            mask: vec![false; mask],
            state: vec![0.0; state],
            nodes: vec![0.0; nodes],
            labels: vec![0; labels],
            changed: vec![false; changed],
        }
    }

    /// The buffers, to write into.
    pub fn lend(&mut self) -> Observations<'_> {
        let Self { features, clusters, mask, state, nodes, labels, changed } = self;
        Observations { features, clusters, mask, state, nodes, labels, changed }
    }
}
