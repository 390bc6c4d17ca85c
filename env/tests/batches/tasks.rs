//! Each task's view against what the `Env` trait says, with no cache.

use std::cmp::Reverse;

use corefgym_env::tasks::multicut::{Multicut, MulticutEnv, MulticutInstance, MulticutView};
use corefgym_env::tasks::stream::{Stream, StreamAction, StreamView};
use corefgym_env::{
    Action, CorefEnv, Env, EnvConfig, Error, GraphView, IndexedEnv, ListView, MergingEnv,
    ObservationBuffers, Observer, Reset, Restore, Score, Task, View,
};
use ndarray::Array2;
use rand::seq::IteratorRandom;

use super::*;

const CAP: usize = 7;

/// An observation, written over buffers that hold rubbish.
fn observed<T: Task, O: Observer<Env = T::Env>>(env: &IndexedEnv<T, O>) -> ObservationBuffers {
    let mut seen = ObservationBuffers::new(env.view(), 1);
    for floats in [&mut seen.features, &mut seen.state, &mut seen.nodes] {
        floats.fill(f32::NAN);
    }
    [&mut seen.mask, &mut seen.changed].into_iter().for_each(|flags| flags.fill(true));
    env.observe(seen.lend()).unwrap();
    seen
}

/// Checks all that does not depend on the task: the mask, the rows and the state.
fn check_offer<T: Task, O: Observer<Env = T::Env>>(env: &IndexedEnv<T, O>) {
    let (seen, layout, episode) = (observed(env), env.view().layout(), env.episode());
    assert_eq!(seen.mask, Vec::from_iter((0..layout.actions).map(|index| env.offers(index))));
    let legal = episode.legal_actions();
    for (index, row) in seen.features.chunks(layout.width).enumerate() {
        let action = env.action(index);
        let features = action.map_or(vec![0.0; layout.width], |it| episode.features_of(it));
        assert_eq!(row, &features[..layout.width]);
    }
    let offered = (0..layout.actions).filter_map(|index| env.action(index));
    assert!(legal.is_empty() || offered.into_iter().all(|action| legal.contains(&action)));
    let mut state = vec![0.0; layout.state];
    episode.state_features(&mut state);
    assert_eq!(seen.state, state);
}

/// Checks the nodes against means that are taken afresh, and `changed` against the last observation.
fn check_nodes(env: &impl MergingEnv, seen: &ObservationBuffers, before: &ObservationBuffers) {
    let (clusters, mut features) = (env.clusters(), Vec::new());
    env.item_features(&mut features);
    let width = seen.nodes.len() / seen.labels.len();
    for (item, node) in (0..).zip(seen.nodes.chunks(width)) {
        let (at, is_item) = (item as usize, item < clusters.items());
        assert_eq!(seen.labels[at], if is_item { clusters.id(item) as i32 } else { -1 });
        assert_eq!(seen.changed[at], *node != before.nodes[at * width..][..width]);
        if !is_item || !clusters.is_id(item) {
            assert!(node.iter().all(|&value| value == 0.0));
            continue;
        }
        assert_eq!(node[0], clusters.size(item) as f32);
        for (column, mean) in node[1..].iter().enumerate() {
            let values =
                clusters.members(item).map(|it| features[it as usize * (width - 1) + column]);
            assert!((mean - values.sum::<f32>() / node[0]).abs() < 1e-4);
        }
    }
}

/// Plays random merges, rejections and merges of any two items. `best` lists the edges naively.
fn check_graph<T, O>(env: IndexedEnv<T, GraphView<O>>, best: impl Fn(&T::Env) -> Vec<Action>)
where
    T: Task<Env: MergingEnv + Restore>,
    O: Observer<Env = T::Env>,
{
    let (mut env, mut rng) = (env.lenient(true), rng(0));
    for seed in 0..8 {
        env.reset(Reset { seed: Some(seed), instance: None }).unwrap();
        let mut before = ObservationBuffers::new(env.view(), 1);
        loop {
            let (seen, best) = (observed(&env), best(env.episode()));
            check_offer(&env);
            check_nodes(env.episode(), &seen, &before);
            for (row, edge) in seen.clusters.chunks(2).enumerate() {
                let merge = best.get(row).copied();
                let ids = merge.and_then(Action::clusters);
                assert_eq!(edge, ids.map_or([-1; 2], |ids| ids.map(u32::cast_signed)));
                assert_eq!(env.action(CAP + row), merge.map(Action::rejected));
            }
            let mut restored = env.clone();
            restored.restore(&env.snapshot()).unwrap();
            let changed = seen.changed.clone();
            assert_eq!(ObservationBuffers { changed, ..observed(&restored) }, seen);
            if env.needs_reset() {
                break;
            }
            before = seen;
            let items = env.episode().clusters().items();
            let [a, b] = [(); 2].map(|()| rng.random_range(0..=items));
            match rng.random_bool(0.2) {
                true => env.merge_items(a, b).unwrap(),
                false => env.step(rng.random_range(0..2 * CAP)).unwrap(),
            };
        }
    }
}

fn instances() -> Vec<Instance> {
    let with_vectors = |(items, is_sparse)| {
        let mut rng = rng(items as u64);
        let vectors = Array2::from_shape_fn((items, 2), |_| rng.random_range(-9.0..9.0));
        let instance = instance(&schema(12), items as u32, is_sparse, 0);
        instance.with_item_features(["x", "y"], vectors.view()).unwrap()
    };
    [(25, false), (30, true), (1, false)].map(with_vectors).into()
}

fn rejecting() -> IndexedEnv<corefgym_env::Rules, GraphView<View>> {
    let rules = EnvConfig { reject_action: true, ..EnvConfig::default() }.rules().unwrap();
    let view = View::top(schema(12), &prior(&schema(12)), CAP).unwrap();
    IndexedEnv::new(rules, &instances(), GraphView::new(view)).unwrap()
}

#[test]
fn the_graph_of_coreference_matches_a_naive_twin() {
    check_graph(rejecting(), |env: &CorefEnv| {
        let weights = prior(env.schema());
        let mut scorer = corefgym_env::LinearScorer::new(schema(12), &weights).unwrap();
        let mut rows = Vec::new();
        scorer.score(env.rows(), |row, value| rows.push((value, row.action()))).unwrap();
        rows.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
        rows.into_iter().map(|(_, merge)| merge).collect()
    });
}

#[test]
fn the_graph_of_multicut_matches_a_naive_twin() {
    let (task, view) = (Multicut { reject_action: true }, MulticutView::new(CAP).unwrap());
    let generate = |seed| MulticutInstance::generate(20, seed);
    let env = IndexedEnv::generated(task, generate, GraphView::new(view)).unwrap();
    check_graph(env, |env: &MulticutEnv| {
        let mut merges = env.clone().without_reject().actions_except_stop();
        let weight = |merge| env.clone().step(merge).unwrap().reward;
        merges.sort_by_cached_key(|&merge| Reverse((weight(merge) * 256.0) as i64));
        merges
    });
}

#[test]
fn the_oracle_rejects_its_way_to_the_gold_clusters() {
    let mut env = rejecting();
    env.reset(Reset { seed: None, instance: Some(0) }).unwrap();
    while !env.needs_reset() {
        env.step(env.oracle_action().unwrap().unwrap()).unwrap();
    }
    env.reset(Reset::default()).unwrap();
    assert_eq!(env.last_score().unwrap().unwrap().figure(), 1.0);
}

#[test]
fn the_stream_has_a_place_for_every_legal_action() {
    let task = Stream { slots: 3, ..Stream::default() };
    let mut env = IndexedEnv::new(task, &instances(), StreamView::default()).unwrap();
    for index in 0..3 {
        env.reset(Reset { seed: None, instance: Some(index) }).unwrap();
        assert_eq!([0, 3, 6].map(|it| env.action(it)), {
            [None, Some(StreamAction::Replace(0)), Some(StreamAction::Pass)]
        });
        let mut rng = rng(0);
        while !env.needs_reset() {
            let offered = Vec::from_iter((0..=env.stop()).filter_map(|index| env.action(index)));
            assert_eq!(offered, env.episode().legal_actions());
            let oracle = env.action(env.oracle_action().unwrap().unwrap());
            assert_eq!(oracle, env.episode().oracle_action().unwrap());
            env.step((0..=env.stop()).filter(|&it| env.offers(it)).choose(&mut rng).unwrap())
                .unwrap();
            check_offer(&env);
        }
    }
}

#[test]
fn a_list_shows_any_environment_that_fits() {
    let instances = [MulticutInstance::generate(5, 0).unwrap()];
    let make = |cap| IndexedEnv::new(Multicut::default(), &instances, ListView::new(cap).unwrap());
    let mut env = make(11).unwrap();
    env.reset(Reset::default()).unwrap();
    while !env.needs_reset() {
        let offered = Vec::from_iter((0..11).filter_map(|index| env.action(index)));
        assert_eq!(offered, env.episode().legal_actions());
        env.step(0).unwrap();
        check_offer(&env);
    }
    let refusal = Error::TooManyActions { found: 11, cap: 10 };
    assert_eq!(make(10).unwrap().reset(Reset::default()), Err(refusal));
}
