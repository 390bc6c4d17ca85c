//! Agents on real documents, through the library.
#![cfg(feature = "resolver")]

use std::path::PathBuf;

use corefgym::agents::{
    self, Experiment, LinearAgent, Method, Oracle, Random, StopKind, StopRule, TdParams, evaluate,
    play, same_head, seeded,
};
use corefgym::corpus::{self, Document};
use corefgym::env::{self, CorefEnv, Instance, Rules};
use corefgym::features::Extractor;
use corefgym::metrics::Scores;
use corefgym::resolver::{AgentKind, Config, Error, Model, Stopping, Training};
use corefgym::sample;

fn instances(documents: &[Document]) -> Vec<Instance> {
    let extractor = Extractor::default();
    documents.iter().map(|document| extractor.instance(document).unwrap()).collect()
}

fn gum(split: &str) -> Vec<Document> {
    let data = PathBuf::from(std::env::var_os("COREFGYM_DATA").expect("COREFGYM_DATA is set"));
    corpus::read(data.join("gum").join(split)).unwrap().documents
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn sarsa(seed: u64) -> Model {
    Training::new(Config { seed, ..Config::new(AgentKind::Sarsa) }, &sample::train()).run().unwrap()
}

#[test]
fn a_learned_policy_lies_between_the_baselines() {
    let (model, held_out, rules) = (sarsa(0), instances(&sample::held_out()), Rules::default());
    let random = evaluate(|| Ok(Random), &rules, &held_out).unwrap().conll();
    let heads = evaluate(|| same_head(model.schema()), &rules, &held_out).unwrap().conll();
    let learned = evaluate(|| model.policy(), &rules, &held_out).unwrap().conll();
    assert!(random < heads && heads < learned, "{random} {heads} {learned}");

    let mut env = CorefEnv::new(rules.clone(), &held_out[0]);
    play(&mut Oracle, &mut env, &mut seeded(0, 0)).unwrap();
    assert_eq!(Some(&env.clustering()), held_out[0].gold());
    assert_eq!(evaluate(|| Ok(Oracle), &rules, &held_out), Err(env::Error::NoGold));
}

#[test]
fn a_seed_decides_the_model_at_any_thread_count() {
    let bytes = |threads, seed| on_threads(threads, || sarsa(seed).to_bytes());
    assert_eq!(bytes(1, 7), bytes(3, 7));
    assert_ne!(sarsa(7).weights(), sarsa(8).weights());
    assert_eq!(
        Model::from_bytes(&bytes(1, u64::MAX), Default::default()).unwrap().to_bytes(),
        bytes(1, u64::MAX)
    );
}

#[test]
fn the_runner_gives_curves_that_do_not_depend_on_threads() {
    let (train, dev) = (instances(&sample::train()), instances(&sample::held_out()));
    let experiment = Experiment { rules: Rules::default(), train: &train, dev: &dev, epochs: 4 };
    let agent =
        |_| LinearAgent::new(Method::QLambda, TdParams::default(), train[0].schema().clone());
    let [one, many] =
        [1, 3].map(|threads| on_threads(threads, || experiment.run(0..3, agent).unwrap()));
    assert!(one.runs.iter().zip(&many.runs).all(|(a, b)| a.curve == b.curve && a.agent == b.agent));
    let curve = one.curve(Scores::conll);
    assert!(curve.len() == 4 && curve.iter().all(|interval| interval.margin.is_some()));
}

#[test]
fn a_tuned_rule_scores_what_its_sweep_promised() {
    let (train, dev, rules) =
        (instances(&sample::train()), instances(&sample::held_out()), Rules::default());
    let schema = train[0].schema();
    let agent = LinearAgent::new(Method::Sarsa, TdParams::default(), schema.clone()).unwrap();
    let q = Experiment { rules: rules.clone(), train: &train, dev: &[], epochs: 5 }
        .train(agent, 0)
        .unwrap()
        .agent
        .q();
    for kind in [StopKind::Threshold, StopKind::Gap, StopKind::Fraction] {
        let sweep = kind.sweep(|| q.ranker(schema), &rules, &dev).unwrap();
        assert_ne!(sweep[0].1, sweep[sweep.len() - 1].1);
        for (rule, promised) in sweep {
            assert_eq!(
                evaluate(|| Ok(agents::Greedy::new(q.ranker(schema)?, rule)), &rules, &dev)
                    .unwrap(),
                promised
            );
        }
    }
}

#[test]
fn the_papers_step_size_diverges() {
    let outcome = Training::new(Config::paper(AgentKind::Sarsa), &sample::train()).run();
    assert!(matches!(
        outcome,
        Err(Error::Training(agents::TrainingError::Env(env::Error::Diverged { .. })))
    ));
}

#[test]
fn toml_replaces_only_what_it_names() {
    let text = "\u{feff}stop = { tune = \"gap\" }\r\n[linear]\r\nalpha = { from = 0.5, to = 0.1 }\r\n[env]\r\nreward = \"pair-share\"";
    let config = Config::from_toml(text, Some(AgentKind::QLambda), Config::paper).unwrap();
    assert_eq!((config.agent, config.stop), (AgentKind::QLambda, Stopping::Tune(StopKind::Gap)));
    assert_eq!(
        (config.linear.alpha.at(0.5), config.linear.lambda, config.env.cluster_fraction),
        (0.3, 1.0, 0.8)
    );
    assert_eq!(Config::from_toml(&config.to_toml(), None, Config::new).unwrap(), config);
    let plain = Config::from_toml("learned_inputs = false", Some(AgentKind::FittedQ), Config::new);
    assert_eq!(plain.unwrap().env.reward, env::RewardSpec::PairShare);
    assert_eq!(Config::paper(AgentKind::Sarsa).stop, Stopping::Fixed(StopRule::Fraction(0.8)));
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn the_linear_agents_beat_same_head_on_gum() {
    let (train, dev) = (instances(&gum("train")), instances(&gum("dev")));
    let (schema, rules) = (train[0].schema(), Rules::default());
    assert!((evaluate(|| same_head(schema), &rules, &dev).unwrap().conll() - 0.566).abs() < 0.001);
    let experiment = Experiment { rules, train: &train, dev: &dev, epochs: 4 };
    let [sarsa, q_lambda] = [Method::Sarsa, Method::QLambda].map(|method| {
        let report =
            experiment.run(0..5, |_| LinearAgent::new(method, TdParams::default(), schema.clone()));
        report.unwrap().curve(Scores::conll)[3].mean
    });
    assert!(sarsa > 0.64 && (sarsa - q_lambda).abs() < 0.02, "{sarsa} {q_lambda}");
}
