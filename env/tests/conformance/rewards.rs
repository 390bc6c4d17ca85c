//! Incremental rewards against scores worked out from scratch.

use corefgym_env::{
    Action, Clustering, CorefEnv, EnvConfig, Metric, RewardSpec, Similarity, Singletons,
};
use corefgym_metrics::Contingency;
use proptest::prelude::*;

use crate::naive::Problem;

/// Pairs that are `[apart in both, linked in the response only, in the key only, in both]`.
fn pair_counts(gold: &Clustering, response: &Clustering) -> [f64; 4] {
    let mut counts = [0.0; 4];
    for second in 0..gold.len() {
        for first in 0..second {
            let in_response =
                second < response.len() && response.ids()[first] == response.ids()[second];
            counts[2 * usize::from(gold.ids()[first] == gold.ids()[second])
                + usize::from(in_response)] += 1.0;
        }
    }
    counts
}

fn from_scratch(
    metric: Metric,
    singletons: Singletons,
    gold: &Clustering,
    response: &Clustering,
) -> f64 {
    let table = Contingency::between(gold, response);
    let scores =
        if singletons == Singletons::Drop { table.without_singletons() } else { table }.scores();
    let [apart, spurious, missed, linked] = pair_counts(gold, response);
    let ratio = |part: f64, whole: f64| if whole == 0.0 { 0.0 } else { part / whole };
    match metric {
        Metric::RandIndex | Metric::AdjustedRand if spurious + missed == 0.0 => 1.0,
        Metric::RandIndex => (linked + apart) / (linked + apart + spurious + missed),
        Metric::AdjustedRand => ratio(
            2.0 * (linked * apart - missed * spurious),
            (linked + missed) * (missed + apart) + (linked + spurious) * (spurious + apart),
        ),
        Metric::PairPrecision => ratio(linked, linked + spurious),
        Metric::PairRecall => ratio(linked, linked + missed),
        Metric::PairF1 => ratio(2.0 * linked, 2.0 * linked + spurious + missed),
        Metric::Muc => scores.muc.f1(),
        Metric::B3 => scores.b3.f1(),
        Metric::Lea => scores.lea.f1(),
        Metric::Conll => scores.conll(),
    }
}

proptest! {
    #[test]
    fn every_form_of_every_metric_matches(
        seed: u64,
        metric in prop::sample::select(Metric::ALL.as_slice()),
        singletons in prop::sample::select([Singletons::Drop, Singletons::Keep].as_slice()),
        cluster_fraction in prop::sample::select([0.0, 0.4].as_slice()),
    ) {
        let (problem, mut rng) = Problem::random(seed, 30);
        let specs = [
            RewardSpec::Level(metric),
            RewardSpec::Difference(metric),
            RewardSpec::Terminal(metric),
            RewardSpec::Potential { metric, gamma: 0.9 },
            RewardSpec::Sum(vec![(2.0, RewardSpec::Difference(metric)), (-0.5, RewardSpec::PairShare)]),
        ];
        let mut envs = specs.map(|reward| {
            let config = EnvConfig { reward, singletons, cluster_fraction, stop_action: false, ..EnvConfig::default() };
            CorefEnv::new(config.rules().unwrap(), &problem.instance)
        });
        let gold = problem.instance.gold().unwrap();
        let score = |env: &CorefEnv| from_scratch(metric, singletons, gold, &env.clustering());
        let start = metric.similarity(&envs[0].reset(&problem.instance).table.unwrap());
        prop_assert!((start - score(&envs[0])).abs() < 1e-9);

        while let Some(action) = envs[0].random_merge(&mut rng) {
            let (before, pairs_before) = (score(&envs[0]), pair_counts(gold, &envs[0].clustering()));
            let foreseen = envs.each_ref().map(|env| env.reward_of(action).unwrap());
            let rewards = envs.each_mut().map(|env| env.step(action).unwrap().reward);
            prop_assert_eq!(foreseen, rewards);

            let (after, pairs_after) = (score(&envs[0]), pair_counts(gold, &envs[0].clustering()));
            let (right, wrong) = (pairs_after[3] - pairs_before[3], pairs_after[1] - pairs_before[1]);
            let (last, ongoing) = if envs[0].is_terminated() { (after, 0.0) } else { (0.0, after) };
            let sum = 2.0 * (after - before) - 0.5 * (right - wrong) / (right + wrong);
            for (reward, expected) in rewards.into_iter().zip([after, after - before, last, 0.9 * ongoing - before, sum]) {
                prop_assert!((reward - expected).abs() < 1e-9, "{reward} is not {expected}");
            }
        }
    }

    #[test]
    fn the_oracle_takes_the_first_wholly_right_merge(seed: u64) {
        let (problem, mut rng) = Problem::random(seed, 24);
        let (mut env, gold) = (problem.env(), problem.instance.gold().unwrap().ids());
        while let Some(random) = env.random_merge(&mut rng) {
            let is_right = |&action: &Action| match action {
                Action::Merge(a, b) => (0..env.item_count() as u32)
                    .filter(|&item| [a, b].contains(&env.cluster_of(item)))
                    .all(|item| gold[item as usize] == gold[a as usize]),
                _ => true,
            };
            let expected = env.legal_actions().into_iter().find(is_right);
            prop_assert_eq!(env.oracle_action().unwrap(), expected);
            let follows = env.steps() % 3 != 0;
            env.step(expected.filter(|&action| follows && action != Action::Stop).unwrap_or(random)).unwrap();
        }
    }
}
