//! Random steps a second in each task, on one thread, with features and resets included.
//!
//! The coreference tasks play GUM dev if `COREFGYM_DATA` is set, and otherwise the bundled sample.

use std::hint::black_box;

use corefgym::agents::seeded;
use corefgym::env::tasks::multicut::{Multicut, MulticutInstance};
use corefgym::env::tasks::stream::Stream;
use corefgym::env::{Env, EnvConfig, Rng, Task};
use corefgym::features::Extractor;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

/// An episode on each instance. It reads the features of each action taken, and returns the steps.
fn pass<E: Env>(env: &mut E, instances: &[E::Instance], rng: &mut Rng) -> u64 {
    let (mut features, mut steps) = (vec![0.0; env.feature_space().action_width()], 0);
    for instance in instances {
        env.reset(instance).unwrap();
        while let Some(action) = env.random_action(rng) {
            env.action_features(action, &mut features);
            black_box((&features, env.step(action).unwrap()));
            steps += 1;
        }
    }
    steps
}

fn time<T: Task>(
    criterion: &mut Criterion,
    name: &str,
    task: T,
    instances: &[<T::Env as Env>::Instance],
) {
    let (mut env, mut rng) = (task.env(&instances[0]).unwrap(), seeded(0, 0));
    let mut group = criterion.benchmark_group("random steps");
    group.sample_size(20).throughput(Throughput::Elements(pass(&mut env, instances, &mut rng)));
    group.bench_function(name, |bencher| bencher.iter(|| pass(&mut env, instances, &mut rng)));
}

fn tasks(criterion: &mut Criterion) {
    let documents = match std::env::var_os("COREFGYM_DATA") {
        Some(data) => {
            corefgym::corpus::read(std::path::Path::new(&data).join("gum/dev")).unwrap().documents
        }
        None => corefgym::sample::train(),
    };
    let instances =
        Vec::from_iter(documents.iter().map(|it| Extractor::default().instance(it).unwrap()));
    let half = EnvConfig { cluster_fraction: 0.5, ..EnvConfig::default() };
    time(criterion, "coref", half.rules().unwrap(), &instances);
    time(criterion, "coref-stream", Stream::default(), &instances);
    time(
        criterion,
        "multicut-50",
        Multicut::default(),
        &MulticutInstance::generate_many(50, 100, 0).unwrap(),
    );
}

criterion_group!(benches, tasks);
criterion_main!(benches);
