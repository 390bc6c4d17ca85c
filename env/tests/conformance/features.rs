//! Rows, and the report of which ones changed.

use std::collections::BTreeMap;

use corefgym_env::{Action, CorefEnv, Row, Slot};
use proptest::prelude::*;
use rand::SeedableRng;

use crate::naive::{Problem, Rng, columns_of_every_kind, observed, paper_columns};

fn entry(row: Row<'_>) -> (Slot, Vec<u16>) {
    (row.slot(), row.fields().collect())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn rows_match_a_recomputation(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 44);
        // An environment that has played another instance must keep nothing of it.
        let mut env = Problem::random(!seed, 80).0.env();
        while let Some(action) = env.random_merge(&mut rng).filter(|_| env.steps() < 20) {
            env.step(action).unwrap();
        }
        env.reset(&problem.instance);
        loop {
            prop_assert_eq!(observed(&env), problem.rows(&env.clustering()));
            let Some(action) = env.random_merge(&mut rng) else { break };
            env.step(action).unwrap();
        }
    }

    #[test]
    fn reported_changes_keep_a_cache_current(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 30);
        let mut env = problem.env();
        let mut cache: BTreeMap<_, _> = env.rows().map(entry).collect();
        while let Some(action) = env.random_merge(&mut rng) {
            let changes = env.step(action).unwrap().changes;
            for slot in changes.vanished() {
                prop_assert!(cache.remove(&slot).is_some());
            }
            cache.extend(changes.changed().map(entry));
            prop_assert_eq!(&cache, &env.rows().map(entry).collect());
        }
    }

    #[test]
    fn dense_rows_are_one_hot_and_scaled(seed: u64) {
        let (problem, _) = Problem::random(seed, 6);
        let env = problem.env();
        for (row, dense) in env.rows().zip(env.dense_rows().rows()) {
            let mut expected = Vec::new();
            for (field, value) in env.schema().fields().iter().zip(row.fields()) {
                match field.values.len() as u16 {
                    0 => expected.push(f32::from(value) / 65_535.0),
                    codes => expected.extend((0..codes).map(|code| f32::from(code == value))),
                }
            }
            prop_assert_eq!(expected.len(), env.schema().dense_names().len());
            prop_assert!(dense.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6));
        }
    }
}

/// Counters widen as a cluster grows, whether by singletons, small clusters or large ones.
#[test]
fn a_cluster_keeps_its_rows_through_every_width() {
    for columns in [paper_columns(), columns_of_every_kind()] {
        let problem = Problem::new(columns, 330, None, &mut Rng::seed_from_u64(2));
        let (mut env, mut next) = (problem.env(), 1);
        for size in [2, 4, 1, 9, 3, 11, 1, 40, 7, 176, 1, 2, 33, 8] {
            for item in next + 1..next + size {
                env.step(Action::Merge(next, item)).unwrap();
            }
            env.step(Action::Merge(0, next)).unwrap();
            next += size;
            let own = |rows: Vec<(Action, _)>| -> Vec<_> {
                rows.into_iter().filter(|row| matches!(row.0, Action::Merge(0, _))).collect()
            };
            assert_eq!(own(observed(&env)), own(problem.rows(&env.clustering())), "size {next}");
        }
    }
}

#[test]
fn two_clusters_of_600_merge_without_wrapping() {
    for density in [None, Some(0.5)] {
        let problem = Problem::new(paper_columns(), 1203, density, &mut Rng::seed_from_u64(1));
        let mut env = problem.env();
        let grow = |env: &mut CorefEnv, items: std::ops::Range<u32>| {
            // With sparse candidates an item may have to wait until the cluster reaches it.
            while items.clone().any(|item| env.cluster_of(item) != items.start) {
                items.clone().for_each(|item| drop(env.step(Action::Merge(items.start, item))));
            }
        };
        grow(&mut env, 0..600);
        grow(&mut env, 600..1200);
        assert_eq!(env.cluster_count(), 5);
        assert_eq!(observed(&env), problem.rows(&env.clustering()));

        let gold = problem.instance.gold().unwrap().ids();
        let right: usize =
            gold[..600].iter().map(|a| gold[600..1200].iter().filter(|&b| a == b).count()).sum();
        let reward = env.step(Action::Merge(600, 0)).unwrap().reward;
        assert!((reward - (2.0 * right as f64 / 360_000.0 - 1.0)).abs() < 1e-12);
        assert_eq!(observed(&env), problem.rows(&env.clustering()));
    }
}
