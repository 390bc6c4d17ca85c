//! `corefgym benchmark`.

use serde_json::Value;

use crate::Folder;

fn folder() -> Folder {
    Folder::with(&[("short.toml", "epochs = 2"), ("reward.toml", "env.reward = 'pair-share'")])
}

fn mean(report: &Value, key: &str) -> f64 {
    report[key]["mean"].as_f64().unwrap()
}

#[test]
fn the_baseline_is_0_and_the_oracle_is_1() {
    for (task, baseline) in
        [("coref", "same-head"), ("coref-stream", "lru"), ("multicut-10", "greedy")]
    {
        for (agent, expected) in [(baseline, 0.0), ("oracle", 1.0)] {
            let report = folder().json(&format!("benchmark {task} --agent {agent} --seeds 2"));
            assert!((mean(&report, "normalized") - expected).abs() < 1e-9, "{report}");
        }
    }
}

#[test]
fn looking_ahead_beats_greedy_on_multicut_and_a_discount_of_0_does_not() {
    let run =
        |flags| folder().json(&format!("benchmark multicut-24 --seeds 1 --agent fitted-q{flags}"));
    assert!(mean(&run(""), "normalized") > 0.3);
    assert!(mean(&run(" --gamma 0"), "normalized").abs() < 0.05);
}

#[test]
fn a_report_repeats_and_has_an_interval_and_a_curve() {
    let run = |seed| {
        folder().json(&format!(
            "benchmark multicut-10 --agent sarsa --config short.toml --test-seed {seed}"
        ))
    };
    let report = run(3);
    assert_eq!(report, run(3));
    assert_ne!(report["baseline"], run(4)["baseline"]);
    assert!(report["score"]["low"].as_f64() < report["score"]["high"].as_f64());
    let last = &report["runs"][4]["curve"][1];
    assert!(last["td_error"].as_f64() > Some(0.0) && last["mean_value"].is_f64(), "{last}");
}

#[test]
fn it_writes_its_table_over_its_own_files_only() {
    let (folder, command) =
        (folder(), "benchmark multicut-8 --agent sarsa --config short.toml --out");
    for _ in 0..2 {
        folder.ok(&format!("{command} results"));
    }
    assert!(folder.read("results/table.md").unwrap().starts_with(b"| Agent | `multicut-8` |"));
    assert!(folder.read("results/curves.svg").unwrap().starts_with(b"<svg"));
    folder.write("mine/table.md", "my notes");
    folder.fails(&format!("{command} mine"), "not from an earlier benchmark");
}

#[test]
fn a_flag_that_would_be_ignored_is_refused() {
    for (arguments, cause) in [
        ("chess", "multicut-50"),
        ("multicut-14 --agent same-head", "greedy"),
        ("multicut-14 --agent greedy --gamma 0.5", "discount"),
        ("multicut-14 --train gum:train", "generates its instances"),
        ("coref --test-seed 1", "only multicut"),
        ("coref-terminal --agent policy-gradient --config reward.toml", "env.reward"),
        ("coref-terminal --agent sarsa", "policy-gradient"),
    ] {
        folder().fails(&format!("benchmark {arguments}"), cause);
    }
}
