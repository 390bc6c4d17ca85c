"""Other libraries on the environments. Each test is skipped where its library is missing."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence


@pytest.mark.parametrize("task", ["Coref-v0", "Coref-v1", "CorefStream-v0", "Multicut-14-v0"])
@pytest.mark.filterwarnings("error:.*(serializable|not in .* space)", "ignore")
def test_minari_records_and_recovers(task, data, tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    settings = {} if "Multicut" in task else {"data": data[:3]}
    env = minari.DataCollector(gymnasium.make(f"corefgym/{task}", **settings))
    for seed in range(2):
        (observation, _), is_over = env.reset(seed=seed), False
        while not is_over:
            observation, _, is_over, _, _ = env.step(observation["mask"].argmax())
    env.create_dataset("corefgym/first-v0")

    dataset = minari.load_dataset("corefgym/first-v0")
    recovered = dataset.recover_environment()
    assert dataset.total_episodes == 2
    for seed, episode in enumerate(dataset):
        first = {key: it[0] for key, it in episode.observations.items()}
        assert data_equivalence(recovered.reset(seed=seed)[0], first, exact=True)
        assert recovered.unwrapped.replay(episode.actions) == episode.rewards.tolist()


@pytest.mark.parametrize("task", ["Coref-v0", "Coref-v1", "CorefStream-v0", "Multicut-14-v0"])
def test_torchrl_wraps_the_vector_environment(task):
    torchrl = pytest.importorskip("torchrl.envs")

    def make():
        return gymnasium.make_vec(f"corefgym/{task}", 3, autoreset_mode="Disabled", step_limit=20)

    env = torchrl.GymWrapper(make(), categorical_action_encoding=True)
    torchrl.check_env_specs(env)

    def first_legal(tensordict):
        return tensordict.set("action", tensordict["mask"].int().argmax(-1))

    env.set_seed(0)
    rollout = env.rollout(50, first_legal, break_when_any_done=False)
    assert rollout.shape == (3, 50) and (rollout["next", "done"].sum(1) >= 2).all()
    assert np.isfinite(rollout["features"].numpy()).all()
    assert rollout["next", "reward"].abs().sum() > 0
