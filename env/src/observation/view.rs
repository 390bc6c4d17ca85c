//! The merges that an agent is offered, numbered, and the arrays that describe them.

use std::sync::Arc;

use corefgym_metrics::{Contingency, Scores};

use super::offer::{Offer, check_cap, shows_stop};
use crate::vector_kernels::memory::prefetch;
use crate::vector_kernels::rows::layout::PIECE;
use crate::{
    Action, CorefEnv, Error, Instance, Layout, LinearScorer, Observations, Observer, Rules,
    STATE_NAMES, Schema, Singletons, StepResult,
};

/// Chooses the merges of a [`CorefEnv`] to offer: all of them, or the best few under fixed weights.
/// It reads no gold.
///
/// Action `i` takes the merge in row `i`. Where `Reject` is on, a second run of as many actions
/// rejects them. The last action is `Stop`.
#[derive(Clone, Debug)]
pub struct View {
    schema: Arc<Schema>,
    /// `None` in the ragged view.
    scorer: Option<LinearScorer>,
    offer: Offer,
    /// The rows of the merges on offer, end to end.
    packed: Vec<u8>,
}

impl View {
    /// The ragged view: every legal merge, in the order of [`CorefEnv::rows`].
    pub fn all(schema: Arc<Schema>) -> Self {
        Self { schema, scorer: None, offer: Offer::default(), packed: Vec::new() }
    }

    /// The padded view: the `cap` best merges, best first, under a `prior` weight for each of the
    /// schema's [dense columns](Schema::dense_names).
    pub fn top(schema: Arc<Schema>, prior: &[f32], cap: usize) -> Result<Self, Error> {
        check_cap(cap)?;
        let scorer = LinearScorer::new(Arc::clone(&schema), prior)?;
        Ok(Self { scorer: Some(scorer), offer: Offer::with_capacity(cap), ..Self::all(schema) })
    }

    /// The columns of the instances that it can show.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The most merges that it offers, if it is padded.
    pub fn cap(&self) -> Option<usize> {
        self.scorer.as_ref().map(|_| self.offer.capacity)
    }

    /// The rows of an observation of the current offer, padding included.
    pub fn rows(&self) -> usize {
        self.cap().unwrap_or(self.offer.clusters.len())
    }

    /// The merges on offer, in order.
    pub fn merges(&self) -> impl ExactSizeIterator<Item = Action> + '_ {
        self.offer.clusters.iter().map(|&[a, b]| Action::Merge(a, b))
    }

    /// The merge in one row, unless that is padding.
    pub fn merge(&self, row: usize) -> Option<Action> {
        self.offer.merge(row)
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
        self.offer.clusters.clear();
        self.packed.resize(count * stride, 0);
        if let Some(scorer) = &mut self.scorer {
            let (merges, rows) = scorer.top_k(env, count)?;
            self.offer.clusters.extend(merges.iter().map(|merge| merge.clusters));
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
                        .write_packed(&mut self.packed[self.offer.clusters.len() * stride..]);
                    self.offer.clusters.push(merge.clusters);
                },
            );
        }
        Ok(())
    }

    /// Writes one observation of the `env` that it was last [updated](Self::update) with.
    pub fn write(&self, env: &CorefEnv, mut out: Observations<'_>) -> Result<(), Error> {
        out.check(self.layout(), 1).map(|()| self.observe(env, &mut out))
    }

    /// The first row on offer whose items all belong to one entity.
    pub fn oracle_row(&self, env: &CorefEnv) -> Result<Option<usize>, Error> {
        let is_right = env.within_one_entity()?;
        Ok(self.offer.clusters.iter().position(|&ids| is_right(ids)))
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
        if self.scorer.is_none() {
            return env.oracle_action();
        }
        self.update(env)?;
        Ok(self.oracle_row(env)?.and_then(|row| self.merge(row)))
    }
}

impl Observer for View {
    type Env = CorefEnv;

    fn prepare(&mut self, env: &CorefEnv, instances: &[Instance]) -> Result<(), Error> {
        if let Some(index) = instances.iter().position(|it| *it.schema() != self.schema) {
            return Err(Error::MixedSchemas { index });
        }
        let most_pairs = instances.iter().map(Instance::pair_count).max().unwrap_or(0);
        self.offer.capacity = self.cap().unwrap_or(most_pairs);
        self.offer.can_reject = env.rules().allows_reject();
        Ok(())
    }

    fn action_count(&self) -> usize {
        self.offer.action_count()
    }

    fn layout(&self) -> Layout {
        self.offer.layout(self.rows(), self.schema.width(), STATE_NAMES.len())
    }

    fn is_padded(&self) -> bool {
        self.scorer.is_some()
    }

    fn update(&mut self, env: &CorefEnv) -> Result<(), Error> {
        self.update(env)
    }

    #[inline]
    fn action(&self, env: &CorefEnv, index: usize) -> Option<Action> {
        self.offer.action(env, index)
    }

    fn observe(&self, env: &CorefEnv, out: &mut Observations<'_>) {
        let (count, width) = (self.offer.clusters.len(), self.schema.width());
        self.schema.expander.write(&self.packed, &mut out.features[..count * width]);
        self.offer.observe(env, width, out);
    }

    /// The first merge on offer within one entity. If all such merges are out of sight, it rejects
    /// the first on offer to make room, where it may. Otherwise it stops, where it may.
    fn oracle_action(&self, env: &CorefEnv) -> Result<Option<usize>, Error> {
        if let Some(row) = self.oracle_row(env)? {
            return Ok(Some(row));
        }
        if self.offer.can_reject && matches!(env.oracle_action()?, Some(Action::Merge(..))) {
            return Ok(Some(self.offer.capacity));
        }
        Ok(shows_stop(env).then_some(self.action_count() - 1))
    }

    fn idle(env: &mut CorefEnv) -> StepResult {
        env.idle().into()
    }

    fn episode_bytes(instance: &Instance) -> u64 {
        const SCORER: u64 = 170_000;
        let pairs = instance.sparse_pairs().map(<[_]>::len);
        SCORER + instance.schema().episode_bytes(instance.len(), pairs)
    }

    fn prefetch(&self, env: &CorefEnv, index: usize) {
        let dynamics = &env.now.dynamics;
        if let (Some(&ids), None) = (self.offer.clusters.get(index), &dynamics.instance.graph) {
            dynamics.all_pairs.prefetch_merge(&dynamics.instance, ids);
        }
        self.scorer.iter().for_each(LinearScorer::prefetch);
        prefetch(&self.offer.clusters);
        prefetch(&self.packed);
    }
}
