//! Multicut against sums over the weight matrix, taken afresh in every state.

use corefgym_env::tasks::multicut::{Multicut, MulticutInstance};
use corefgym_env::{Action, Clustering, Env, LinearWeights, Task, dot, seeded};
use ndarray::Array2;
use proptest::prelude::*;

/// The weight between each two clusters, by their ids.
fn between(weights: &Array2<f32>, labels: &[usize]) -> Array2<f32> {
    let mut sums = Array2::zeros(weights.dim());
    for ((a, b), weight) in weights.indexed_iter().filter(|((a, b), _)| labels[*a] != labels[*b]) {
        sums[[labels[a], labels[b]]] += weight;
    }
    sums
}

fn positive_sum(weights: &Array2<f32>, labels: &[usize]) -> f32 {
    between(weights, labels).iter().map(|weight| weight.max(0.0)).sum::<f32>() / 2.0
}

fn merged(labels: &[usize], action: Action) -> Vec<usize> {
    let [a, b] = action.clusters().unwrap().map(|id| id as usize);
    labels.iter().map(|&label| if label == b { a } else { label }).collect()
}

/// The best score of any way to label the items after `labels`.
fn exhaustive(instance: &MulticutInstance, labels: &[usize]) -> f64 {
    if labels.len() == instance.len() {
        return instance.weight_inside(&Clustering::from_labels(labels));
    }
    let choices = 0..=labels.iter().max().map_or(0, |most| most + 1);
    choices.map(|label| exhaustive(instance, &[labels, &[label]].concat())).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn rewards_features_and_the_argmax_match(items in 2..22usize, seed: u64, slopes: [i8; 6]) {
        let instance = MulticutInstance::generate(items, seed).unwrap();
        let (mut env, weights) = (Multicut::default().env(&instance).unwrap(), instance.weights());
        let (mut labels, mut total) = (Vec::from_iter(0..items), 0.0);
        let (slopes, mut rng) = (slopes.map(|it| f32::from(it) / 64.0), seeded(seed, 0));
        while let Some(taken) = env.random_action(&mut rng) {
            let (sums, mut greatest) = (between(&weights, &labels), f32::MIN);
            for action in env.actions_except_stop() {
                let ids = action.clusters().unwrap().map(|id| id as usize);
                let change = positive_sum(&weights, &merged(&labels, action)) - positive_sum(&weights, &labels);
                let features = env.features_of(action);
                for (found, expected) in features.iter().zip([sums[ids], change]) {
                    prop_assert!((found * 2.0 * (items as f32).sqrt() - expected).abs() < 1e-3);
                }
                greatest = greatest.max(dot(&slopes, &features));
            }
            let mut best = Vec::new();
            env.best_actions(&mut LinearWeights::new(&slopes), 1, &mut best).unwrap();
            prop_assert!((dot(&slopes, &env.features_of(best[0].action)) - greatest).abs() < 1e-3);

            let [mut previewed, mut state] = [[0.0; 4]; 2];
            let preview = env.preview(taken, &mut previewed).unwrap();
            prop_assert_eq!(env.step(taken).unwrap(), preview);
            env.state_features(&mut state);
            prop_assert_eq!(state, previewed);
            (labels, total) = (merged(&labels, taken), total + preview.reward);
            prop_assert_eq!(total, instance.weight_inside(&Clustering::from_labels(&labels)));
        }
    }

    #[test]
    fn the_optimum_is_the_best_of_all_clusterings(items in 1..8usize, seed: u64) {
        let instance = MulticutInstance::generate(items, seed).unwrap();
        prop_assert_eq!(instance.weight_inside(&instance.optimum().unwrap()), exhaustive(&instance, &[]));
    }
}
