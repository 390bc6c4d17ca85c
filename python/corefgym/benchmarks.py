"""The benchmark: any policy on a task's fixed splits, against its baseline."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import gymnasium

from corefgym import _core
from corefgym._convert import natural
from corefgym._core import Instance
from corefgym.agents import Config, _Settings
from corefgym.base import Action, Observation
from corefgym.corpus import Documents, read, sample

Act: TypeAlias = Callable[[Observation, Any], Action]
"""A policy. It is given the observation and the environment, and returns an action."""
Report: TypeAlias = dict[str, Any]
"""What ``corefgym benchmark --json`` prints."""

_IDS = {"coref": "Coref-v1", "coref-terminal": "CorefTerminal-v0", "coref-stream": "CorefStream-v0"}
_FIXED = ("data", "features", "items", "slots", "singletons")


class Benchmark:
    """A task with its training and test instances.

    Args:
        task: ``"coref"``, ``"coref-terminal"``, ``"coref-stream"``, ``"multicut-50"`` and so on.
        train, test: the coreference tasks' documents. The default is the bundled sample.
        features: what describes a pair of mentions.
        test_seed: picks multicut's test instances.
    """

    def __init__(
        self,
        task: str,
        *,
        train: Documents | None = None,
        test: Documents | None = None,
        features: Literal["paper", "learned"] = "paper",
        test_seed: int = 0,
    ) -> None:
        has_documents = train is not None or test is not None or features != "paper"
        if task.startswith("multicut") and has_documents:
            raise ValueError("multicut generates its instances: remove train, test and features")
        if task in _IDS and test_seed:
            raise ValueError("only multicut has a test_seed: give test")
        splits = [
            sample(held_out=held_out) if given is None else read(given, predictions=False)
            for given, held_out in [(train, False), (test, True)]
        ]
        self._core = _core.Benchmark(task, splits, features, natural("test_seed", test_seed))
        self._id = f"corefgym/{_IDS.get(task, 'Multicut-v0')}"
        self.train, unseen = self._core.instances()
        self.test = [it.without_gold() if isinstance(it, Instance) else it for it in unseen]
        """The instances to report on, without their gold clusters."""

    def make(self, **settings: Any) -> gymnasium.Env[Any, Any]:
        """The task's environment on the training instances."""
        return gymnasium.make(self._id, data=self.train, **_checked(settings))

    def make_vec(self, num_envs: int, **settings: Any) -> Any:
        """A batch of those."""
        return gymnasium.make_vec(self._id, num_envs, data=self.train, **_checked(settings))

    def run(
        self, agent: str, *, seeds: int = 5, gamma: float | None = None, config: Config = None
    ) -> Report:
        """Trains and scores a built-in agent or a baseline, as the command line does."""
        settings = _Settings(None, config, None, None)
        report: Report = json.loads(self._core.run(agent, settings, gamma, natural("seeds", seeds)))
        return report

    def evaluate(
        self, policy: Act | Sequence[Act], *, name: str = "own", **settings: Any
    ) -> Report:
        """Scores a policy, or one for each seed of training, in an environment with `settings`."""
        env: Any = gymnasium.make(self._id, data=self.test, **_checked(settings)).unwrapped

        def play(act: Act, instance: int) -> list[int]:
            observation, _ = env.reset(options={"instance": instance})
            is_over = len(self.test[instance]) < 2
            while not is_over:
                observation, _, terminated, truncated, _ = env.step(act(observation, env))
                is_over = terminated or truncated
            return list(env.labels().tolist())

        policies = [policy] if callable(policy) else policy
        runs = [[play(act, at) for at in range(len(self.test))] for act in policies]
        report: Report = json.loads(self._core.report(name, runs))
        return report


def benchmark(task: str, agent: str | Act | Sequence[Act], **data: Any) -> Report:
    """The report on a built-in agent by name, or on any policy. `data` is as in `Benchmark`."""
    splits = Benchmark(task, **data)
    return splits.run(agent) if isinstance(agent, str) else splits.evaluate(agent)


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    for name in _FIXED:
        if name in settings:
            raise ValueError(f"{name} is a part of the task, and cannot be changed: remove it")
    return settings
