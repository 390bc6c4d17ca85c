//! A setting takes effect or is refused.
#![cfg(feature = "resolver")]

use corefgym::env::Singletons;
use corefgym::resolver::{AgentKind, Config, Error, MentionSource, Model, Progress, Training};

#[test]
fn a_setting_that_the_run_ignores_is_an_error() {
    for (agent, text, name) in [
        (AgentKind::FittedQ, "[linear]\ngamma = 0.1", "linear"),
        (AgentKind::FittedQ, "agent = 'sarsa'\nlinear.lambda = 0.9", "linear"),
        (AgentKind::FittedQ, "learned_inputs = false\nnetworks.least_documents = 2", "networks"),
        (AgentKind::FittedQ, "[detector]", "detector"),
        (AgentKind::Sarsa, "fitted.gamma = 0.5", "fitted"),
        (AgentKind::Sarsa, "folds = 3", "folds"),
        (AgentKind::QLambda, "perceptron.margin = 1.0", "perceptron"),
        (AgentKind::Perceptron, "env.reward = { difference = 'b3' }", "env.reward"),
        (AgentKind::Pairwise, "env.reward = { difference = 'b3' }", "env.reward"),
    ] {
        let error = Config::from_toml(text, Some(agent), Config::new).unwrap_err();
        assert!(
            matches!(error, Error::Training(corefgym::agents::TrainingError::IgnoredSetting { setting, .. }) if setting == name),
            "{error}"
        );
    }
}

#[test]
fn the_settings_of_stored_models_open_in_both_forms() {
    for name in ["sarsa", "pairwise", "perceptron", "trees", "flagship", "detector"] {
        let model = Model::load(format!("tests/fixtures/{name}.model")).unwrap();
        let read = |text: &str| Config::from_toml(text, None, Config::new).unwrap();
        assert_eq!(&read(&model.config().to_toml()), model.config());
        let effective = model.config().to_effective_toml();
        assert_eq!(effective.contains("[linear"), name == "sarsa");
        assert_eq!(read(&effective).to_effective_toml(), effective);
    }
}

#[test]
fn the_singleton_rule_follows_the_mentions_that_are_used() {
    use MentionSource::{Gold, Predicted};
    for (text, mentions, singletons) in [
        ("mentions = 'predicted'", Gold, Singletons::Drop),
        ("mentions = 'predicted'\nenv.singletons = 'keep'", Gold, Singletons::Keep),
        ("mentions = 'gold'", Predicted, Singletons::Keep),
    ] {
        let config =
            Config::from_toml_with_mentions(text, None, Some(mentions), Config::new).unwrap();
        assert_eq!((config.mentions, config.env.singletons), (mentions, singletons), "{text}");
    }
    assert_eq!(Config::default().with_mentions(Predicted).with_mentions(Gold), Config::default());
}

#[test]
fn training_scores_are_not_reported_as_dev_scores() {
    for (documents, expected) in [(9, "train"), (10, "dev")] {
        let mut reported = "";
        let observe = |progress: Progress<'_>| match progress {
            Progress::Tuned(..) => reported = "dev",
            Progress::TunedOnTraining(..) => reported = "train",
            Progress::Epoch(point) => assert_eq!(point.dev.is_some(), expected == "dev"),
            _ => {}
        };
        let train = &corefgym::sample::train()[..documents];
        Training::new(Config::default(), train).observe(observe).run().unwrap();
        assert_eq!(reported, expected);
    }
}

#[test]
fn a_reward_that_the_agent_cannot_learn_from_is_refused_with_the_reason() {
    let verdict = |agent: &str, reward: &str| {
        let config = Config::from_toml(
            &format!("agent = '{agent}'\nenv.reward = {reward}"),
            None,
            Config::new,
        );
        config.unwrap().agent_config().check_reward().map_err(|error| error.to_string())
    };
    let shaped = |gamma| {
        format!(
            "{{ sum = [[1.0, 'pair-share'], [1.0, {{ potential = {{ metric = 'muc', gamma = {gamma} }} }}]] }}"
        )
    };
    for (agent, reward, reason) in [
        ("sarsa", "{ difference = 'pair-recall' }", "one cluster"),
        ("policy-gradient", "{ terminal = 'pair-precision' }", "single right link"),
        ("fitted-q", "{ terminal = 'conll' }", "policy-gradient"),
        ("q-lambda", "{ potential = { metric = 'muc', gamma = 0.1 } }", "same return"),
        ("sarsa", &shaped(0.9), "gamma differs"),
        ("search", "{ sum = [[-1.0, 'pair-share']] }", "positive weight"),
    ] {
        assert!(verdict(agent, reward).is_err_and(|it| it.contains(reason)), "{agent}: {reward}");
    }
    assert_eq!(verdict("sarsa", &shaped(0.1)), Ok(()));
    assert_eq!(verdict("policy-gradient", "{ terminal = 'b3' }"), Ok(()));
    assert!(
        Config::paper(corefgym::agents::AgentKind::Sarsa).agent_config().check_reward().is_ok()
    );
}
