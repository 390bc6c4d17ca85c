//! `VecEnv`'s steps a second on one thread and on all, observations and resets included.
//!
//! `cargo bench -p corefgym-env --bench vector -- [ENVS...]` prints a line of JSON for each batch
//! size. The instances have the shape of the paper's features and GUM's mean length, and an episode
//! is n / 2 random merges from among 64 candidates.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use corefgym_env::{
    Autoreset, Batch, Clustering, Column, EnvConfig, IndexedEnv, Instance, Metric,
    ObservationBuffers, Outcome, RewardSpec, Schema, VecEnv, View,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ITEMS: usize = 263;
const CANDIDATES: usize = 64;
/// The two settings take turns, so that a change in the machine's load touches both.
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_millis(400);

fn environment(rng: &mut Xoshiro256PlusPlus) -> Result<IndexedEnv, corefgym_env::Error> {
    let arities = [vec![1], vec![2; 42], vec![3; 7], vec![16], vec![0; 4]].concat();
    let column = |(index, &arity): (usize, &usize)| match arity {
        0 => Column::numeric(index.to_string(), 0.0..=1.0),
        _ => Column::nominal(index.to_string(), (0..arity).map(|code| code.to_string())),
    };
    let schema = Arc::new(Schema::new(arities.iter().enumerate().map(column).collect())?);
    let instance = |_| {
        let gold = Clustering::from_labels((0..ITEMS).map(|_| rng.random_range(0..ITEMS / 2)));
        Instance::builder(Arc::clone(&schema), ITEMS).gold(gold).build(|column, _, values| {
            values.fill_with(|| match arities[column] {
                0 => rng.random(),
                arity => rng.random_range(0..arity) as f32,
            });
        })
    };
    let instances = (0..30).map(instance).collect::<Result<Vec<_>, _>>()?;
    let prior: Vec<f32> = (0..schema.width()).map(|_| rng.random_range(-1.0..1.0)).collect();
    let config = EnvConfig {
        reward: RewardSpec::Difference(Metric::RandIndex),
        stop_action: false,
        cluster_fraction: 0.5,
        ..EnvConfig::default()
    };
    IndexedEnv::new(config.rules()?, &instances, View::top(schema, &prior, CANDIDATES)?)
}

fn rate(
    envs: &mut VecEnv,
    buffers: &mut ObservationBuffers,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<f64, corefgym_env::Error> {
    let count = envs.envs().len();
    let (mut actions, mut outcomes) = (vec![0; count], vec![Outcome::default(); count]);
    let (start, mut steps) = (Instant::now(), 0);
    while start.elapsed() < ROUND {
        actions.fill_with(|| rng.random_range(0..CANDIDATES));
        let (observations, outcomes) = (buffers.lend(), &mut outcomes);
        envs.step(&actions, Batch { observations, outcomes, final_observations: None })?;
        steps += count;
    }
    Ok(steps as f64 / start.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let env = environment(&mut rng)?;
    let given: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    let pools = [1, 0].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pools = pools.into_iter().collect::<Result<Vec<_>, _>>()?;
    for count in if given.is_empty() { vec![16, 64, 256, 1024] } else { given } {
        let mut envs = VecEnv::new(&env, count, Autoreset::SameStep, 0)?;
        let mut buffers = ObservationBuffers::new(env.view(), count);
        envs.reset(buffers.lend())?;
        let mut rates = [[0.0; ROUNDS]; 2];
        for round in 0..ROUNDS {
            for (pool, rates) in pools.iter().zip(&mut rates) {
                rates[round] = pool.install(|| rate(&mut envs, &mut buffers, &mut rng))?;
            }
        }
        let [one, all] =
            rates.map(|mut rates| *rates.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!(
            r#"{{"envs": {count}, "one_thread": {one:.0}, "all_threads": {all:.0}, "threads": {}, "ratio": {:.2}}}"#,
            pools[1].current_num_threads(),
            all / one
        );
    }
    Ok(())
}
