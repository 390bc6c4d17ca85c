//! Steps a second at each document size, and the cost of everything else that an agent calls.

mod synthetic;
#[path = "../examples/throughput/workloads.rs"]
mod workloads;

use std::hint::black_box;

use corefgym::agents::{Greedy, LinearQ, Oracle, Policy, StopRule, play, seeded};
use corefgym::env::{Action, CorefEnv, EnvConfig, Instance, Metric, RewardSpec, Rules};
use corefgym::features::{CandidateRule, Extractor, FeatureConfig};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// GUM dev's mean number of mentions.
const USUAL: usize = 263;

fn instance(mentions: usize, candidates: CandidateRule) -> Instance {
    let extractor = Extractor::new(FeatureConfig { candidates, ..FeatureConfig::default() });
    extractor.unwrap().instance(&synthetic::document(mentions)).unwrap()
}

/// Random merges until half the clusters are left.
fn random_merges(instance: &Instance) -> Vec<Action> {
    let (mut env, mut rng) = (CorefEnv::new(Rules::default(), instance), seeded(0, 0));
    let take = |_| env.random_merge(&mut rng).inspect(|&action| drop(env.step(action)));
    (0..instance.len() / 2).map_while(take).collect()
}

/// Throughput counts steps.
fn three_workloads(criterion: &mut Criterion) {
    for mentions in [30, 131, USUAL, 1000, 3000] {
        let instances = [instance(mentions, CandidateRule::All)];
        let (mut env, mut rng) = (workloads::new_env(&instances[0]).unwrap(), seeded(0, 0));
        for (name, pass) in workloads::WORKLOADS {
            let mut group = criterion.benchmark_group(name);
            group.sample_size(10).throughput(Throughput::Elements(mentions as u64 / 2));
            group.bench_function(BenchmarkId::from_parameter(mentions), |bencher| {
                bencher.iter(|| pass(&mut env, &instances, &mut rng).unwrap());
            });
        }
    }
}

fn mid_episode(criterion: &mut Criterion) {
    let instance = instance(USUAL, CandidateRule::All);
    let (merges, mut env) = (random_merges(&instance), CorefEnv::new(Rules::default(), &instance));
    let (taken, next) = merges.split_at(USUAL / 4);
    let mut group = criterion.benchmark_group("call");
    group.bench_function("reset", |bencher| bencher.iter(|| env.reset(&instance).terminated));
    env.replay(taken.iter().copied()).unwrap();
    group.bench_function("clone", |bencher| bencher.iter(|| env.clone()));
    group.bench_function("apply+undo", |bencher| {
        bencher.iter(|| env.apply(next[0]).is_ok() && env.undo())
    });
    group.throughput(Throughput::Elements(env.merge_count() as u64));
    group.bench_function("dense rows", |bencher| bencher.iter(|| env.dense_rows()));
}

/// Throughput counts rewards, asked for halfway through the oracle's episode.
fn rewards(criterion: &mut Criterion) {
    let (instance, mut rng) = (instance(USUAL, CandidateRule::All), seeded(0, 0));
    let mut group = criterion.benchmark_group("reward");
    for reward in Metric::ALL.map(RewardSpec::Difference).into_iter().chain([RewardSpec::PairShare])
    {
        let name = format!("{reward:?}");
        let rules =
            EnvConfig { reward, step_limit: Some(USUAL as u32), ..EnvConfig::default() }.rules();
        let mut env = CorefEnv::new(rules.unwrap(), &instance);
        for _ in 0..USUAL / 4 {
            env.step(Oracle.act(&env, &mut rng).unwrap()).unwrap();
        }
        let actions: Vec<_> = (0..100).map_while(|_| env.random_merge(&mut rng)).collect();
        group.throughput(Throughput::Elements(actions.len() as u64)).bench_function(
            name,
            |bencher| {
                bencher.iter(|| {
                    actions.iter().map(|&action| env.reward_of(action).unwrap()).sum::<f64>()
                });
            },
        );
    }
}

/// Whole episodes, whose time should grow about linearly. The oracle builds the one entity that has
/// a fifth of the mentions, and the linear policy merges whatever matches in its head.
fn sparse_episodes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sparse");
    group.sample_size(10);
    for mentions in [3000, 30_000] {
        let instance = instance(mentions, CandidateRule::Sparse(Default::default()));
        let (mut env, schema) = (CorefEnv::new(Rules::default(), &instance), instance.schema());
        let weights = schema.dense_names().into_iter().map(|name| match name.as_str() {
            "HeadMatch=C" => 1.0,
            "SentNum" => -0.5,
            _ => 0.0,
        });
        let values = LinearQ::of_merges(&Vec::from_iter(weights)).ranker(schema).unwrap();
        let policies: [(_, Box<dyn Policy>); 2] = [
            ("oracle", Box::new(Oracle)),
            ("linear", Box::new(Greedy::new(values, StopRule::Threshold(0.0)))),
        ];
        for (name, mut policy) in policies {
            group.bench_function(BenchmarkId::new(name, mentions), |bencher| {
                bencher.iter(|| {
                    env.reset(&instance);
                    black_box(play(&mut policy, &mut env, &mut seeded(0, 0)).unwrap())
                });
            });
        }
    }
}

criterion_group!(benches, three_workloads, mid_episode, rewards, sparse_episodes);
criterion_main!(benches);
