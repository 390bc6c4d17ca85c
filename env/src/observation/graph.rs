//! The graph observation: clusters as nodes, and the merges on offer as edges.

use crate::{
    Action, CorefEnv, Env, Error, Instance, Layout, Observations, Observer, Partition, StepResult,
};

/// An environment whose actions merge clusters of items.
pub trait MergingEnv: Env<Action = Action> {
    /// The number of items of an instance, and the number of features of each.
    fn item_shape(instance: &Self::Instance) -> [usize; 2];

    /// Overwrites `out` with the features of each item in turn.
    fn item_features(&self, out: &mut Vec<f32>);

    /// The current clusters.
    fn clusters(&self) -> &Partition;

    /// The same episode with `Reject` off, for a policy that was trained so. What has been rejected
    /// stays ruled out.
    #[must_use]
    fn without_reject(self) -> Self;

    /// Merges the clusters of any two items, whether or not that merge is a candidate.
    fn merge_items(&mut self, a: u32, b: u32) -> Result<StepResult, Error>;
}

impl MergingEnv for CorefEnv {
    fn item_shape(instance: &Instance) -> [usize; 2] {
        [instance.len(), instance.item_width()]
    }

    fn item_features(&self, out: &mut Vec<f32>) {
        let instance = self.instance();
        let [items, width] = Self::item_shape(&instance);
        out.resize(items * width, 0.0);
        for (item, row) in (0..).zip(out.chunks_mut(width.max(1))) {
            instance.write_item_features(item, row);
        }
    }

    fn clusters(&self) -> &Partition {
        &self.now.dynamics.partition
    }

    fn without_reject(mut self) -> Self {
        self.rules.reject_action = false;
        self
    }

    fn merge_items(&mut self, a: u32, b: u32) -> Result<StepResult, Error> {
        Ok(self.merge_items(a, b)?.into())
    }
}

/// Adds the nodes of a graph to the view `O` of a merging task, whose rows are then its edges.
///
/// There is a node for each item of the largest instance. A step costs O(n), and copies the nodes.
#[derive(Clone, Debug)]
pub struct GraphView<O> {
    edges: O,
    has_nodes: bool,
    capacity: usize,
    item_width: usize,
    /// The sums of each cluster's item features, by id. They are doubles so that the order of the
    /// merges does not show in the means.
    sums: Vec<f64>,
    nodes: Vec<f32>,
    labels: Vec<u32>,
    changed: Vec<bool>,
}

impl<O: Observer<Env: MergingEnv>> GraphView<O> {
    /// The graph whose edges are the merges that `edges` offers.
    pub fn new(edges: O) -> Self {
        let (sums, nodes, labels, changed) = Default::default();
        Self { edges, has_nodes: true, capacity: 0, item_width: 0, sums, nodes, labels, changed }
    }

    /// Sets whether it shows the nodes. Without them it is the view of its edges, which lets one
    /// type serve where the observation is chosen at run time.
    #[must_use]
    pub fn with_nodes(self, has_nodes: bool) -> Self {
        Self { has_nodes, ..self }
    }

    /// The view of its edges.
    pub fn edges(&self) -> &O {
        &self.edges
    }

    /// Folds the node of each cluster that has been merged away into its new cluster's.
    fn follow(&mut self, partition: &Partition) {
        let width = self.item_width;
        for item in 0..self.labels.len() as u32 {
            let id = partition.id(item);
            let was_id = std::mem::replace(&mut self.labels[item as usize], id) == item;
            if !was_id || id == item {
                continue;
            }
            let (kept, gone, size) = (id as usize, item as usize, partition.size(id));
            (self.changed[kept], self.changed[gone]) = (true, true);
            self.nodes[gone * (1 + width)..][..1 + width].fill(0.0);
            let node = &mut self.nodes[kept * (1 + width)..][..1 + width];
            node[0] = size as f32;
            for (at, mean) in node[1..].iter_mut().enumerate() {
                self.sums[kept * width + at] += self.sums[gone * width + at];
                *mean = (self.sums[kept * width + at] / f64::from(size)) as f32;
            }
        }
    }
}

impl<O: Observer<Env: MergingEnv>> Observer for GraphView<O> {
    type Env = O::Env;

    fn prepare(
        &mut self,
        env: &O::Env,
        instances: &[<O::Env as Env>::Instance],
    ) -> Result<(), Error> {
        if !self.has_nodes {
            return self.edges.prepare(env, instances);
        }
        let shapes = || instances.iter().map(O::Env::item_shape);
        self.item_width = shapes().next().map_or(0, |[_, width]| width);
        if let Some(index) = shapes().position(|[_, width]| width != self.item_width) {
            return Err(Error::MixedSchemas { index });
        }
        self.capacity = shapes().map(|[items, _]| items).max().unwrap_or(0).max(1);
        self.edges.prepare(env, instances)
    }

    fn action_count(&self) -> usize {
        self.edges.action_count()
    }

    fn layout(&self) -> Layout {
        Layout { nodes: self.capacity, node_width: 1 + self.item_width, ..self.edges.layout() }
    }

    fn is_padded(&self) -> bool {
        self.edges.is_padded()
    }

    fn start(&mut self, env: &O::Env) -> Result<(), Error> {
        if !self.has_nodes {
            return self.edges.start(env);
        }
        let (items, width, mut features) = (env.clusters().items(), self.item_width, Vec::new());
        env.item_features(&mut features);
        self.sums = features.iter().copied().map(f64::from).collect();
        self.nodes.clear();
        for item in 0..items as usize {
            self.nodes.push(1.0);
            self.nodes.extend(&features[item * width..][..width]);
        }
        (self.labels, self.changed) = ((0..items).collect(), vec![true; items as usize]);
        self.follow(env.clusters());
        self.edges.start(env)
    }

    fn update(&mut self, env: &O::Env) -> Result<(), Error> {
        self.changed.fill(false);
        self.follow(env.clusters());
        self.edges.update(env)
    }

    fn action(&self, env: &O::Env, index: usize) -> Option<Action> {
        self.edges.action(env, index)
    }

    fn observe(&self, env: &O::Env, out: &mut Observations<'_>) {
        fn pad<T: Copy>(out: &mut [T], values: &[T], padding: T) {
            let (front, back) = out.split_at_mut(values.len());
            front.copy_from_slice(values);
            back.fill(padding);
        }
        self.edges.observe(env, out);
        pad(out.nodes, &self.nodes, 0.0);
        pad(out.labels, bytemuck::cast_slice(&self.labels), -1);
        pad(out.changed, &self.changed, false);
    }

    fn oracle_action(&self, env: &O::Env) -> Result<Option<usize>, Error> {
        self.edges.oracle_action(env)
    }

    fn idle(env: &mut O::Env) -> StepResult {
        O::idle(env)
    }

    fn episode_bytes(instance: &<O::Env as Env>::Instance) -> u64 {
        let [items, width] = O::Env::item_shape(instance);
        O::episode_bytes(instance) + (items * (12 * width + 9)) as u64
    }

    fn prefetch(&self, env: &O::Env, index: usize) {
        self.edges.prefetch(env, index);
    }
}
