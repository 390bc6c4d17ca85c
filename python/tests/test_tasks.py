"""What holds of every registered task, and what is each one's own."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import corefgym

MERGING = ["Coref-v1", "CorefTerminal-v0", "Multicut-14-v0"]
TASKS = [*MERGING, "CorefStream-v0"]


def make(task, **settings):
    return gymnasium.make(f"corefgym/{task}", **settings)


def finish(env, act):
    """The return of the rest of an episode, and its last info."""
    total, is_over = 0.0, False
    while not is_over:
        _, reward, terminated, truncated, info = env.step(act(env))
        assert not info["illegal"] and not truncated
        total, is_over = total + reward, terminated
    return total, info


def first_legal(env):
    return int(env.action_masks().argmax())


@pytest.fixture(scope="module")
def learned():
    return corefgym.learned_instances(
        corefgym.sample(), corefgym.sample(held_out=True), config={"folds": 2}
    )


@pytest.mark.parametrize("task", [*TASKS, "Multicut-50-v0", "Multicut-200-v0", "CorefText-v0"])
@pytest.mark.filterwarnings("error")
def test_passes_gymnasiums_checker(task):
    check_env(make(task))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_has_the_transitions_and_infos_of_sync_vector_env(task, mode):
    name, settings = f"corefgym/{task}", {"step_limit": 12}
    native = gymnasium.make_vec(name, 4, autoreset_mode=mode, **settings)
    sync = gymnasium.make_vec(name, 4, "sync", {"autoreset_mode": mode}, **settings)
    assert native.observation_space == sync.observation_space
    assert data_equivalence(native.reset(seed=3), sync.reset(seed=3), exact=True)
    rng, scored = np.random.default_rng(0), 0
    for _ in range(60):
        step = native.step(actions := rng.choice([0, 1, 8, 9, 64, native.stop], size=4))
        assert data_equivalence(step, sync.step(actions), exact=True)
        assert step[0] in native.observation_space
        ended, info = step[2] | step[3], step[4].get("final_info", step[4])
        assert np.array_equal(info.get("_scores", [False] * 4), ended)
        scored += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            for envs in (native, sync):
                envs.reset(options={"reset_mask": ended})
    assert scored > 10
    for twin in [copy.copy(native), pickle.loads(pickle.dumps(native)), native]:
        assert data_equivalence(twin.step([0] * 4), copy.deepcopy(sync).step([0] * 4))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("how", ["clone", "copy", "deepcopy", "pickle", "state", "replay"])
def test_every_kind_of_copy_is_independent_and_has_the_same_future(task, how):
    env, other, actions = make(task), make(task), [8, 64, 0, 9]
    for it in (env, other):
        it.reset(seed=5)
    rewards = [env.step(action)[1] for action in actions]
    if how == "replay":
        assert other.replay(actions) == rewards
    elif how == "state":
        other.reset(seed=6)
        assert np.array_equal(other.restore(env.state())["features"], env.observe()["features"])
    else:
        copiers = {"clone": type(env).clone, "pickle": lambda it: pickle.loads(pickle.dumps(it))}
        other = (copiers.get(how) or getattr(copy, how))(env)

    def future(env):
        steps = [env.step(first_legal(env)) for _ in range(3)]
        return [steps, finish(env, first_legal), env.reset(), env.np_random.random()]

    ours, theirs = future(env), future(other)
    compared = 3 if how == "state" else 4  # A state does not hold NumPy's generator.
    assert data_equivalence(ours[:compared], theirs[:compared], exact=True)


def test_a_deep_copy_has_its_own_attributes_and_action_sampler():
    env = make("Multicut-14-v0")
    env.action_space.seed(0)
    env.notes = []
    twin = copy.deepcopy(env)
    twin.notes.append(1)
    assert env.notes == []
    assert [twin.action_space.sample() for _ in range(9)] == [
        env.action_space.sample() for _ in range(9)
    ]


def test_a_refused_replay_or_state_changes_nothing():
    env, other = make("Coref-v1", strict=True), make("Multicut-14-v0")
    env.reset(seed=0), other.reset(options={"instance": 0})
    before = env.state()
    with pytest.raises(ValueError, match="illegal"):
        env.replay([0, (3, 3)])
    for state in (b"", before[:-3], other.state()):
        with pytest.raises(ValueError, match="state"):
            env.restore(state)
    assert env.state() == before


@pytest.mark.parametrize("task", ["Coref-v1", "CorefTerminal-v0"])
def test_the_oracle_rejects_its_way_past_the_cap(task, data):
    env = make(task, data=data, candidates=2)
    env.reset(seed=0)
    total, info = finish(env, type(env).oracle_action)
    gold = data[info["instance"]].gold
    assert info["scores"]["conll"] == 1 > env.cap_cost()["capped"]["conll"]
    assert np.array_equal(info["labels"][info["labels"] >= 0], gold)
    assert total == (1 if task == "CorefTerminal-v0" else len(gold) - len(set(gold)))


def test_the_released_task_reports_no_more_than_it_did():
    env = make("Coref-v0")
    assert env.reset()[0].keys() == {"clusters", "features", "mask", "state"}
    assert env.step(env.unwrapped.stop)[4].keys() == {"instance", "illegal"}


@pytest.mark.parametrize("task", MERGING)
def test_a_rejected_merge_leaves_the_view_for_good(task):
    env = make(task)
    before, _ = env.reset(seed=0)
    after, reward, *_ = env.step(env.first_reject)
    assert reward == 0 and np.array_equal(after["clusters"][:-1], before["clusters"][1:])
    assert env.merge(*before["clusters"][0])[4]["illegal"]


def test_nodes_show_sizes_and_the_means_of_your_own_vectors(data):
    vectors = np.random.default_rng(0).normal(0, 9, (len(data[0]), 2))
    instance = pickle.loads(pickle.dumps(data[0].with_item_features(vectors, ["x", "y"])))
    env = make("Coref-v1", data=instance, strict=True)
    env.reset()
    env.merge(9, 2)
    seen = env.merge(9, 20)[0]
    assert env.node_names == ("size", *instance.item_feature_names)
    assert env.node_names[-2:] == ("x", "y")
    assert seen["changed"].nonzero()[0].tolist() == [2, 20]
    assert seen["labels"][[2, 9, 20]].tolist() == [2, 2, 2]
    assert seen["nodes"][[2, 9, 20], 0].tolist() == [3, 0, 0]
    assert np.allclose(seen["nodes"][2, 1:], instance.item_features[[2, 9, 20]].mean(0), atol=1e-5)
    assert np.allclose(seen["nodes"][2, -2:], vectors[[2, 9, 20]].mean(0), atol=1e-5)
    for items in [(2, 20), (0, -1), (0, 10**6)]:
        with pytest.raises(ValueError, match="illegal"):
            env.merge(*items)


def test_cannot_link_pairs_bind_their_clusters(data):
    env = make("Coref-v1", data=data[0].with_cannot_link([(0, 1)]))
    env.reset()
    assert [env.merge(*it)[4]["illegal"] for it in [(1, 2), (0, 2)]] == [False, True]


@pytest.mark.parametrize("task", ["Coref-v1", "CorefStream-v0"])
def test_the_text_and_the_observations_hold_no_gold(task, data):
    document = data[0].document
    hidden = pickle.loads(pickle.dumps(data[0].without_gold()))
    relabelled = document.regrouped(range(len(data[0])))
    envs = [make(task, data=it) for it in (data[0], hidden, relabelled)]
    assert hidden.document is None and hidden.gold is None
    assert envs[0].text == envs[1].text == envs[2].text
    text = envs[1].text
    assert (text.words, text.mentions) == (document.words, document.mentions)
    assert all(a <= head < b for (a, b), head in zip(text.mentions, text.heads, strict=True))
    assert text.sentences[-1][1] == len(text.words) and len(text.speakers) == len(text.sentences)
    for env in envs:
        env.reset()
    for _ in range(10):
        first, *others = [env.step(first_legal(env))[0] for env in envs]
        assert all(data_equivalence(first, it, exact=True) for it in others)
    assert "scores" not in finish(envs[1], first_legal)[1]


def test_the_stream_remembers_what_it_was_told_to():
    env = make("CorefStream-v0", slots=2)
    seen, _ = env.reset(seed=0)
    assert seen["mask"].tolist() == [False, False, True, True, True]
    assert seen["features"].shape == (5, len(env.feature_names))
    env.replay([3, 4, 1, 2])
    assert (env.position, env.remembered()) == (4, [3, 0])
    assert env.labels()[:4].tolist() == [0, 1, 0, 3]
    with pytest.raises(ValueError, match="numbers"):
        env.step((0, 1))
    env = make("CorefStream-v0", slots=64)
    env.reset(seed=0)
    assert finish(env, type(env).oracle_action)[1]["scores"]["conll"] == 1


def test_multicut_pays_the_weights_that_it_shows():
    env = make("Multicut-v0", items=9)
    _, info = env.reset(seed=0)
    instance = corefgym.MulticutInstance(9, info["instance"])
    assert np.array_equal(env.weights, instance.weights)
    assert env.reward_of(0) == env.weights.max()
    best = instance.optimum()
    rewards = env.replay((item, label) for item, label in enumerate(best) if item != label)
    scores = env.step(env.stop)[4]["scores"]
    inside = env.weights[best[:, None] == best].sum() / 2
    assert sum(rewards) == scores["return"] == instance.score(best) == inside
    assert len({env.reset()[1]["instance"] for _ in range(500)}) == 500


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("Multicut-v0", {"items": 10**4}, "2,000"),
        ("Multicut-v0", {"data": []}, "no instances"),
        ("Multicut-v0", {"observation": "ragged"}, "graph"),
        ("CorefStream-v0", {"slots": 65}, "1 to 64"),
        ("CorefText-v0", {"data": corefgym.from_arrays(np.zeros((2, 2, 1)))}, "no text"),
    ],
)
def test_bad_settings_name_their_cause(task, settings, message):
    with pytest.raises(ValueError, match=message):
        make(task, **settings)


@pytest.mark.parametrize("task", [*TASKS, "CorefText-v0"])
def test_the_spec_of_shared_instances_survives_json(task, data, learned):
    shared = [*data[:2], data[2].without_gold()]
    if task == "Multicut-14-v0":
        shared = corefgym.MulticutInstance.many(5, 3, 0)
    env = make(task, data=learned[1] if task == "CorefTerminal-v0" else shared)
    recovered = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    for index in range(3):
        resets = (it.reset(options={"instance": index}) for it in (env, recovered))
        assert data_equivalence(*resets, exact=True)


@pytest.mark.parametrize("task", ["Coref-v1", "CorefStream-v0"])
def test_learned_link_scores_rank_right_links_first(task, learned):
    env = make(task, data=learned[1])
    env.reset(seed=0)
    assert env.text.name in {it.name for it in corefgym.sample(held_out=True)}
    if task == "Coref-v1":
        assert np.mean([env.reward_of(row) for row in range(5)]) > 0.5
    assert finish(env, type(env).oracle_action)[1]["scores"]["conll"] > 0.8
    with pytest.raises(ValueError, match="only folds"):
        corefgym.learned_instances(corefgym.sample(), config={"epochs": 7})


@pytest.mark.parametrize("agent", ["sarsa", "search", "pairwise", "shipped"])
@pytest.mark.parametrize("settings", [{"candidates": 1}, {"observation": "ragged"}])
def test_a_stepped_model_clusters_as_it_does_by_itself(agent, settings):
    documents = corefgym.sample(held_out=True)
    model = (
        corefgym.Model.shipped()
        if agent == "shipped"
        else corefgym.train(corefgym.sample(), agent, config={"epochs": 2})
    )
    env = make("Coref-v1", data=model.instances(documents), **settings)
    policy = pickle.loads(pickle.dumps(model.policy()))
    for index, expected in enumerate(model.cluster(documents)):
        env.reset(options={"instance": index})
        finish(env, policy.act)
        assert env.labels().tolist() == expected.labels
    with pytest.raises(ValueError, match="feature columns"):
        policy.act(make("Multicut-14-v0"))
