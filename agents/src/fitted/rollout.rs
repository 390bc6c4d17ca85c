//! An episode under the current values, and the choice of the untaken merges to learn from.
//!
//! A row lasts until a step changes it or takes it away. It is sampled at most once, in the last
//! state that has it, and the likelier the nearer it then was to being taken. That choice never
//! looks at a reward, so the samples need no correcting weights.

use corefgym_env::{Action, CorefEnv, Instance, Row, Rules, Slot};
use corefgym_learn::regressor::{Predictor, Samples};
use rand::RngExt;

use super::q::{STOP_INPUTS, stop_row};
use crate::{Agenda, Effort, Error, FittedParams, FittedQ, Ranker, Rng, ValueFunction, Visit};

/// A merge, named by an item of each cluster, which stays valid as the clusters grow.
pub(super) type Merge = [u32; 2];

pub(super) struct Rollout {
    pub visits: Vec<Visit<Merge>>,
    /// What `Stop` would have earned in each state, where it is legal.
    pub stops: Samples,
    pub effort: Effort,
}

/// A row at the end of its life.
struct Missed {
    merge: Merge,
    visit: u32,
    /// How much less than the best merge it was worth.
    gap: f32,
}

/// Values rows, and keeps track of them.
struct Tracker<M> {
    q: FittedQ<M>,
    /// The field that stands in for `q`.
    guide: Option<usize>,
    /// By slot. It is empty if no untaken merge is wanted.
    live: Vec<Option<(Merge, f32)>>,
    missed: Vec<Missed>,
}

impl<M: Predictor> ValueFunction for Tracker<M> {
    fn values(&mut self, rows: &[Row<'_>], values: &mut Vec<f32>) -> Result<(), Error> {
        let start = values.len();
        match self.guide {
            Some(field) => values.extend(rows.iter().map(|row| f32::from(row.field(field)))),
            None => self.q.values(rows, values)?,
        }
        for (row, &value) in rows.iter().zip(&values[start..]) {
            if let Some(live) = self.live.get_mut(row.slot().index()) {
                *live = Some((row.clusters(), value));
            }
        }
        Ok(())
    }
}

impl<M> Tracker<M> {
    fn take(&mut self, slot: Slot) -> Option<(Merge, f32)> {
        self.live.get_mut(slot.index())?.take()
    }

    fn retire(&mut self, slots: impl Iterator<Item = Slot>, visit: usize, best: f32) {
        for slot in slots {
            if let Some((merge, value)) = self.take(slot) {
                self.missed.push(Missed { merge, visit: visit as u32, gap: best - value });
            }
        }
    }
}

pub(super) fn roll_out<R, M: Predictor>(
    params: &FittedParams<R>,
    q: &FittedQ<M>,
    guide: Option<usize>,
    rules: &Rules,
    instance: &Instance,
    rng: &mut Rng,
) -> Result<Rollout, Error> {
    let gold = instance.gold().ok_or(corefgym_env::Error::NoGold)?;
    let is_fitted = q.merges.is_some();
    let epsilon = if is_fitted || guide.is_some() { params.epsilon } else { 1.0 };
    let budget = (params.alternatives * instance.len() as f64).ceil() as usize;
    let live = vec![None; if budget > 0 { instance.slot_count() } else { 0 }];
    let guide = guide.filter(|_| !is_fitted);
    let mut agenda = Agenda::new(Tracker { q: q.clone(), guide, live, missed: Vec::new() });

    let mut env = CorefEnv::new(rules.clone(), instance);
    let (mut visits, mut stops) = (Vec::new(), Samples::new(&STOP_INPUTS));
    let mut effort = Effort { episodes: 1, ..Effort::default() };
    while !env.is_over() {
        let Some(best) = agenda.best(&env)? else { break };
        let (tracker, visit) = (agenda.values_mut(), visits.len());
        let mut action = best.action;
        if rng.random_bool(epsilon) {
            action = env.random_merge(rng).unwrap_or(action);
        }
        if rules.allows_stop() {
            stops.push(stop_row(&env), env.reward_of(Action::Stop)? as f32, 1.0);
            // With no values to stop by, it goes on for as long as a perfect episode would.
            let is_done = match is_fitted {
                true => best.value <= q.stop_value(&env),
                false => env.cluster_count() <= gold.cluster_count(),
            };
            if is_done && !rng.random_bool(params.persistence) {
                action = Action::Stop;
            }
        }

        let taken = env.row(action).map(|row| (row.slot(), row.clusters()));
        visits.push(Visit { untaken: Vec::new(), taken: taken.map(|(_, merge)| merge) });
        taken.and_then(|(slot, _)| tracker.take(slot));
        let step = env.step(action)?;
        effort += Effort { episodes: 0, steps: 1, reward: step.reward };
        if step.terminated || step.truncated {
            let left = std::mem::take(&mut tracker.live).into_iter().flatten();
            let miss =
                |(merge, value)| Missed { merge, visit: visit as u32, gap: best.value - value };
            tracker.missed.extend(left.map(miss));
        } else if budget > 0 {
            let changed = step.changes.changed().map(|row| row.slot());
            tracker.retire(changed.chain(step.changes.vanished()), visit, best.value);
        }
    }

    for missed in choose(&agenda.values_mut().missed, budget, rng) {
        visits[missed.visit as usize].untaken.push(missed.merge);
    }
    Ok(Rollout { visits, stops, effort })
}

/// Up to `budget` rows, each with a chance inversely proportional to its rank by gap, capped at 1.
fn choose<'a>(
    missed: &'a [Missed],
    budget: usize,
    rng: &mut Rng,
) -> impl Iterator<Item = &'a Missed> + use<'a> {
    // The bits of floats from 0 up sort as the numbers do. The low half breaks ties at random.
    let key = |gap: f32, low: u32| u64::from(gap.abs().to_bits()) << 32 | u64::from(low);
    let mut order: Vec<_> =
        missed.iter().zip(0u32..).map(|(row, at)| (key(row.gap, rng.random()), at)).collect();
    order.sort_unstable();
    for (rank, (priority, at)) in order.iter_mut().enumerate() {
        *priority = key((rank + 1) as f32 * rng.random::<f32>(), *at);
    }
    if budget < order.len() {
        order.select_nth_unstable(budget);
        order.truncate(budget);
    }
    order.sort_unstable_by_key(|&(_, at)| at);
    order.into_iter().map(|(_, at)| &missed[at as usize])
}
