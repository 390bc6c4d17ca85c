"""The benchmark, for built-in agents and for any callable."""

import pytest

import corefgym


def heaviest(observation, env):
    return 0 if observation["features"][0, 0] > 0 else env.stop


def test_a_callable_that_plays_the_baseline_scores_0():
    report = corefgym.benchmark("multicut-12", heaviest)
    assert report["score"]["mean"] == pytest.approx(report["baseline"])
    assert report["normalized"]["mean"] == pytest.approx(0)


def test_a_policy_for_each_seed_gives_an_interval():
    report = corefgym.benchmark("multicut-12", [heaviest, lambda _, env: env.stop])
    assert [run["score"] for run in report["runs"]] == pytest.approx([report["baseline"], 0])
    assert report["score"]["low"] < 0 < report["score"]["mean"] < report["score"]["high"]


@pytest.mark.parametrize("task", ["coref", "coref-terminal", "coref-stream"])
def test_a_policy_cannot_reach_the_gold(task):
    with pytest.raises(ValueError, match="gold"):
        corefgym.benchmark(task, lambda _, env: env.oracle_action())


def test_a_built_in_agent_takes_settings():
    benchmark = corefgym.Benchmark("coref")
    report = benchmark.run("sarsa", seeds=2, gamma=0.3, config={"epochs": 3})
    assert report["config"]["linear"]["gamma"] == 0.3 and len(report["runs"][1]["curve"]) == 3
    assert report["normalized"]["mean"] > 0
    with pytest.raises(ValueError, match="part of the task"):
        benchmark.make(singletons="keep")


def test_learned_link_scores_come_with_the_mentions_properties():
    env = corefgym.Benchmark("coref", features="learned").make()
    assert "Choice.max" in env.feature_names and "pronoun" in env.node_names
