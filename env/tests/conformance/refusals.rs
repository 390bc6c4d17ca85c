//! Bad input gets an error that names the cause, and changes nothing.

use std::sync::Arc;

use corefgym_env::{
    Action, Aggregate, Candidates, Clustering, Column, CorefEnv, EnvConfig, Error, Illegal,
    Instance, InstanceBuilder, LinearScorer, Metric, Pair, RewardSpec, Rules, Schema, State,
};

use crate::naive::{observed, paper_columns};

fn builder(column: Column, items: usize) -> InstanceBuilder {
    Instance::builder(Arc::new(Schema::new(vec![column]).unwrap()), items)
}

fn gap() -> Column {
    Column::numeric("Gap", 0.0..=1.0)
}

fn chain() -> CorefEnv {
    let pairs = Candidates::Sparse(vec![Pair::new(0, 1), Pair::new(1, 2), Pair::new(2, 3)]);
    CorefEnv::new(
        Rules::default(),
        &builder(gap(), 4).candidates(pairs).build(|_, _, _| ()).unwrap(),
    )
}

#[test]
fn illegal_actions() {
    let mut env = chain();
    env.step(Action::Merge(0, 1)).unwrap();
    let before = (env.state(), observed(&env));
    for (action, reason) in [
        (Action::Merge(1, 2), Illegal::NoSuchCluster(1)),
        (Action::Merge(0, u32::MAX), Illegal::NoSuchCluster(u32::MAX)),
        (Action::Merge(2, 2), Illegal::SameCluster),
        (Action::Merge(0, 3), Illegal::NotCandidates),
    ] {
        assert_eq!(env.step(action).unwrap_err(), Error::IllegalAction { action, reason });
        assert!(env.replay([Action::Merge(2, 3), Action::Merge(9, 9)]).is_err());
        assert_eq!((env.state(), observed(&env)), before);
    }
    env.step(Action::Stop).unwrap();
    assert_eq!(
        env.step(Action::Stop).unwrap_err().to_string(),
        "Stop is illegal: the episode is over"
    );
}

#[test]
fn values_outside_their_column() {
    let cases = [
        (gap(), 1.5),
        (gap(), f32::NAN),
        (Column::nominal("Kind", ["a", "b"]), 2.0),
        (Column::nominal("Kind", ["a", "b"]), 0.5),
    ];
    for (column, value) in cases {
        let error = builder(column, 3).build(|_, _, values| values[1] = value).unwrap_err();
        assert!(matches!(error, Error::Value { first: 0, second: 2, .. }), "{error}");
    }
}

#[test]
fn malformed_columns() {
    for columns in [
        vec![gap(), gap()],
        vec![gap().aggregated(Aggregate::Majority)],
        vec![Column::numeric("Gap", 1.0..=1.0)],
        vec![Column::numeric("Gap", 0.0..=f32::INFINITY)],
        vec![Column::nominal("Kind", ["x"; 17])],
    ] {
        assert!(matches!(Schema::new(columns), Err(Error::Column { .. })));
    }
}

#[test]
fn malformed_instances() {
    let error =
        |builder: InstanceBuilder| builder.build(|_, _, _| panic!("refused too late")).unwrap_err();
    let paper = Arc::new(Schema::new(paper_columns()).unwrap());
    assert!(matches!(
        error(Instance::builder(paper, 30_000)),
        Error::TooLarge { items: 30_000, .. }
    ));
    assert!(matches!(
        error(builder(gap(), 3).gold(Clustering::singletons(2))),
        Error::Length { .. }
    ));
    let outside = Candidates::Sparse(vec![Pair::new(0, 3)]);
    assert!(matches!(error(builder(gap(), 3).candidates(outside)), Error::Candidate { .. }));
}

#[test]
fn settings_out_of_range() {
    let error = |config: EnvConfig| config.rules().err().unwrap();
    let fraction = error(EnvConfig { cluster_fraction: 1.5, ..EnvConfig::default() });
    assert_eq!(fraction.to_string(), "cluster_fraction is 1.5, but must be from 0 to 1");
    let reward = RewardSpec::Sum(vec![(1.0, RewardSpec::Level(Metric::B3))]);
    assert_eq!(error(EnvConfig { reward, ..EnvConfig::default() }), Error::LevelRewardWithStop);
}

#[test]
fn foreign_states_and_weights() {
    let mut env = chain();
    let state = |labels: &[u32]| State {
        clustering: Clustering::from_labels(labels),
        steps: 1,
        ..State::default()
    };
    assert!(matches!(env.restore(&state(&[0, 0])), Err(Error::Length { .. })));
    let stray = State { cannot_link: vec![Pair::new(1, 3)], ..state(&[0, 1, 2, 0]) };
    assert!(matches!(env.restore(&stray), Err(Error::Stored { .. })));
    let future = serde_json::from_str::<State>(
        r#"{"version": 3, "clustering": [], "steps": 0, "stopped": false}"#,
    );
    assert!(future.unwrap_err().to_string().contains("format version 3"));

    let other = Arc::new(Schema::new(vec![Column::numeric("Other", 0.0..=1.0)]).unwrap());
    assert_eq!(LinearScorer::new(other.clone(), &[f32::NAN]).unwrap_err(), Error::NonFiniteWeights);
    assert_eq!(LinearScorer::new(other, &[1.0]).unwrap().best(&env), Err(Error::SchemaMismatch));
}
