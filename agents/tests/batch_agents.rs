//! Fitted-Q and the two perceptrons, on points that cluster by distance.

use std::sync::Arc;

use corefgym_agents::{
    Agent, Approximator, Error, Experiment, FittedAgent, FittedParams, PairwiseAgent,
    PerceptronAgent, PerceptronParams, ValueFunction, evaluate, seeded,
};
use corefgym_env::{
    Candidates, Clustering, Column, CorefEnv, EnvConfig, Instance, Metric, Pair, RewardSpec, Rules,
    Schema,
};
use corefgym_learn::mlp::MlpParams;
use corefgym_learn::trees::TreeParams;
use rand::RngExt;
use serde::Serialize;
use serde::de::DeserializeOwned;

const ITEMS: u32 = 16;

fn schema() -> Arc<Schema> {
    let (bias, gap) = (Column::nominal("Bias", ["on"]), Column::numeric("Near", 0.0..=1.0));
    Arc::new(Schema::new(vec![bias, gap, Column::count("Size").per_cluster()]).unwrap())
}

/// Every other one has sparse candidates.
fn instances(seeds: std::ops::Range<u64>) -> Vec<Instance> {
    let instance = |seed| {
        let mut rng = seeded(seed, 0);
        let entities = Vec::from_iter((0..ITEMS).map(|_| rng.random_range(0..3u8)));
        let point = |&entity| 0.4 * f32::from(entity) + rng.random_range(0.0..0.05);
        let points = Vec::from_iter(entities.iter().map(point));
        let edges =
            (0..ITEMS).flat_map(|b| (b.saturating_sub(14)..b).map(move |a| Pair::new(a, b)));
        Instance::builder(schema(), points.len())
            .candidates(if seed % 2 == 0 {
                Candidates::All
            } else {
                Candidates::Sparse(edges.collect())
            })
            .gold(Clustering::from_labels(entities))
            .build(|column, pairs, values| {
                for (pair, value) in pairs.iter().zip(values) {
                    let gap = points[pair.first as usize] - points[pair.second as usize];
                    *value = if column == 1 { 1.0 - gap.abs() } else { 0.0 };
                }
            })
            .unwrap()
    };
    seeds.map(instance).collect()
}

fn fitted(params: FittedParams) -> FittedAgent {
    FittedAgent::new(params, schema()).unwrap()
}

/// It learns the task, and to the same bytes when it is reloaded after each epoch, on other threads
/// and with the instances built anew.
fn learns_and_resumes<A: Agent + Clone + Serialize + DeserializeOwned>(agent: A, rules: Rules) {
    let train = |threads, reload: bool| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        (0..4).fold(agent.clone(), |mut agent, index| {
            let train = instances(0..20);
            let experiment =
                Experiment { rules: rules.clone(), train: &train, dev: &[], epochs: 4 };
            pool.install(|| experiment.epoch(&mut agent, 7, index)).unwrap();
            if reload { postcard::from_bytes(&bytes(&agent)).unwrap() } else { agent }
        })
    };
    let trained = train(1, false);
    assert!(bytes(&trained) == bytes(&train(3, true)));
    let score = evaluate(|| trained.policy(), &rules, &instances(100..110)).unwrap().conll();
    assert!(score > 0.95, "{score}");
}

fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).unwrap()
}

#[test]
fn fitted_q_learns_with_each_regressor() {
    let mlp = MlpParams { passes: 8, ..MlpParams::default() };
    let tree = Approximator::Tree(TreeParams::default());
    let linear = Approximator::Linear(Default::default());
    for regressor in [Approximator::default(), tree, Approximator::Mlp(mlp), linear] {
        learns_and_resumes(fitted(FittedParams::with(regressor)), Rules::default());
    }
}

#[test]
fn fitted_q_learns_with_a_discount_batches_and_a_guide() {
    let guide = Some("Near".into());
    let params = FittedParams { gamma: 0.5, batch: Some(12), guide, ..FittedParams::default() };
    learns_and_resumes(fitted(params), Rules::default());
}

#[test]
fn both_perceptrons_learn() {
    let params = PerceptronParams::default();
    learns_and_resumes(PerceptronAgent::new(params, schema()).unwrap(), Rules::default());
    learns_and_resumes(PairwiseAgent::new(params, schema()).unwrap(), Rules::default());
}

#[test]
fn merges_are_valued_relative_to_a_stop_that_earns() {
    let config =
        EnvConfig { reward: RewardSpec::Terminal(Metric::RandIndex), ..Default::default() };
    let (rules, train) = (config.rules().unwrap(), instances(0..20));
    let env = CorefEnv::new(rules.clone(), &train[0]);
    let experiment = Experiment { rules, train: &train, dev: &[], epochs: 1 };
    let agent = experiment.train(fitted(FittedParams::default()), 0).unwrap().agent;
    // At γ = 0 a merge earns nothing, while two thirds of the pairs are rightly apart at the start.
    let mut values = agent.q().ranker(schema()).unwrap();
    let value = values.best(&env).unwrap().unwrap().value - values.stop_value(&env);
    assert!((-0.8..-0.5).contains(&value), "{value}");
}

#[test]
fn a_wrong_guide_or_parameter_is_named() {
    let refusal = |params: FittedParams| FittedAgent::new(params, schema()).err().unwrap();
    let guided = FittedParams { guide: Some("Far".into()), ..FittedParams::default() };
    assert_eq!(refusal(guided), Error::UnknownGuide { name: "Far".into() });
    let stump = Approximator::Tree(TreeParams { leaves: 1, ..TreeParams::default() });
    let message = refusal(FittedParams::with(stump)).to_string();
    assert_eq!(message, "leaves is 1, but must be from 2 to 1,024");
}

#[test]
fn damaged_values_never_panic() {
    let train = instances(0..2);
    let env = CorefEnv::new(Rules::default(), &train[0]);
    let experiment = Experiment { rules: Rules::default(), train: &train, dev: &[], epochs: 1 };
    let mlp = MlpParams { hidden: vec![16], ..MlpParams::default() };
    for regressor in [Approximator::Tree(TreeParams::default()), Approximator::Mlp(mlp)] {
        let agent = experiment.train(fitted(FittedParams::with(regressor)), 0).unwrap().agent;
        let (whole, mut refused) = (bytes(&agent.q()), 0);
        for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
            let mut damaged = whole.clone();
            damaged[at] = byte;
            let q = postcard::from_bytes::<corefgym_agents::FittedQ>(&damaged).ok();
            refused +=
                usize::from(q.and_then(|q| q.ranker(schema()).ok()?.best(&env).ok()).is_none());
        }
        assert!(refused > 0);
    }
}
