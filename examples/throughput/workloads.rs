//! The three timed workloads. Every pair of clusters is an action, an episode is n / 2 merges, the
//! reward is the Rand index difference, and resets are included.

use corefgym::agents::{Error, LinearAgent, Method, Rng, Schedule, TdParams};
use corefgym::env::{CorefEnv, Env, EnvConfig, Instance, LinearScorer, Metric, RewardSpec};
use rand::RngExt;
use rand_distr::StandardNormal;

/// One pass over some instances, which returns its steps.
pub type Workload = fn(&mut CorefEnv, &[Instance], &mut Rng) -> Result<u64, Error>;

pub const WORKLOADS: [(&str, Workload); 3] = [("step", step), ("greedy", greedy), ("sarsa", sarsa)];

pub fn new_env(instance: &Instance) -> Result<CorefEnv, Error> {
    let config = EnvConfig {
        reward: RewardSpec::Difference(Metric::RandIndex),
        stop_action: false,
        cluster_fraction: 0.5,
        ..EnvConfig::default()
    };
    Ok(CorefEnv::new(config.rules()?, instance))
}

/// Uniformly random merges. Each step brings the row of every changed action up to date.
fn step(env: &mut CorefEnv, instances: &[Instance], rng: &mut Rng) -> Result<u64, Error> {
    let mut steps = 0;
    for instance in instances {
        env.reset(instance);
        while let Some(action) = env.random_merge(rng) {
            std::hint::black_box(env.step(action)?);
            steps += 1;
        }
    }
    Ok(steps)
}

/// The best merge under linear weights, drawn from N(0, 1) for each pass.
fn greedy(env: &mut CorefEnv, instances: &[Instance], rng: &mut Rng) -> Result<u64, Error> {
    let mut steps = 0;
    let weights: Vec<f32> = (0..env.schema().width()).map(|_| rng.sample(StandardNormal)).collect();
    let mut scorer = LinearScorer::new(env.instance().schema().clone(), &weights)?;
    for instance in instances {
        env.reset(instance);
        while let Some(best) = scorer.best(env)? {
            std::hint::black_box(env.step(best.action)?);
            steps += 1;
        }
    }
    Ok(steps)
}

/// SARSA(λ), from zero weights at each pass.
fn sarsa(env: &mut CorefEnv, instances: &[Instance], rng: &mut Rng) -> Result<u64, Error> {
    let params = TdParams { alpha: Schedule::Constant(0.002), ..TdParams::paper() };
    let (mut agent, mut steps) = (LinearAgent::new(Method::Sarsa, params, env.feature_space())?, 0);
    for instance in instances {
        env.reset(instance);
        steps += agent.episode(env, 0.0, rng)?.steps;
    }
    Ok(steps)
}
