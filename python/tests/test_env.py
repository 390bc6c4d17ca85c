import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import corefgym
from corefgym import CorefEnv

FORMS = pytest.mark.parametrize("form", ["padded", "ragged"])


def play_oracle(env):
    total, is_over = 0.0, False
    while not is_over:
        action = env.oracle_action()
        promised = env.reward_of(action)
        _, reward, terminated, truncated, info = env.step(action)
        assert reward == promised and not info["illegal"]
        total, is_over = total + reward, terminated or truncated
    return total


@FORMS
@pytest.mark.filterwarnings("ignore:.*is out of date", "error::UserWarning")
def test_passes_gymnasiums_checker(form):
    check_env(gymnasium.make("corefgym/Coref-v0", observation=form).unwrapped)


def test_reads_a_path(tmp_path):
    corefgym.write(corefgym.sample(held_out=True), tmp_path / "four.conllu")
    env = gymnasium.make("corefgym/Coref-v0", data=tmp_path, render_mode="ansi")
    assert {env.reset(seed=seed)[1]["instance"] for seed in range(40)} == {0, 1, 2, 3}
    env.step(0)
    assert env.render().startswith("step 1")


def test_the_padded_form_is_the_best_of_the_ragged_one(data):
    padded, ragged = CorefEnv(data, candidates=10), CorefEnv(data, observation="ragged")
    prior = np.array([corefgym.PRIOR.get(name, 0) for name in padded.feature_names])
    assert corefgym.PRIOR.keys() <= set(padded.feature_names)
    (few, _), (every, _) = padded.reset(seed=1), ragged.reset(seed=1)
    for _ in range(10):
        rows = [every["clusters"].tolist().index(pair) for pair in few["clusters"].tolist()]
        assert np.array_equal(few["features"], every["features"][rows])
        assert np.array_equal(few["state"], every["state"])
        assert np.allclose(few["features"] @ prior, np.sort(every["features"] @ prior)[:-11:-1])
        few, every = padded.step(3)[0], ragged.step(rows[3])[0]


@FORMS
def test_gold_reaches_no_observation(form, data):
    envs = [CorefEnv(it, observation=form) for it in (data[0], data[0].without_gold())]
    assert data_equivalence(*(env.reset() for env in envs), exact=True)
    for _ in range(10):
        assert data_equivalence(*(env.step(1)[0] for env in envs), exact=True)
    with pytest.raises(ValueError, match="no gold"):
        envs[1].oracle_action()


@pytest.mark.parametrize("metric", ["muc", "b3", "lea", "conll", "pair-f1"])
@pytest.mark.parametrize("kind", ["difference", "terminal"])
def test_the_oracle_earns_a_perfect_score(kind, metric, data):
    env = CorefEnv(data[0], observation="ragged", reward={kind: metric})
    env.reset()
    assert play_oracle(env) == pytest.approx(1)
    assert np.array_equal(env.labels(), data[0].gold)


def test_the_cost_of_the_cap_is_what_the_oracle_misses(data):
    env, predicted = CorefEnv(data, candidates=2), []
    for index in range(len(data)):
        env.reset(options={"instance": index})
        play_oracle(env)
        predicted.append(env.labels())
    recall = corefgym.score_labels(data, predicted)["muc"]["recall"]
    assert 0 < recall < 1
    assert env.cap_cost()["recall_lost"] == pytest.approx(1 - recall)


@FORMS
def test_an_illegal_action_only_spends_a_step(form, data):
    env = CorefEnv(data[0], observation=form, stop_action=False, step_limit=3)
    before, _ = env.reset()
    assert not env.action_masks()[env.stop]
    for action, is_last in [(env.stop, False), (-1, False), (10**9, True)]:
        after, *outcome, info = env.step(action)
        assert outcome == [0, False, is_last] and info["illegal"] is True
        assert np.array_equal(after["features"], before["features"])
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


def test_strict_raises_and_changes_nothing(data):
    env = CorefEnv(data[0], strict=True, step_limit=1)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)
    env.reset()
    with pytest.raises(ValueError, match="illegal"):
        env.step(65)
    for action in (0.5, float("nan"), "0", None, np.zeros(2, int)):
        with pytest.raises(TypeError):
            env.step(action)
    assert env.step(np.array(0))[3] is True


def test_the_cluster_fraction_terminates(data):
    env = CorefEnv(data[0], cluster_fraction=0.8, stop_action=False, reward={"level": "muc"})
    env.reset()
    while not env.step(0)[2]:
        pass
    assert len(set(env.labels())) == np.ceil(0.8 * len(data[0]))


@FORMS
@pytest.mark.parametrize("items", [0, 1])
def test_an_instance_with_nothing_to_merge_lasts_one_step(form, items):
    instance = corefgym.from_arrays(np.zeros((items, items, 1)), range(items))
    env = CorefEnv(instance, observation=form, prior={"x0": 1}, stop_action=False, strict=True)
    assert env.reset()[0] in env.observation_space
    assert env.step(env.action_masks().argmax())[1:4] == (0, True, False)


@FORMS
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("features", [None, {"candidates": {"sparse": {"nearest": 3}}}])
def test_a_copy_keeps_the_episode_and_the_sampler(form, clone, features):
    settings = {"observation": form, "features": features, "step_limit": 9}
    env = gymnasium.make("corefgym/Coref-v0", data=corefgym.sample(), **settings)
    env.reset(seed=5)
    for action in (0, 4, -1, 2):
        env.step(action)

    def rest(env):
        return [env.step(1) for _ in range(5)] + [env.reset() for _ in range(5)]

    theirs = rest(clone(env))
    assert theirs[4][3] and data_equivalence(theirs, rest(env), exact=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observation": "flat"}, "padded"),
        ({"candidates": 0}, "at least 1"),
        ({"candidates": 10**12}, "cap"),
        ({"reward": "nice"}, "pair-share"),
        ({"reward": {"level": "muc"}}, "never to stop"),
        ({"cluster_fraction": float("nan")}, "range"),
        ({"cluster_fraction": 2}, "from 0 to 1"),
        ({"prior": {"Headmatch": 1}}, "Headmatch"),
        ({"prior": {"HeadMatch=C": float("nan")}}, "not finite"),
        ({"prior": [1, 2]}, "shape"),
        ({"features": {"features": ["Nothing"]}}, "Nothing"),
        ({"data": []}, "no documents"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        CorefEnv(**settings)


@pytest.mark.parametrize("make", [corefgym.CorefEnv, lambda data: corefgym.CorefVectorEnv(2, data)])
def test_np_random_chooses_the_instances_and_unknown_options_are_refused(make, data):
    def draws(seed):
        env = make(data)
        env.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[1]["instance"] for _ in range(20)]).tolist()

    assert draws(1) == draws(1) != draws(2)
    with pytest.raises(ValueError, match="no option 'instanse'"):
        make(data).reset(options={"instanse": 0})


def test_a_negative_action_is_named_as_it_was_given(data):
    env = corefgym.CorefEnv(data, strict=True)
    envs = corefgym.CorefVectorEnv(2, data, strict=True)
    env.reset(), envs.reset()
    with pytest.raises(ValueError, match="action -1 is illegal"):
        env.step(-1)
    with pytest.raises(ValueError, match="environment 1: action -3 is illegal"):
        envs.step([0, -3])
