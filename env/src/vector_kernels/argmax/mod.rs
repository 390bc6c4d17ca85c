//! The best merge under linear weights, without scoring every merge at every step.
//!
//! A full scan shortlists the best merges under the weights of that moment, the *reference*. After
//! that only the rows of a new cluster are scored. When the weights move, no unlisted merge can
//! have gained more than a bound that the two sets of weights give, so the best listed merge is the
//! true best while it clears the cutoff by that bound. When it does not, the scan is repeated.

#[cfg(target_arch = "x86_64")]
mod fast_scan;
#[cfg(target_arch = "x86_64")]
mod filtered;
mod rank;
mod scan;
pub(crate) mod shortlist;
mod tables;
mod top_k;

use std::sync::Arc;

use corefgym_common::dispatch;
use corefgym_common::simd::{InstructionSet, instruction_set};

pub use self::rank::Rank;
use crate::coref::dynamics::Dynamics;
use crate::vector_kernels::argmax::scan::{Scan, Scratch};
use crate::vector_kernels::argmax::shortlist::{Listed, Shortlist};
use crate::vector_kernels::argmax::tables::{Plan, Tables};
use crate::vector_kernels::argmax::top_k::TopK;
use crate::vector_kernels::rows::layout::Piece;
use crate::vector_kernels::rows::planes::LANES;
use crate::{Action, CorefEnv, Error, Row, Schema, Slot, Valued};

/// Runs `$work` with a [`Scan`] under some [`Weights`]. A closure cannot be generic over the
/// instruction set, and so this is a macro.
macro_rules! with_scan {
    ($isa:expr, $plan:expr, $weights:expr, $scratch:expr, |$scan:ident| $work:block) => {
        dispatch!($isa, simd => {
            $plan.with_kernel(simd, &$weights.tables, #[inline(always)] |kernel, planes| {
                let mut $scan = Scan { simd, kernel, planes, scratch: $scratch };
                $work
            })
        })
    };
}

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

impl From<Scored> for Valued<Action> {
    #[inline]
    fn from(Scored { action, value, .. }: Scored) -> Self {
        Self { action, value }
    }
}

/// Scores merges by the dot product of their dense rows with a weight vector.
///
/// It follows one episode by itself: asked after every step it does little work, and asked about
/// any other state it scans that afresh.
#[derive(Clone, Debug)]
pub struct LinearScorer {
    schema: Arc<Schema>,
    isa: InstructionSet,
    plan: Plan,
    /// With 16 zeros after them, for whole-vector loads.
    weights: Vec<f32>,
    current: Weights,
    reference: Weights,
    has_moved: bool,
    shortlist: Shortlist,
    /// The state that the shortlist is for.
    fingerprint: Option<u64>,
    scratch: Scratch,
    top_k: TopK,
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
            isa: instruction_set(),
            weights: vec![0.0; schema.width() + 16],
            current: Weights::default(),
            reference: Weights::default(),
            has_moved: true,
            shortlist: Shortlist::new(),
            fingerprint: None,
            scratch: Scratch::default(),
            top_k: TopK::default(),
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
        dispatch!(self.isa, simd => {
            let norm = norm(weights);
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
        let Self { isa, plan, current, scratch, .. } = self;
        with_scan!(*isa, plan, current, scratch, |scan| {
            scan.rows(&mut rows, |rows, block, _| {
                for (&row, &score) in rows.iter().zip(block.scores.as_slice()) {
                    visit(row, score);
                }
            });
        });
        Ok(())
    }

    /// The merge of greatest value, the first of them on a tie. `None` after termination.
    pub fn best(&mut self, env: &CorefEnv) -> Result<Option<Scored>, Error> {
        if env.is_terminated() {
            return Ok(None);
        }
        let dynamics = &env.now.dynamics;
        let mut best = self.follow(dynamics).then(|| self.proven_best()).flatten();
        if best.is_none() {
            self.rescan(dynamics, 1)?;
            best = self.proven_best();
        }
        Ok(best.and_then(|rank| Some(scored(rank, dynamics.clusters(rank.slot())?))))
    }

    /// The `k` merges of greatest value, best first, or all if there are fewer: a view of fixed
    /// size for neural agents. New weights cost a full scan here.
    pub fn top(&mut self, env: &CorefEnv, k: usize) -> Result<impl Iterator<Item = Scored>, Error> {
        Ok(self.top_k(env, k)?.0.iter().map(|best| scored(best.rank, best.clusters)))
    }

    /// The [top](Self::top) merges, and the pieces in which their rows start.
    pub(crate) fn top_k(
        &mut self,
        env: &CorefEnv,
        k: usize,
    ) -> Result<(&[Listed], &[Piece]), Error> {
        let (dynamics, k) = (&env.now.dynamics, k.min(env.merge_count()));
        let is_current = !self.has_moved && self.follow(dynamics);
        if !(is_current && self.top_k.update(self.isa, &self.shortlist, dynamics, k)) {
            self.rescan(dynamics, k)?;
            self.top_k.update(self.isa, &self.shortlist, dynamics, k);
        }
        Ok(self.top_k.best(k))
    }

    /// Asks for what the next call will read to be loaded into cache.
    pub(crate) fn prefetch(&self) {
        self.shortlist.prefetch();
        self.top_k.prefetch();
    }

    fn check_schema(&self, schema: &Schema) -> Result<(), Error> {
        if *self.schema == *schema { Ok(()) } else { Err(Error::SchemaMismatch) }
    }

    /// Brings the shortlist up to the state of `dynamics`, if that is at most one step away.
    fn follow(&mut self, dynamics: &Dynamics) -> bool {
        if let Some(last) =
            dynamics.last.filter(|last| self.fingerprint == Some(last.fingerprint_before))
        {
            let Self { isa, plan, reference, shortlist, scratch, .. } = self;
            with_scan!(*isa, plan, reference, scratch, |scan| {
                shortlist.strike(scan.simd, last.ids, last.is_merge);
                if last.is_merge {
                    scan.offer(dynamics, Some(last.ids.first), shortlist);
                }
            });
            self.fingerprint = Some(dynamics.fingerprint);
        }
        self.fingerprint == Some(dynamics.fingerprint)
    }

    /// Makes the current weights the reference, and lists at least `wanted` merges under them.
    fn rescan(&mut self, dynamics: &Dynamics, wanted: usize) -> Result<(), Error> {
        self.check_schema(&dynamics.instance.schema)?;
        self.reference.clone_from(&self.current);
        self.top_k.forget();
        (self.has_moved, self.fingerprint) = (false, Some(dynamics.fingerprint));
        // A longer list lasts longer but is swept at every step: the square root balances them.
        let merges = dynamics.merge_count();
        let mut target = (4 * merges.isqrt() + 8 * wanted).min(merges).max(1);
        loop {
            let Self { isa, plan, reference, shortlist, scratch, .. } = self;
            with_scan!(*isa, plan, reference, scratch, |scan| {
                shortlist.clear(scan.guess_cutoff(dynamics, target), target, plan.pieces());
                #[cfg(target_arch = "x86_64")]
                scan.prepare_filter(plan.rounding(2.0 * reference.norm), shortlist.cutoff);
                scan.offer(dynamics, None, shortlist);
            });
            // Cutoffs are estimates, and can leave too few.
            if self.shortlist.has(wanted) {
                return Ok(());
            }
            target *= 2;
        }
    }

    /// The best listed merge, if no unlisted one can match it.
    fn proven_best(&self) -> Option<Rank> {
        let Self { isa, plan, current, reference, shortlist, .. } = self;
        if !self.has_moved {
            return dispatch!(*isa, simd => shortlist.best(simd, None));
        }
        dispatch!(*isa, simd => {
            let drift = plan.drift(simd, &reference.tables, &current.tables);
            let gain = drift + plan.rounding(current.norm + reference.norm);
            let best = plan.with_kernel(simd, &current.tables, #[inline(always)] |kernel, planes| {
                shortlist.best(simd, Some((kernel, planes, gain)))
            });
            best.filter(|best| best.score() > shortlist.cutoff.score() + gain)
        })
    }
}

/// The sum of the magnitudes, taken in lanes so that it vectorises.
#[inline(always)]
fn norm(weights: &[f32]) -> f32 {
    let (blocks, rest) = weights.as_chunks::<LANES>();
    let mut lanes = [0f32; LANES];
    for block in blocks {
        lanes.iter_mut().zip(block).for_each(|(sum, weight)| *sum += weight.abs());
    }
    lanes.iter().chain(rest).map(|weight| weight.abs()).sum()
}

fn scored(rank: Rank, [a, b]: [u32; 2]) -> Scored {
    Scored { action: Action::Merge(a, b), slot: rank.slot(), value: rank.score() }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::{Column, Instance, Rules};

    /// Each step's best merge, with its row, in an episode long enough to need large counters.
    fn episode(isa: InstructionSet, binary_columns: usize) -> Vec<(Scored, Vec<u16>)> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let arities = [[2].repeat(binary_columns), vec![3; 7], vec![16]].concat();
        let nominal = arities
            .iter()
            .enumerate()
            .map(|(at, &arity)| Column::nominal(at.to_string(), vec!["v"; arity]));
        let schema = Arc::new(
            Schema::new(nominal.chain([Column::numeric("x", 0.0..=1.0)]).collect()).unwrap(),
        );
        let instance = Instance::builder(Arc::clone(&schema), 90).build(|column, _, values| {
            values.fill_with(|| {
                arities
                    .get(column)
                    .map_or(rng.random(), |&arity| (rng.random::<u8>() as usize % arity) as f32)
            });
        });
        let mut weights: Vec<f32> =
            (0..schema.width()).map(|_| rng.random_range(-1.0..1.0)).collect();
        let (mut env, mut scorer) = (
            CorefEnv::new(Rules::default(), &instance.unwrap()),
            LinearScorer::new(schema, &weights).unwrap(),
        );
        (env.now.dynamics.isa, scorer.isa) = (isa, isa);
        let mut steps = Vec::new();
        while let Some(action) = env.random_merge(&mut rng) {
            weights.iter_mut().for_each(|weight| *weight += rng.random_range(-0.01..0.01));
            scorer.set_weights(&weights).unwrap();
            let best = scorer.best(&env).unwrap().unwrap();
            steps.push((best, env.row(best.action).unwrap().fields().collect()));
            env.step(action).unwrap();
        }
        steps
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let mut sets = vec![InstructionSet::new()];
        #[cfg(target_arch = "x86_64")]
        sets.extend(InstructionSet::new().as_avx2().map(InstructionSet::Avx2));
        for binary_columns in [42, 70] {
            let portable = episode(InstructionSet::baseline(), binary_columns);
            assert!(sets.iter().all(|&isa| episode(isa, binary_columns) == portable));
        }
    }
}
