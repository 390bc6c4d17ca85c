//! The merges that an agent is offered, numbered, and the arrays that describe them.

use std::sync::Arc;

use corefgym_metrics::{Contingency, Scores};

use crate::layout::PIECE;
use crate::memory::prefetch;
use crate::{
    Action, CorefEnv, Error, Instance, LinearScorer, Rules, STATE_NAMES, Schema, Singletons,
};

/// The most merges that a padded view may offer.
const MAX_CAP: usize = 1 << 20;

/// Chooses the merges to offer: all of them, or the best few under fixed weights. It reads no gold.
#[derive(Clone, Debug)]
pub struct View {
    schema: Arc<Schema>,
    cap: Option<(LinearScorer, usize)>,
    /// The ids of the clusters of each merge on offer.
    clusters: Vec<[u32; 2]>,
    /// Their rows, end to end.
    packed: Vec<u8>,
}

/// Where observations are written: one, or a batch of them end to end.
///
/// With `rows` rows to an observation, padding included, each takes the lengths given here.
#[derive(Debug)]
pub struct Observations<'a> {
    /// `rows` × [`Schema::width`]: each merge's dense row. Padding is 0.
    pub features: &'a mut [f32],
    /// `rows` × 2: the ids of each merge's clusters. Padding is −1.
    pub clusters: &'a mut [i32],
    /// `rows` + 1: whether each row holds a merge, then whether `Stop` is legal. `Stop` is also
    /// set after termination, so that no mask is empty.
    pub mask: &'a mut [bool],
    /// The [state vector](CorefEnv::state_vector).
    pub state: &'a mut [f32],
}

impl View {
    /// The ragged view: every legal merge, in the order of [`CorefEnv::rows`].
    pub fn all(schema: Arc<Schema>) -> Self {
        Self { schema, cap: None, clusters: Vec::new(), packed: Vec::new() }
    }

    /// The padded view: the `cap` best merges, best first, under a `prior` weight for each of the
    /// schema's [dense columns](Schema::dense_names).
    pub fn top(schema: Arc<Schema>, prior: &[f32], cap: usize) -> Result<Self, Error> {
        Error::require((1..=MAX_CAP).contains(&cap), "the cap", cap as f64, "from 1 to 2^20")?;
        let scorer = LinearScorer::new(Arc::clone(&schema), prior)?;
        Ok(Self { cap: Some((scorer, cap)), ..Self::all(schema) })
    }

    /// The columns of the instances that it can show.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The most merges that it offers, if it is padded.
    pub fn cap(&self) -> Option<usize> {
        self.cap.as_ref().map(|&(_, cap)| cap)
    }

    /// The rows of an observation of the current offer, padding included.
    pub fn rows(&self) -> usize {
        self.cap().unwrap_or(self.clusters.len())
    }

    /// The merges on offer, in order.
    pub fn merges(&self) -> impl ExactSizeIterator<Item = Action> + '_ {
        self.clusters.iter().map(|&[a, b]| Action::Merge(a, b))
    }

    /// The merge in one row, unless that is padding.
    pub fn merge(&self, row: usize) -> Option<Action> {
        self.clusters.get(row).map(|&[a, b]| Action::Merge(a, b))
    }

    /// Chooses the offer for `env`'s state. A padded view that sees every step does little work.
    pub fn update(&mut self, env: &CorefEnv) -> Result<(), Error> {
        let schema = &env.now.dynamics.instance.schema;
        if !Arc::ptr_eq(&self.schema, schema) {
            if self.schema != *schema {
                return Err(Error::SchemaMismatch);
            }
            // A stored instance has its own copy, which need not be compared at every step.
            self.schema = Arc::clone(schema);
        }
        let count = env.merge_count().min(self.cap().unwrap_or(usize::MAX));
        let (dynamics, stride) = (&env.now.dynamics, self.schema.part_offsets().1);
        self.clusters.clear();
        self.packed.resize(count * stride, 0);
        if let Some((scorer, _)) = &mut self.cap {
            let (merges, rows) = scorer.leaders(env, count)?;
            self.clusters.extend(merges.iter().map(|merge| merge.clusters));
            let (out, pieces) = (self.packed.as_chunks_mut().0, stride / PIECE);
            for at in 0..pieces {
                for (index, merge) in merges.iter().enumerate() {
                    out[index * pieces + at] = rows[merge.row + at];
                }
            }
        } else if count > 0 {
            dynamics.for_each_merge(
                #[inline(always)]
                |merge| {
                    dynamics
                        .row(merge)
                        .write_packed(&mut self.packed[self.clusters.len() * stride..]);
                    self.clusters.push(merge.clusters);
                },
            );
        }
        Ok(())
    }

    /// Asks for what the next update will read to be loaded into cache.
    pub(crate) fn prefetch(&self) {
        self.cap.iter().for_each(|(scorer, _)| scorer.prefetch());
        prefetch(&self.clusters);
        prefetch(&self.packed);
    }

    /// Writes one observation of the `env` that it was last [updated](Self::update) with.
    pub fn write(&self, env: &CorefEnv, out: Observations<'_>) -> Result<(), Error> {
        let (count, width) = (self.clusters.len(), self.schema.width());
        out.check(1, self.rows(), width)?;
        let (features, padding) = out.features.split_at_mut(count * width);
        self.schema.expander.write(&self.packed, features);
        padding.fill(0.0);

        let (clusters, padding) = out.clusters.as_chunks_mut().0.split_at_mut(count);
        for (out, ids) in clusters.iter_mut().zip(&self.clusters) {
            *out = ids.map(u32::cast_signed);
        }
        padding.fill([-1; 2]);
        out.mask.fill(false);
        out.mask[..count].fill(true);
        out.mask[self.rows()] = shows_stop(env);
        out.state.copy_from_slice(&env.state_vector());
        Ok(())
    }

    /// The first row on offer whose items all belong to one entity.
    pub fn oracle_row(&self, env: &CorefEnv) -> Result<Option<usize>, Error> {
        let instance = env.instance();
        let gold = instance.gold().ok_or(Error::NoGold)?.ids();
        let mut is_mixed = vec![false; env.item_count()];
        for item in 0..env.item_count() {
            let id = env.cluster_of(item as u32) as usize;
            is_mixed[id] |= gold[item] != gold[id];
        }
        Ok(self.clusters.iter().position(|ids| {
            let [a, b] = ids.map(|id| id as usize);
            gold[a] == gold[b] && !is_mixed[a] && !is_mixed[b]
        }))
    }

    /// The scores of an oracle that takes right merges while this view offers any.
    ///
    /// Its MUC recall falls short of that of [`View::all`] by the share of links that the cap costs.
    pub fn ceiling(&self, instance: &Instance, singletons: Singletons) -> Result<Scores, Error> {
        let (mut env, mut view) = (CorefEnv::new(Rules::default(), instance), self.clone());
        while let Some(merge @ Action::Merge(..)) = view.oracle_merge(&env)? {
            env.step(merge)?;
        }
        let table = Contingency::between(instance.gold().ok_or(Error::NoGold)?, &env.clustering());
        Ok(table.scores_with(singletons))
    }

    fn oracle_merge(&mut self, env: &CorefEnv) -> Result<Option<Action>, Error> {
        if self.cap.is_none() {
            return env.oracle_action();
        }
        self.update(env)?;
        Ok(self.oracle_row(env)?.and_then(|row| self.merge(row)))
    }
}

pub(crate) fn shows_stop(env: &CorefEnv) -> bool {
    env.rules().allows_stop() || env.is_terminated()
}

impl<'a> Observations<'a> {
    /// Passes if each buffer holds exactly `count` observations.
    pub(crate) fn check(&self, count: usize, rows: usize, width: usize) -> Result<(), Error> {
        Error::require_length("feature values", count * rows * width, self.features.len())?;
        Error::require_length("cluster ids", count * rows * 2, self.clusters.len())?;
        Error::require_length("mask entries", count * (rows + 1), self.mask.len())?;
        Error::require_length("state entries", count * STATE_NAMES.len(), self.state.len())
    }

    /// Splits off the first observation of a batch.
    pub(crate) fn take_one(&mut self, rows: usize, width: usize) -> Self {
        fn take<'a, T>(buffer: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            buffer.split_off_mut(..length).expect("the lengths were checked")
        }
        Self {
            features: take(&mut self.features, rows * width),
            clusters: take(&mut self.clusters, rows * 2),
            mask: take(&mut self.mask, rows + 1),
            state: take(&mut self.state, STATE_NAMES.len()),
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
}

impl ObservationBuffers {
    /// Room for `count` observations of a view's [rows](View::rows).
    pub fn new(view: &View, count: usize) -> Self {
        Self {
            features: vec![0.0; count * view.rows() * view.schema.width()],
            clusters: vec![0; count * view.rows() * 2],
            mask: vec![false; count * (view.rows() + 1)],
            state: vec![0.0; count * STATE_NAMES.len()],
        }
    }

    /// The buffers, to write into.
    pub fn lend(&mut self) -> Observations<'_> {
        let Self { features, clusters, mask, state } = self;
        Observations { features, clusters, mask, state }
    }
}
