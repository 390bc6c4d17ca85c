//! The shortlisted argmax against a scan of every row.

use corefgym_env::{CorefEnv, LinearScorer, Scored};
use proptest::prelude::*;
use rand::RngExt;

use crate::naive::{Problem, Rng};

/// Every merge, best first and ties by slot.
fn ranked(scorer: &mut LinearScorer, env: &CorefEnv) -> Vec<Scored> {
    let mut all = Vec::new();
    scorer
        .score(env.rows(), |row, value| {
            all.push(Scored { action: row.action(), slot: row.slot(), value })
        })
        .unwrap();
    all.sort_by(|a, b| b.value.partial_cmp(&a.value).unwrap());
    all
}

/// Mostly zeros when `density` is low, so that many merges tie.
fn random_weights(width: usize, density: f64, rng: &mut Rng) -> Vec<f32> {
    (0..width)
        .map(|_| if rng.random_bool(density) { rng.random_range(-1.0..1.0) } else { 0.0 })
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_score_is_the_dot_product_of_the_dense_row(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 12);
        let (mut env, schema) = (problem.env(), problem.instance.schema());
        let weights = random_weights(schema.width(), 1.0, &mut rng);
        let mut scorer = LinearScorer::new(schema.clone(), &weights).unwrap();
        while let Some(action) = env.random_merge(&mut rng) {
            for scored in ranked(&mut scorer, &env) {
                let dense = env.row(scored.action).unwrap().to_dense();
                let expected: f64 = dense.iter().zip(&weights).map(|(x, w)| f64::from(x * w)).sum();
                prop_assert!((f64::from(scored.value) - expected).abs() < 1e-4);
            }
            env.step(action).unwrap();
        }
    }

    #[test]
    fn the_best_merge_is_the_true_one_while_weights_move(
        seed: u64,
        density in prop::sample::select([0.0, 0.02, 1.0].as_slice()),
        drift in prop::sample::select([0.0f32, 1e-7, 1e-3, 0.03, 1.0].as_slice()),
    ) {
        let (problem, mut rng) = Problem::random(seed, 70);
        let (mut env, schema) = (problem.env(), problem.instance.schema());
        let mut weights = random_weights(schema.width(), density, &mut rng);
        let mut scorer = LinearScorer::new(schema.clone(), &weights).unwrap();
        while let Some(random) = env.random_merge(&mut rng) {
            if drift > 0.0 {
                let moves = random_weights(weights.len(), 0.3, &mut rng);
                weights.iter_mut().zip(moves).for_each(|(weight, by)| *weight += drift * by);
                scorer.set_weights(&weights).unwrap();
            }
            let all = ranked(&mut scorer, &env);
            // The scorer must also cope with missed steps, and with visits to other branches.
            match rng.random_range(0..12) {
                0 => {}
                1 => {
                    env.apply(random).unwrap();
                    prop_assert_eq!(scorer.best(&env).unwrap(), ranked(&mut scorer, &env).first().copied());
                    env.undo();
                }
                2 | 3 => {
                    let k = rng.random_range(0..70);
                    prop_assert_eq!(scorer.top(&env, k).unwrap().collect::<Vec<_>>(), &all[..k.min(all.len())]);
                }
                _ => prop_assert_eq!(scorer.best(&env).unwrap(), Some(all[0])),
            }
            env.step(if rng.random_bool(0.2) { random } else { all[0].action }).unwrap();
        }
        prop_assert_eq!(scorer.best(&env).unwrap(), None);
    }
}
