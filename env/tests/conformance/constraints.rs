//! Cannot-link pairs, `Reject`, merges off the candidate graph, and all that follows episodes by
//! their changes, against lists that are worked out afresh.

use std::collections::BTreeSet;

use corefgym_env::{
    Action, ActionQueue, CorefEnv, Env, EnvConfig, Error, Illegal, Instance, LinearScorer, Metric,
    Pair, RewardSpec, Rules, Slot, State,
};
use proptest::prelude::*;
use rand::RngExt;

use crate::naive::{Problem, Rng, observed};

fn rules(reject_action: bool) -> Rules {
    let reward = RewardSpec::Terminal(Metric::RandIndex);
    EnvConfig { reward, reject_action, ..EnvConfig::default() }.rules().unwrap()
}

fn random_pair(items: usize, rng: &mut Rng) -> Pair {
    let first = rng.random_range(0..items as u32 - 1);
    Pair::new(first, rng.random_range(first + 1..items as u32))
}

/// A problem of two items at least, and some of its pairs to keep apart.
fn constrained(seed: u64) -> Option<(Problem, Instance, Vec<Pair>, Rng)> {
    let (problem, mut rng) = Problem::random(seed, 40);
    let items = Some(problem.instance.len()).filter(|&items| items > 1)?;
    let apart =
        Vec::from_iter((0..rng.random_range(0..items)).map(|_| random_pair(items, &mut rng)));
    let instance = problem.instance.clone().with_cannot_link(apart.clone()).unwrap();
    Some((problem, instance, apart, rng))
}

fn slots(env: &CorefEnv) -> BTreeSet<Slot> {
    env.rows().map(|row| row.slot()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn clusters_inherit_constraints_and_those_merges_are_illegal(seed: u64) {
        let Some((problem, instance, mut apart, mut rng)) = constrained(seed) else { return Ok(()) };
        let mut env = CorefEnv::new(rules(true), &instance);
        let weights = Vec::from_iter((0..env.schema().width()).map(|_| f32::from(rng.random::<bool>())));
        let [mut best, mut top] = [(); 2].map(|()| LinearScorer::new(instance.schema().clone(), &weights).unwrap());
        loop {
            let between = |pair: &Pair| Pair::new(env.cluster_of(pair.first), env.cluster_of(pair.second));
            let barred = BTreeSet::from_iter(apart.iter().map(between));
            let is_barred = |action: Action| action.clusters().is_some_and(|[a, b]| barred.contains(&Pair::new(a, b)));
            let mut expected = problem.rows(&env.clustering());
            expected.retain(|row| !is_barred(row.0));
            prop_assert_eq!((&observed(&env), env.merge_count()), (&expected, expected.len()));
            prop_assert_eq!(env.is_terminated(), expected.is_empty());
            prop_assert_eq!(env.state().cannot_link, Vec::from_iter(barred.iter().copied()));

            let stored = postcard::to_vec(&(&instance, env.state())).unwrap();
            let (copy, state): (Instance, State) = postcard::from_bytes(&stored).unwrap();
            let mut restored = CorefEnv::new(rules(true), &copy);
            restored.restore(&state).unwrap();
            prop_assert_eq!(&observed(&restored), &expected);

            let mut ranked = Vec::new();
            best.clone().score(env.rows(), |row, value| ranked.push((row.action(), value))).unwrap();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.truncate(5);
            prop_assert_eq!(best.best(&env).unwrap().map(|it| (it.action, it.value)), ranked.first().copied());
            prop_assert_eq!(&Vec::from_iter(top.top(&env, 5).unwrap().map(|it| (it.action, it.value))), &ranked);

            let Some(random) = env.random_action(&mut rng) else { break };
            let (before, items) = (slots(&env), random_pair(env.item_count(), &mut rng));
            let forced = Action::Merge(env.cluster_of(items.first), env.cluster_of(items.second));
            if is_barred(forced) {
                let refusal = Error::IllegalAction { action: forced, reason: Illegal::CannotLink };
                prop_assert_eq!(env.merge_items(items.first, items.second).unwrap_err(), refusal);
            }
            let (is_forced, mut next_state) = (rng.random_bool(0.2), [0.0; 6]);
            let action = if rng.random() { random } else { ranked[0].0.rejected() };
            let preview = env.preview(action, &mut next_state).unwrap();
            let step = match is_forced.then(|| env.merge_items(items.first, items.second).is_ok()) {
                Some(true) => continue,
                _ => env.step(action).unwrap(),
            };
            let vanished = Vec::from_iter(step.changes.vanished());
            prop_assert_eq!(preview, step.into());
            prop_assert_eq!(preview.reward > 0.0, preview.terminated && env.table().unwrap().links().rand_index() > 0.0);
            prop_assert_eq!(next_state, env.state_vector());
            prop_assert_eq!(vanished.len(), before.len() - slots(&env).len());
            prop_assert_eq!(BTreeSet::from_iter(vanished), &before - &slots(&env));
            if let Action::Reject(a, b) = action {
                apart.push(Pair::new(a, b));
            }
        }
    }

    #[test]
    fn the_action_queue_finds_what_valuing_every_action_does(seed: u64) {
        let Some((_, instance, _, mut rng)) = constrained(seed) else { return Ok(()) };
        // Few distinct values make ties common.
        let value = |env: &CorefEnv, action| (env.features_of(action).iter().sum::<f32>() * 7.0 % 5.0).floor();
        let (mut env, mut queue) = (CorefEnv::new(rules(rng.random_bool(0.1)), &instance), ActionQueue::default());
        let mut earlier = env.clone();
        for _ in 0..60 {
            let valued = env.actions_except_stop().into_iter().map(|action| (action, value(&env, action)));
            let expected = valued.reduce(|best, next| if next.1 > best.1 { next } else { best });
            let found = queue.best(&env, |_, actions, out| {
                out.extend(actions.iter().map(|&action| value(&env, action)));
                Ok(())
            });
            prop_assert_eq!(found.unwrap().map(|(_, it)| (it.action, it.value)), expected);
            // It is also asked twice in one state, after two steps, and after a jump back.
            for _ in 0..[0, 2, 1, 1, 1][rng.random_range(0..5)] {
                let action = if rng.random() { env.random_action(&mut rng) } else { expected.map(|it| it.0) };
                action.map(|action| env.step(action).is_ok());
            }
            if rng.random_bool(0.1) {
                std::mem::swap(&mut env, &mut earlier);
            }
        }
    }
}

#[test]
fn reject_is_off_by_default() {
    let (_, instance, _, mut rng) = (0..).find_map(constrained).unwrap();
    let mut env = CorefEnv::new(Rules::default(), &instance);
    let action = env.random_merge(&mut rng).unwrap().rejected();
    let refusal = Error::IllegalAction { action, reason: Illegal::RejectDisabled };
    assert_eq!(env.step(action).unwrap_err(), refusal);
}
