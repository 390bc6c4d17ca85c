//! The best merge under linear weights, without scoring every merge at every step.
//!
//! A full scan shortlists the best merges under the weights of that moment, the *reference*. After
//! that only the rows of a new cluster are scored. When the weights move, no unlisted merge can
//! have gained more than a bound that the two sets of weights give, so the best listed merge is the
//! true best while it clears the cutoff by that bound. When it does not, the scan is repeated.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::dense::{Run, set_bits};
use crate::dynamics::Dynamics;
use crate::linear::{LANES, Plan, Tables};
use crate::shortlist::Shortlist;
use crate::{Action, CorefEnv, Error, Rank, Row, Schema, Slot};

/// A merge and its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// The merge.
    pub action: Action,
    /// Its slot.
    pub slot: Slot,
    /// Its value.
    pub value: f32,
}

/// Scores merges by the dot product of their dense rows with a weight vector.
///
/// It follows one episode by itself: asked after every step it does little work, and asked about
/// any other state it scans that afresh.
#[derive(Clone, Debug)]
pub struct LinearScorer {
    schema: Arc<Schema>,
    level: Level,
    plan: Plan,
    /// With 16 zeros after them, for whole-vector loads.
    weights: Vec<f32>,
    current: Weights,
    reference: Weights,
    has_moved: bool,
    shortlist: Shortlist,
    /// The state that the shortlist is for.
    fingerprint: Option<u64>,
    scratch_ids: Vec<u64>,
    scratch_rows: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
struct Weights {
    tables: Tables,
    /// The sum of their magnitudes, which bounds every score and so its rounding error.
    norm: f32,
}

impl LinearScorer {
    /// A scorer with a weight for each of the schema's [dense columns](Schema::dense_names).
    pub fn new(schema: Arc<Schema>, weights: &[f32]) -> Result<Self, Error> {
        let plan = Plan::new(&schema);
        let mut scorer = Self {
            level: Level::new(),
            weights: vec![0.0; schema.width() + 16],
            current: Weights::default(),
            reference: Weights::default(),
            has_moved: true,
            shortlist: Shortlist::new(plan.stride),
            fingerprint: None,
            scratch_ids: Vec::new(),
            scratch_rows: vec![0; LANES * plan.stride],
            schema,
            plan,
        };
        scorer.set_weights(weights)?;
        Ok(scorer)
    }

    /// The weights.
    pub fn weights(&self) -> &[f32] {
        &self.weights[..self.schema.width()]
    }

    /// Replaces the weights. It is cheap enough to call at every step.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), Error> {
        Error::require_length("weights", self.schema.width(), weights.len())?;
        dispatch!(self.level, simd => {
            let (blocks, rest) = weights.as_chunks::<LANES>();
            let lanes = blocks.iter().fold([0f32; LANES], |sums, block| std::array::from_fn(|at| sums[at] + block[at].abs()));
            let norm: f32 = lanes.iter().chain(rest).map(|weight| weight.abs()).sum();
            // Bounds add two norms, which must not overflow either.
            if !(4.0 * norm).is_finite() {
                return Err(Error::NonFiniteWeights);
            }
            self.weights[..weights.len()].copy_from_slice(weights);
            self.plan.compile(simd, &self.weights, &mut self.current.tables);
            (self.current.norm, self.has_moved) = (norm, true);
            Ok(())
        })
    }

    /// Calls `visit` with each of `rows` and its value.
    pub fn score<'a>(
        &mut self,
        rows: impl IntoIterator<Item = Row<'a>>,
        mut visit: impl FnMut(Row<'a>, f32),
    ) -> Result<(), Error> {
        let mut rows = rows.into_iter().peekable();
        if let Some(row) = rows.peek() {
            self.check_schema(row.schema)?;
        }
        let Self { level, plan, current, scratch_rows, .. } = self;
        dispatch!(*level, simd => score_rows(simd, plan, &current.tables, scratch_rows, rows, |row, value, _| visit(row, value)));
        Ok(())
    }

    /// The merge of greatest value, the first of them on a tie. `None` after termination.
    pub fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        if env.is_terminated() {
            return Ok(None);
        }
        let dynamics = &env.now.dynamics;
        loop {
            self.catch_up(dynamics, 1)?;
            if let Some(rank) = dispatch!(self.level, simd => self.proven_best(simd)) {
                return Ok(scored(dynamics, rank));
            }
            self.fingerprint = None;
        }
    }

    /// The `k` merges of greatest value, best first, or all if there are fewer: a view of fixed
    /// size for neural agents. New weights cost a full scan here.
    pub fn top(&mut self, env: &CorefEnv, k: usize) -> Result<impl Iterator<Item = Scored>, Error> {
        let (dynamics, k) = (&env.now.dynamics, k.min(env.merge_count()));
        self.fingerprint = self.fingerprint.filter(|_| !self.has_moved);
        self.catch_up(dynamics, k)?;
        if self.shortlist.ranks().len() < k {
            self.fingerprint = None;
            self.catch_up(dynamics, k)?;
        }
        let ranks = self.shortlist.ranks();
        if ranks.len() > k {
            ranks.select_nth_unstable_by(k, |a, b| b.cmp(a));
            ranks.truncate(k);
        }
        ranks.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ranks.iter().filter_map(|&rank| scored(dynamics, rank)))
    }

    fn check_schema(&mut self, schema: &Schema) -> Result<(), Error> {
        if *self.schema == *schema { Ok(()) } else { Err(Error::SchemaMismatch) }
    }

    /// Brings the shortlist up to the state of `dynamics`. A scan lists at least `wanted` merges.
    fn catch_up(&mut self, dynamics: &Dynamics, wanted: usize) -> Result<(), Error> {
        if self.fingerprint == Some(dynamics.fingerprint) {
            return Ok(());
        }
        let merged = dynamics.last.filter(|last| self.fingerprint == Some(last.fingerprint_before));
        if merged.is_none() {
            self.check_schema(&dynamics.instance.schema)?;
            self.reference.clone_from(&self.current);
            self.has_moved = false;
            // A longer list lasts longer but is swept at every step: the square root balances them.
            self.shortlist.clear(dynamics.merge_count().isqrt().max(2 * wanted).max(32));
        }
        dispatch!(self.level, simd => {
            if let Some(last) = merged {
                self.shortlist.strike(simd, last.ids.first, last.ids.second);
            }
            self.offer(simd, dynamics, merged.map(|last| last.ids.first));
        });
        self.fingerprint = Some(dynamics.fingerprint);
        Ok(())
    }

    /// Offers the shortlist the merges of the `newest` cluster, or else all merges.
    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, dynamics: &Dynamics, newest: Option<u32>) {
        let Self { plan, reference, shortlist, scratch_ids, scratch_rows, .. } = self;
        if dynamics.instance.graph.is_some() || dynamics.has_profiles() {
            let slots = newest.map_or_else(|| dynamics.slots(Slot(0)), |id| dynamics.slots_of(id));
            let rows = slots.filter_map(|slot| dynamics.row(slot));
            return score_rows(
                simd,
                plan,
                &reference.tables,
                scratch_rows,
                rows,
                |row, score, packed| {
                    shortlist.offer(score, row.slot, row.clusters, packed);
                },
            );
        }
        // Under all pairs the rows already lie side by side, and are scored where they are.
        dynamics.dense.for_each_run(
            &dynamics.instance,
            newest.is_some(),
            scratch_ids,
            #[inline(always)]
            |Run { owner, rows, current }: Run<'_>| {
                for first in (0..dynamics.instance.items).step_by(LANES) {
                    let is_current = u64::from((current[first / 64] >> (first % 64)) as u16);
                    if is_current == 0 {
                        continue;
                    }
                    let rows = &rows[first * plan.stride..];
                    let scores = plan.score(simd, &reference.tables, rows);
                    for lane in set_bits(&[
                        scores.simd_ge(shortlist.cutoff.score()).to_bitmask() & is_current
                    ]) {
                        let (other, row) =
                            (first as u32 + lane, &rows[lane as usize * plan.stride..]);
                        shortlist.offer(
                            scores[lane as usize],
                            dynamics.dense_slot(owner, other),
                            [owner, other],
                            row,
                        );
                    }
                }
            },
        );
    }

    /// The best listed merge, if no unlisted one can match it.
    #[inline(always)]
    fn proven_best<S: Simd>(&self, simd: S) -> Option<Rank> {
        if !self.has_moved {
            return self.shortlist.best(simd, None);
        }
        let Self { plan, current, reference, shortlist, .. } = self;
        let best = shortlist.best(simd, Some((plan, &current.tables)))?;
        // A score or the bound is a sum of fewer than `stride` partial sums, each off by an ulp.
        let rounding = (current.norm + reference.norm) * plan.stride as f32 * 4.0 * f32::EPSILON;
        let ceiling = shortlist.cutoff.score()
            + plan.drift(simd, &reference.tables, &current.tables)
            + rounding;
        (best.score() > ceiling).then_some(best)
    }
}

fn scored(dynamics: &Dynamics, rank: Rank) -> Option<Scored> {
    let [a, b] = dynamics.clusters(rank.slot())?;
    Some(Scored { action: Action::Merge(a, b), slot: rank.slot(), value: rank.score() })
}

/// Scores rows from anywhere, by copying them side by side into `block`.
#[inline(always)]
fn score_rows<'a, S: Simd>(
    simd: S,
    plan: &Plan,
    tables: &Tables,
    block: &mut [u8],
    mut rows: impl Iterator<Item = Row<'a>>,
    mut visit: impl FnMut(Row<'a>, f32, &[u8]),
) {
    let mut batch = smallvec::SmallVec::<[Row<'a>; LANES]>::new();
    loop {
        batch.extend(rows.by_ref().take(LANES));
        if batch.is_empty() {
            return;
        }
        for (lane, row) in batch.iter().enumerate() {
            row.write_packed(&mut block[lane * plan.stride..]);
        }
        let scores = plan.score(simd, tables, block);
        for (lane, row) in batch.drain(..).enumerate() {
            visit(row, scores[lane], &block[lane * plan.stride..]);
        }
    }
}
