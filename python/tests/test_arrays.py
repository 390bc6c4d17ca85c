import pickle

import numpy as np
import pytest

import corefgym
from corefgym import Column, from_arrays

SQUARE = np.random.default_rng(0).random((5, 5, 2))
UPPER = np.triu_indices(5, 1)
PAIRS = np.transpose(UPPER)


def rows(instance):
    return corefgym.CorefEnv(instance, observation="ragged").reset()[0]["features"]


def blobs(seed):
    """Points whose first coordinate tells their cluster, and whose second is noise."""
    rng = np.random.default_rng(seed)
    gold = rng.integers(5, size=40)
    points = np.stack([gold / 5 + rng.random(40) / 20, rng.random(40)], axis=1)
    return from_arrays(abs(points[:, None] - points), gold, columns=["signal", "noise"])


@pytest.mark.parametrize(
    "arguments",
    [
        {"features": SQUARE},
        {"features": SQUARE.tolist()},
        {"features": np.asfortranarray(SQUARE, ">f4")},
        {"features": np.repeat(SQUARE.astype(np.float32), 2, axis=2)[:, :, ::2]},
        {"features": SQUARE[UPPER]},
        {"features": SQUARE[UPPER][::-1], "pairs": PAIRS[::-1, ::-1], "items": 5},
    ],
)
def test_every_layout_gives_the_same_rows(arguments):
    instance = from_arrays(**arguments)
    assert instance.feature_names == ("x0", "x1", "Bias=on")
    assert np.allclose(rows(instance), np.c_[SQUARE[UPPER], np.ones(10)], atol=1e-5)
    assert np.array_equal(rows(pickle.loads(pickle.dumps(instance))), rows(instance))


def test_columns_scale_and_aggregate_as_told():
    instance = from_arrays(
        [[10, 0], [20, 1], [40, 1]],
        ["a", "a", 1],
        columns=[Column("km", 0, 100, aggregate="max"), Column("road", values=["no", "yes"])],
        item_features=[[0.0], [1.0], [0.25]],
        bias=False,
    )
    env = corefgym.CorefEnv(instance, observation="ragged")
    env.reset()
    observation, reward, *_ = env.step(0)
    assert env.feature_names == ("km", "road=no", "road=yes", "item0[1]", "item0[2]")
    assert reward == 1 and np.allclose(observation["features"], [0.4, 0, 1, 0.5, 0.25], atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"features": SQUARE * np.nan}, ValueError, "`x0` is NaN for items 0 and 1"),
        ({"features": SQUARE + 1}, ValueError, "from 0 to 1"),
        ({"features": SQUARE.astype(complex)}, TypeError, "real numbers"),
        ({"features": SQUARE.astype(str)}, TypeError, "real numbers"),
        ({"features": np.ma.masked_less(SQUARE, 0.5)}, ValueError, "masked"),
        ({"features": SQUARE[0, 0]}, ValueError, "dimensions"),
        ({"features": SQUARE[:4]}, ValueError, "4 × 4"),
        ({"features": SQUARE[UPPER][:9]}, ValueError, "rows"),
        ({"features": SQUARE, "gold": [0, 1]}, ValueError, "expected 5 labels"),
        ({"features": SQUARE, "gold": [0, 1, np.nan, 1, 0]}, ValueError, "item 2"),
        ({"features": SQUARE, "columns": ["one"]}, ValueError, "columns"),
        ({"features": SQUARE, "item_features": np.zeros((4, 1))}, ValueError, "rows"),
        ({"features": SQUARE[UPPER], "pairs": PAIRS}, ValueError, "number of items"),
        ({"features": SQUARE[UPPER], "pairs": PAIRS - 1, "items": 5}, ValueError, "-1"),
        ({"features": SQUARE[UPPER], "pairs": PAIRS / 1, "items": 5}, TypeError, "integers"),
        ({"features": [[0], [0]], "pairs": [[0, 1], [1, 0]], "items": 2}, ValueError, "twice"),
    ],
)
def test_bad_arrays_name_their_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        from_arrays(**arguments)


def test_a_linear_agent_learns_which_distance_matters():
    policy = corefgym.fit_linear([blobs(seed) for seed in range(20)])
    assert policy.weights["signal"] < -5 * abs(policy.weights["noise"])
    test = [blobs(seed) for seed in range(20, 25)]
    predicted = pickle.loads(pickle.dumps(policy)).predict([it.without_gold() for it in test])
    assert corefgym.score_labels(test, predicted)["pairwise"]["f1"] > 0.95

    assert corefgym.CorefEnv(test, prior=policy).cap_cost()["recall_lost"] < 0.05
    with pytest.raises(ValueError, match="default prior"):
        corefgym.CorefEnv(test)
    with pytest.raises(ValueError, match="columns"):
        policy.predict(from_arrays(SQUARE))
    with pytest.raises(ValueError, match="instance 1"):
        corefgym.CorefEnv([test[0], from_arrays(SQUARE)], observation="ragged")
