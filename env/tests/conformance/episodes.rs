//! Ending, copying, undoing, storing and replaying episodes.

use corefgym_env::{
    Action, CorefEnv, EnvConfig, Error, IndexedEnv, Instance, Metric, RewardSpec, Rules, Snapshot,
    State, View,
};
use proptest::prelude::*;
use rand::SeedableRng;

use crate::naive::{Problem, Rng, observed, paper_columns};

fn all_pairs(items: usize) -> Problem {
    Problem::new(paper_columns(), items, None, &mut Rng::seed_from_u64(0))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn undo_clone_and_replay_return_to_the_same_episode(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 20);
        let rules = EnvConfig { reward: RewardSpec::Difference(Metric::Conll), ..EnvConfig::default() }.rules().unwrap();
        let mut env = CorefEnv::new(rules, &problem.instance);
        let mut history = Vec::new();
        while let Some(action) = env.random_merge(&mut rng) {
            let (copy, rows) = (env.clone(), observed(&env));
            history.push((copy, rows, action, env.apply(action).unwrap().reward));
        }
        let (end, mut rest) = (env.state(), Vec::new());
        while let Some((mut copy, rows, action, reward)) = history.pop() {
            prop_assert!(env.undo());
            prop_assert_eq!((env.state(), &observed(&env), &observed(&copy)), (copy.state(), &rows, &rows));
            rest.insert(0, (action, reward));
            let (actions, rewards): (Vec<_>, Vec<_>) = rest.iter().copied().unzip();
            prop_assert_eq!(copy.replay(actions).unwrap(), rewards);
            prop_assert_eq!(&copy.state(), &end);
        }
        prop_assert!(!env.undo());
    }

    #[test]
    fn a_stored_instance_and_state_rebuild_the_episode(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 16);
        let mut env = problem.env();
        let instance: Instance = serde_json::from_str(&serde_json::to_string(&problem.instance).unwrap()).unwrap();
        let mut rebuilt = CorefEnv::new(Rules::default(), &instance);
        while let Some(action) = env.random_merge(&mut rng) {
            let state: State = serde_json::from_str(&serde_json::to_string(&env.state()).unwrap()).unwrap();
            rebuilt.restore(&state).unwrap();
            prop_assert_eq!((rebuilt.state(), observed(&rebuilt)), (env.state(), observed(&env)));
            prop_assert_eq!(rebuilt.state_vector(), env.state_vector());
            prop_assert_eq!(rebuilt.random_merge(&mut rng.clone()), env.random_merge(&mut rng.clone()));
            prop_assert_eq!(rebuilt.reward_of(action).unwrap(), env.step(action).unwrap().reward);
        }
    }
}

#[test]
fn states_are_equal_whatever_the_merge_order() {
    let problem = all_pairs(4);
    let (mut one, mut other) = (problem.env(), problem.env());
    one.replay([Action::Merge(0, 1), Action::Merge(0, 3)]).unwrap();
    other.replay([Action::Merge(3, 1), Action::Merge(1, 0)]).unwrap();
    assert_eq!((one.state(), observed(&one)), (other.state(), observed(&other)));
    assert_eq!(one.to_string(), "step 2: 4 items in 2 clusters\n    0: 0 | 1 | 3");
    assert_eq!(one.state_vector()[1..], [0.5, 0.25, 0.25, 0.75, 0.25]);
}

#[test]
fn the_fraction_terminates_and_the_limit_truncates() {
    let ending = |items, cluster_fraction, step_limit| {
        let config = EnvConfig { cluster_fraction, step_limit, ..EnvConfig::default() };
        let mut env = CorefEnv::new(config.rules().unwrap(), &all_pairs(items).instance);
        for item in 1.. {
            let step = env.step(Action::Merge(0, item)).unwrap();
            if step.terminated || step.truncated {
                return (item, step.terminated, step.truncated, env.merge_count() > 0);
            }
        }
        unreachable!()
    };
    assert_eq!(ending(9, 0.5, None), (4, true, false, false));
    assert_eq!(ending(100, 0.55, None), (45, true, false, false));
    assert_eq!(ending(9, 0.5, Some(3)), (3, false, true, true));
    assert_eq!(ending(9, 0.5, Some(4)), (4, true, false, false));
    assert_eq!(ending(9, 0.0, None), (8, true, false, false));
}

#[test]
fn stop_terminates_for_no_reward() {
    let mut env = all_pairs(3).env();
    assert_eq!(
        env.legal_actions(),
        [Action::Merge(0, 1), Action::Merge(0, 2), Action::Merge(1, 2), Action::Stop]
    );
    let step = env.step(Action::Stop).unwrap();
    assert_eq!((step.reward, step.terminated, step.changes.changed().count()), (0.0, true, 0));
    assert_eq!(env.legal_actions(), []);
}

#[test]
fn zero_or_one_item_is_terminal_at_once() {
    for items in [0, 1] {
        let problem = all_pairs(items);
        let mut env = problem.env();
        assert!(env.reset(&problem.instance).terminated);
        assert_eq!((env.rows().count(), env.oracle_action()), (0, Ok(None)));
        assert!(env.state_vector().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn without_gold_keeps_the_rows_and_loses_every_answer() {
    let mut env = all_pairs(5).env();
    env.apply(Action::Merge(1, 2)).unwrap();
    let mut blind = env.without_gold();
    assert_eq!(observed(&blind), observed(&env));
    assert!(!blind.undo() && blind.table().is_none() && blind.instance().gold().is_none());
    assert_eq!(blind.oracle_action(), Err(Error::NoGold));
    assert_eq!(blind.reward_of(Action::Merge(0, 1)), Err(Error::NoGold));
    assert_eq!(blind.step(Action::Merge(0, 1)).unwrap().reward, 0.0);
}

/// The files were written by format version 1, and must never be rewritten.
#[test]
fn an_instance_a_state_and_a_snapshot_of_version_1_still_load() {
    type Stored = (Instance, State, Snapshot, u8);
    let binary: Stored =
        postcard::from_bytes(include_bytes!("../fixtures/version-1.postcard")).unwrap();
    let named: Stored = serde_json::from_str(include_str!("../fixtures/version-1.json")).unwrap();
    for (instance, state, snapshot, what_follows) in [binary, named] {
        let view = View::all(instance.schema().clone());
        let mut env = IndexedEnv::new(Rules::default(), &[instance], view).unwrap();
        env.restore(&snapshot).unwrap();
        assert_eq!((state.clustering.ids(), state.steps, what_follows), (&[0, 0, 2, 3][..], 1, 7));
        assert_eq!(env.episode().state(), state);
        assert_eq!(env.episode().row(Action::Merge(2, 3)).unwrap().field(0), 16_384);
        assert_eq!(env.step(2).unwrap().reward, 1.0);
    }
}
