use std::cmp::Reverse;

use corefgym_env::{
    CorefEnv, Error, LinearScorer, ObservationBuffers, Rank, Rules, Singletons, View,
};

use super::*;

/// The observation from scoring and sorting every row, with no cache.
fn naive(env: &CorefEnv, view: &View) -> ObservationBuffers {
    let mut scorer = LinearScorer::new(view.schema().clone(), &prior(env.schema())).unwrap();
    let mut rows = Vec::new();
    scorer.score(env.rows(), |row, value| rows.push((Rank::new(value, row.slot()), row))).unwrap();
    if let Some(cap) = view.cap() {
        rows.sort_by_key(|&(rank, _)| Reverse(rank));
        rows.truncate(cap);
    }
    let size = view.cap().unwrap_or(rows.len());
    let mut expected = ObservationBuffers {
        features: rows.iter().flat_map(|(_, row)| row.to_dense()).collect(),
        clusters: rows.iter().flat_map(|(_, row)| row.clusters().map(|id| id as i32)).collect(),
        mask: (0..=size).map(|row| row < rows.len() || row == size).collect(),
        state: env.state_vector().to_vec(),
        ..ObservationBuffers::new(view, 0)
    };
    expected.features.resize(size * env.schema().width(), 0.0);
    expected.clusters.resize(size * 2, -1);
    expected
}

fn observed(env: &CorefEnv, view: &mut View) -> ObservationBuffers {
    view.update(env).unwrap();
    let mut buffers = ObservationBuffers::new(view, 1);
    buffers.features.fill(f32::NAN);
    view.write(env, buffers.lend()).unwrap();
    buffers
}

#[test]
fn observations_match_a_naive_twin_and_ignore_gold() {
    for (kinds, is_sparse) in [(1, false), (4, true), (9, false), (12, false), (12, true)] {
        let (schema, mut rng) = (schema(kinds), rng(0));
        let top = |cap| View::top(schema.clone(), &prior(&schema), cap).unwrap();
        for mut view in [View::all(schema.clone()), top(1), top(20), top(100)] {
            for seed in 0..2 {
                let mut env =
                    CorefEnv::new(Rules::default(), &instance(&schema, 40, is_sparse, seed));
                while let Some(merge) = env.random_merge(&mut rng) {
                    // Some steps go unseen, and some are of a merge on offer.
                    let merge = view
                        .merge(0)
                        .filter(|&it| env.check(it).is_ok() && rng.random())
                        .unwrap_or(merge);
                    env.step(merge).unwrap();
                    if rng.random_bool(0.9) {
                        let seen = observed(&env, &mut view);
                        assert_eq!(seen, naive(&env, &view));
                        assert_eq!(seen, observed(&env.without_gold(), &mut view.clone()));
                    }
                }
            }
        }
    }
}

#[test]
fn a_cap_costs_recall_and_no_precision() {
    let (schema, keep) = (schema(9), Singletons::Keep);
    let instance = instance(&schema, 30, false, 0);
    let muc = |view: View| view.ceiling(&instance, keep).unwrap().muc.measures();
    let top = |cap| View::top(schema.clone(), &prior(&schema), cap).unwrap();
    assert_eq!(muc(View::all(schema.clone())).recall, 1.0);
    assert_eq!(muc(top(435)).recall, 1.0);
    assert_eq!(muc(top(12)).precision, 1.0);
    assert!(muc(top(12)).recall < 0.9);
    assert_eq!(top(5).ceiling(&instance.without_gold(), keep), Err(Error::NoGold));
}
