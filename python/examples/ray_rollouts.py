"""Learns a softmax policy by REINFORCE from rollout workers under Ray.

    pip install ".[ray]"
    python python/examples/ray_rollouts.py gum:train gum:dev

Without paths it runs on the bundled sample. It starts a private cluster on this machine's loopback
interface, unless --address names one to join. The last line of its output is JSON.
"""

import argparse
import atexit
import json
import os
import pathlib
import shutil
import site
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import corefgym

Array = NDArray[Any]


def logits(weights: Array, observations: dict[str, Array]) -> Array:
    """One for each row, and 0 for Stop, which earns nothing."""
    merges = observations["features"] @ weights
    scores = np.concatenate([merges, np.zeros_like(merges[:, :1])], axis=1)
    return np.where(observations["mask"], scores, -np.inf)


class Worker:
    """Plays its share of the documents, and sends back only a gradient."""

    def __init__(self, documents: Sequence[corefgym.Document], seed: int) -> None:
        # Ray gives each worker one core.
        self.envs = corefgym.CorefVectorEnv(32, documents, threads=1, autoreset_mode="SameStep")
        self.observations, _ = self.envs.reset(seed=seed * self.envs.num_envs)
        self.rng = np.random.default_rng(seed)

    def gradient(self, weights: Array, steps: int) -> Array:
        """That of the mean reward of a step, for an agent with no eye for the future."""
        total = np.zeros_like(weights)
        for _ in range(steps):
            scores, rows = logits(weights, self.observations), self.observations["features"]
            chances = np.exp(scores - scores.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            actions = (scores + self.rng.gumbel(size=scores.shape)).argmax(axis=1)
            self.observations, rewards, *_ = self.envs.step(actions)
            surprise = np.eye(chances.shape[1])[actions] - chances
            credit = (surprise * (rewards - rewards.mean())[:, None])[:, :-1].astype(np.float32)
            total += np.tensordot(credit, rows, 2)
        return total / (steps * self.envs.num_envs)


def conll(weights: Array, instances: Sequence[corefgym.Instance]) -> float:
    """The CoNLL F1 of the greedy policy, which plays without gold."""
    env, predicted = corefgym.CorefEnv([it.without_gold() for it in instances]), []
    for index in range(len(instances)):
        (observation, _), is_over = env.reset(options={"instance": index}), False
        while not is_over:
            batch = {key: array[None] for key, array in observation.items()}
            observation, _, terminated, truncated, _ = env.step(logits(weights, batch).argmax())
            is_over = terminated or truncated
        predicted.append(env.labels())
    return float(corefgym.score_labels(instances, predicted)["conll"])


def connect(address: str | None, cores: int) -> Any:
    """Ray, joined to a cluster or else running one that talks to nothing but this machine."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if not address:
        # Despite its name, this keeps Ray to the loopback interface on any system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        # Even with statistics off, Ray asks cloud metadata servers where it runs, unless its home
        # folder describes the cluster. Workers must still find the packages in the real home.
        home = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, home, ignore_errors=True)
        pathlib.Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        os.environ |= {"PYTHONUSERBASE": site.getuserbase(), "HOME": home}
    import ray  # It reads the variables now.

    if address:
        ray.init(address)
    else:
        ray.init("local", num_cpus=cores, include_dashboard=False)
    return ray


def main() -> None:
    parser = argparse.ArgumentParser(description="Learns from rollout workers under Ray.")
    parser.add_argument("train", nargs="?")
    parser.add_argument("dev", nargs="?")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--address", help="of a running cluster")
    args = parser.parse_args()
    if args.train and not args.dev:
        parser.error("give both the training and the dev documents, or neither")
    train = corefgym.read(args.train or corefgym.sample())
    dev = corefgym.instances(args.dev or corefgym.sample(held_out=True))
    if not 1 <= args.workers <= len(train):
        parser.error(f"--workers must be from 1 to {len(train)}, the number of documents")

    ray = connect(args.address, args.workers)
    remote = ray.remote(num_cpus=1)(Worker)
    # Documents are pickled, so the workers need no copy of the corpus.
    workers = [remote.remote(train[seed :: args.workers], seed) for seed in range(args.workers)]

    weights = np.zeros(len(dev[0].feature_names), np.float32)
    squares, untrained = np.full_like(weights, 1e-8), conll(weights, dev)
    for _ in range(args.updates):
        gradient = np.mean(ray.get([it.gradient.remote(weights, 16) for it in workers]), axis=0)
        squares += gradient**2
        weights = weights + 0.5 * gradient / np.sqrt(squares)  # AdaGrad
    ray.shutdown()
    print(json.dumps({"untrained_conll": untrained, "conll": conll(weights, dev)}))


if __name__ == "__main__":
    main()
