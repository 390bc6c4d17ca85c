import copy
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from corefgym import CorefEnv, CorefVectorEnv


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_gives_the_transitions_of_sync_vector_env(mode, threads, data):
    settings = {"data": data, "candidates": 8, "step_limit": 7}
    native = gymnasium.make_vec(
        "corefgym/Coref-v0", 5, autoreset_mode=mode, threads=threads, **settings
    )
    sync = SyncVectorEnv([lambda: CorefEnv(**settings)] * 5, autoreset_mode=mode)
    assert isinstance(native, CorefVectorEnv)
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    assert data_equivalence(native.reset(seed=3), sync.reset(seed=3), exact=True)

    rng, counts = np.random.default_rng(0), 0
    for _ in range(100):
        assert np.array_equal(native.action_masks(), sync.call("action_masks"))
        assert native.oracle_actions() == list(sync.call("oracle_action"))
        actions = rng.integers(10, size=5)
        step = native.step(actions)
        assert data_equivalence(step, sync.step(actions), exact=True)
        counts += np.sum(step[2:4], axis=1)
        if mode == AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            resets = (envs.reset(options={"reset_mask": ended}) for envs in (native, sync))
            assert data_equivalence(*resets, exact=True)
    assert counts.min() > 5


def test_actions_of_any_integer_layout_agree(data):
    envs = CorefVectorEnv(3, data)
    envs.reset(seed=0)
    expected = copy.deepcopy(envs).step(np.array([4, 2, 0]))
    for actions in ([4, 2, 0], np.arange(5)[::-2], np.array([4, 2, 0], ">u2")):
        assert data_equivalence(copy.deepcopy(envs).step(actions), expected, exact=True)


def test_a_refused_step_changes_nothing(data):
    envs = CorefVectorEnv(2, data, strict=True, autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(RuntimeError, match="reset"):
        envs.step([0, 0])
    assert envs.reset(options={"instance": [3, 1]})[1]["instance"].tolist() == [3, 1]
    envs.step([0, envs.stop])
    before = envs.labels()
    for actions, error, message in [
        ([0, 0], RuntimeError, "environment 1"),
        ([99, 0], ValueError, "environment 0"),
        ([0], ValueError, "expected 2"),
        ([[0, 0]], ValueError, "shape"),
        ([0.0, np.nan], TypeError, "integers"),
    ]:
        with pytest.raises(error, match=message):
            envs.step(actions)
    with pytest.raises(IndexError, match="no instance 12"):
        envs.reset(options={"instance": [0, 12]})
    assert data_equivalence(envs.labels(), before)


def test_ragged_observations_are_refused(data):
    with pytest.raises(ValueError, match="padded"):
        CorefVectorEnv(2, data, observation="ragged")


def test_a_pickle_keeps_every_episode(data):
    envs = CorefVectorEnv(4, data, step_limit=3)
    envs.reset()
    envs.step([0, 1, envs.stop, 3])
    theirs = pickle.loads(pickle.dumps(envs))
    for _ in range(10):
        assert data_equivalence(theirs.step([1] * 4), envs.step([1] * 4), exact=True)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_threads_of_its_own():
    envs = CorefVectorEnv(8, threads=2)
    envs.reset()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: (envs.step([0] * 8), CorefEnv()), daemon=True
    )
    child.start()
    child.join(30)
    assert child.exitcode == 0
