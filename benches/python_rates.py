"""Steps a second from Python, observations and resets included.

    python benches/python_rates.py [PATH...] [--envs 64] [--seconds 3]

The episodes are those of the `step` workload: n / 2 random merges, with the Rand index difference
as reward. Without a path it times the bundled sample. It prints JSON, with each rate by the wall
clock and, under "per_cpu_second", by the CPU time of all threads. A clone counts as a step.
"""

import argparse
import copy
import json
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import corefgym

RULES: dict[str, Any] = {
    "reward": {"difference": "rand-index"},
    "stop_action": False,
    "cluster_fraction": 0.5,
}

Workload = Callable[[], int]
"""Takes some steps, and returns how many of them were merges."""


def single(env: corefgym.CorefEnv, rng: np.random.Generator) -> Workload:
    observation, _ = env.reset(seed=0)

    def run() -> int:
        nonlocal observation
        for share in rng.random(20).tolist():
            mask = observation.get("mask")
            merges = len(observation["features"]) if mask is None else np.count_nonzero(mask)
            observation, _, terminated, truncated, _ = env.step(int(share * merges))
            if terminated or truncated:
                observation, _ = env.reset()
        return 20

    return run


def vector(envs: corefgym.CorefVectorEnv, rng: np.random.Generator) -> Workload:
    observations, _ = envs.reset(seed=0)

    def run() -> int:
        nonlocal observations
        merges = observations["mask"][:, :-1].sum(1)
        observations, *_ = envs.step((rng.random(envs.num_envs) * merges).astype(np.int64))
        # An environment with no merge on offer spent this step on its reset.
        return int(np.count_nonzero(merges))

    return run


def clones(env: corefgym.CorefEnv) -> Workload:
    env.reset(seed=0)
    env.replay([0] * 20)
    return lambda: sum(copy.deepcopy(env) is not env for _ in range(20))


def rates(run: Workload, seconds: float) -> tuple[int, int]:
    """By the wall clock and by CPU time, after a warm-up as long, in which memory grows."""
    for _ in range(2):
        steps, wall, cpu = 0, time.perf_counter(), time.process_time()
        while time.process_time() - cpu < seconds:
            steps += run()
    return round(steps / (time.perf_counter() - wall)), round(steps / (time.process_time() - cpu))


def main() -> None:
    parser = argparse.ArgumentParser(description="Steps a second from Python.")
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--envs", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=3.0, help="of CPU, for each workload")
    args = parser.parse_args()
    data, rng = corefgym.instances(args.paths or corefgym.sample()), np.random.default_rng(0)

    def batch(threads: int | None, observation: str = "padded") -> Workload:
        settings = {"threads": threads, "observation": observation, **RULES}
        return vector(corefgym.CorefVectorEnv(args.envs, data, **settings), rng)

    workloads: dict[str, Callable[[], Workload]] = {
        "vector_one_thread": lambda: batch(1),
        "vector_all_threads": lambda: batch(None),
        "vector_graph_one_thread": lambda: batch(1, "graph"),
        "single_graph": lambda: single(corefgym.CorefEnv(data, observation="graph", **RULES), rng),
        "single_padded": lambda: single(corefgym.CorefEnv(data, **RULES), rng),
        "single_ragged": lambda: single(
            corefgym.CorefEnv(data, observation="ragged", **RULES), rng
        ),
        "deepcopy": lambda: clones(corefgym.CorefEnv(data, **RULES)),
    }
    timed = {name: rates(make(), args.seconds) for name, make in workloads.items()}
    by_wall, by_cpu = ({name: both[clock] for name, both in timed.items()} for clock in (0, 1))
    print(json.dumps({**by_wall, "per_cpu_second": by_cpu, "simd": corefgym.INSTRUCTION_SET}))


if __name__ == "__main__":
    main()
