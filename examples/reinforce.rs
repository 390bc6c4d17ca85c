//! An agent of your own: REINFORCE, compared with SARSA(λ) over five seeds with equal budgets.
//!
//! `cargo run --release --example reinforce -- [TRAIN DEV]` uses the bundled sample by default.

use std::sync::Arc;

use corefgym::agents::{
    Agent, Epoch, Error, Experiment, Greedy, LinearAgent, LinearQ, Method, Policy, Rng, Stats,
    StopRule, TdParams,
};
use corefgym::corpus::{self, Document};
use corefgym::env::{CorefEnv, EnvConfig, LinearScorer, Schema};
use corefgym::features::Extractor;
use corefgym::metrics::Scores;
use corefgym::sample;
use ndarray::{Array1, Array2, Axis};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

const CHOICES: usize = 64;
const STEP_SIZE: f32 = 0.01;
const DISCOUNT: f32 = 0.2;

/// A softmax over the best few merges.
struct Reinforce {
    schema: Arc<Schema>,
    weights: Array1<f32>,
    /// A running mean of the returns.
    baseline: f32,
}

impl Reinforce {
    fn episode(&mut self, env: &mut CorefEnv, rng: &mut Rng) -> Result<Stats, Error> {
        let mut scorer = LinearScorer::new(Arc::clone(&self.schema), &self.weights.to_vec())?;
        let mut steps = Vec::new();
        while !env.is_over() {
            let (actions, logits): (Vec<_>, Vec<_>) =
                scorer.top(env, CHOICES)?.map(|it| (it.action, it.value)).unzip();
            let odds = Array1::from_iter(logits.iter().map(|logit| (logit - logits[0]).exp()));
            let choice =
                rng.sample(WeightedIndex::new(&odds).expect("the best choice has odds of 1"));

            // ∇ log π is the chosen row less the expected row.
            let mut rows = Array2::zeros((actions.len(), self.schema.width()));
            for (row, mut out) in
                actions.iter().filter_map(|&action| env.row(action)).zip(rows.rows_mut())
            {
                out.assign(&Array1::from(row.to_dense()));
            }
            let gradient = &rows.index_axis(Axis(0), choice) - odds.dot(&rows) / odds.sum();
            steps.push((gradient, env.step(actions[choice])?.reward));
        }

        let mut future = 0.0;
        for (gradient, reward) in steps.iter().rev() {
            future = *reward as f32 + DISCOUNT * future;
            self.weights.scaled_add(STEP_SIZE * (future - self.baseline), gradient);
            self.baseline += 0.02 * (future - self.baseline);
        }
        let mut stats = Stats::episode();
        steps.iter().for_each(|&(_, reward)| stats.add_step(reward));
        Ok(stats)
    }
}

impl Agent for Reinforce {
    fn learn(&mut self, epoch: &Epoch<'_>, rng: &mut Rng) -> Result<Stats, Error> {
        epoch.for_each_episode(|env, _| self.episode(env, rng))
    }

    fn policy(&self) -> Result<Box<dyn Policy + '_>, Error> {
        let values = LinearQ::of_merges(&self.weights.to_vec()).ranker(&self.schema)?;
        Ok(Box::new(Greedy::new(values, StopRule::NEVER)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (train, dev) = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => (sample::train(), sample::held_out()),
        [train, dev] => (corpus::read(train)?.documents, corpus::read(dev)?.documents),
        _ => return Err("give two paths, TRAIN and DEV, or none".into()),
    };
    let extractor = Extractor::default();
    let instances = |documents: Vec<Document>| {
        documents.iter().map(|it| extractor.instance(it)).collect::<Result<Vec<_>, _>>()
    };
    let (train, dev, schema) = (instances(train)?, instances(dev)?, extractor.schema());

    // As in the paper, the environment ends each episode.
    let rules =
        EnvConfig { stop_action: false, cluster_fraction: 0.5, ..EnvConfig::default() }.rules()?;
    let experiment = Experiment { rules, train: &train, dev: &dev, epochs: 10 };
    let reinforce = experiment.run(0..5, |_| {
        Ok(Reinforce {
            schema: Arc::clone(schema),
            weights: Array1::zeros(schema.width()),
            baseline: -1.0,
        })
    })?;
    let sarsa = experiment
        .run(0..5, |_| LinearAgent::new(Method::Sarsa, TdParams::default(), Arc::clone(schema)))?;

    println!("CoNLL F1 with 95% intervals\nepoch    REINFORCE     SARSA(λ)");
    for (epoch, (ours, theirs)) in
        (1..).zip(reinforce.curve(Scores::conll).iter().zip(sarsa.curve(Scores::conll)))
    {
        println!("{epoch:>5} {ours:>12} {theirs:>12}");
    }
    Ok(())
}
