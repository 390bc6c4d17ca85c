//! An episode under the current values, and the choice of the untaken actions to learn from.
//!
//! An action's features last until a step changes them or takes the action away. They are sampled at
//! most once, in the last state that has them, and the likelier the nearer the action then was to
//! being taken. That choice never looks at a reward, so the samples need no correcting weights.

use corefgym_env::{ActionQueue, Env, Slot, StateId};
use corefgym_learn::regressor::{Predictor, Samples};
use rand::RngExt;

use super::Lstd;
use super::q::state_inputs;
use super::replay::{ActionSlots, Visit};
use crate::values::{reward_of, write_state};
use crate::{Error, FittedParams, FittedValues, Rng, Stats, ValueFunction};

pub(super) struct Rollout {
    pub visits: Vec<Visit>,
    /// What `Stop` would have earned in each state, where it is legal.
    pub stops: Samples,
    pub lstd: Lstd,
    pub stats: Stats,
}

/// An action that was never taken while it had some features.
struct Missed {
    slot: u32,
    /// The last state in which it had them.
    visit: u32,
    /// How much less than the best action it was worth there.
    gap: f32,
}

/// Follows the values of the actions, to list them as they change or vanish.
#[derive(Default)]
struct Untaken {
    /// By slot.
    live: Vec<Option<f32>>,
    missed: Vec<Missed>,
}

impl Untaken {
    fn set(&mut self, slot: Slot, value: Option<f32>) {
        if self.live.len() <= slot.index() {
            self.live.resize(slot.index() + 1, None);
        }
        self.live[slot.index()] = value;
    }

    /// Lists the actions that the last step ended. `since` is the state before it, unless it ended all.
    fn retire<E: Env>(&mut self, env: &E, since: Option<StateId>, visit: usize, best: f32) {
        let mut ended = Vec::new();
        if let Some((slots, since)) = env.slots().zip(since) {
            let mut changed = Vec::new();
            slots.list_changed(since, &mut changed);
            ended.extend(changed.into_iter().map(|(slot, _)| slot));
            slots.list_vanished(&mut ended);
        } else {
            ended.extend((0..self.live.len() as u32).map(Slot));
        }
        for slot in ended {
            if let Some(value) = self.live.get_mut(slot.index()).and_then(Option::take) {
                self.missed.push(Missed { slot: slot.0, visit: visit as u32, gap: best - value });
            }
        }
    }
}

pub(super) fn roll_out<E: Env, R, M: Predictor>(
    params: &FittedParams<R>,
    mut values: FittedValues<M>,
    guide: Option<usize>,
    mut env: E,
    rng: &mut Rng,
) -> Result<Rollout, Error> {
    let is_fitted = values.q.actions.is_some();
    let epsilon = if is_fitted || guide.is_some() { params.epsilon } else { 1.0 };
    let guide = guide.filter(|_| !is_fitted);
    let (space, stop) = (env.feature_space(), E::STOP.filter(|_| env.can_stop()));
    let (mut queue, mut untaken) = (ActionQueue::default(), Untaken::default());
    let (mut visits, mut stops) = (Vec::new(), Samples::new(&state_inputs(&space)));
    let (mut stats, mut lstd) = (Stats::episode(), Lstd::default());
    let [mut state, mut next_state] = [(); 2].map(|()| vec![0.0; 1 + space.state_width()]);

    let mut is_over = env.is_terminated();
    while !is_over {
        let best = queue.best(&env, |slots, actions, out| {
            match guide {
                Some(field) => {
                    out.extend(values.fields(&env, actions).map(|row| f32::from(row[field])))
                }
                None => values.values(&env, actions, out)?,
            }
            if params.alternatives > 0.0 {
                slots.iter().zip(&*out).for_each(|(&slot, &value)| untaken.set(slot, Some(value)));
            }
            Ok(())
        })?;
        let Some((best_slot, best)) = best else { break };
        let (mut action, mut slot) = (best.action, Some(best_slot));
        if rng.random_bool(epsilon) {
            action = env.random_action(rng).unwrap_or(action);
            slot = ActionSlots::of(&env).slot(action);
        }

        // What the policy earns by stopping, if it would stop here.
        let mut final_reward = None;
        if let Some(stop) = stop {
            let reward = reward_of(&env, stop)?;
            stops.push(values.state_fields(&env), reward as f32, 1.0);
            // With no values to stop by, it goes on for as long as a perfect episode would.
            let is_done = match is_fitted {
                true => best.value <= values.stop_value(&env),
                false => env.oracle_steps_left() == Some(0),
            };
            final_reward = is_done.then_some(reward);
            if is_done && !rng.random_bool(params.persistence) {
                (action, slot) = (stop, None);
            }
        }

        if is_fitted {
            stats.add_value(best.value + values.future(&env));
        }
        slot.into_iter().for_each(|slot| untaken.set(slot, None));
        let since = env.slots().map(|slots| slots.state_id());
        write_state(&env, &mut state);
        let result = env.step(action)?;
        stats.add_step(result.reward);
        is_over = result.terminated || result.truncated;
        if params.alternatives > 0.0 {
            untaken.retire(&env, since.filter(|_| !is_over), visits.len(), best.value);
        }
        visits.push(Visit { untaken: Vec::new(), taken: slot.map(|slot| slot.0) });

        if is_fitted && params.has_state_value() {
            write_state(&env, &mut next_state);
            let next = (final_reward.is_none() && !result.terminated).then_some(&next_state[..]);
            lstd.add_step(&state, final_reward.unwrap_or(result.reward), next, params.gamma);
        }
    }

    let size = env.partition().map_or(visits.len(), |partition| partition.items() as usize);
    let budget = (params.alternatives * size as f64).ceil() as usize;
    for missed in choose(&untaken.missed, budget, rng) {
        visits[missed.visit as usize].untaken.push(missed.slot);
    }
    Ok(Rollout { visits, stops, lstd, stats })
}

/// Up to `budget` actions, each with a probability inversely proportional to its rank by gap, capped at 1.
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
