"""The native vector environments."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from corefgym import _core
from corefgym._convert import Labels, natural
from corefgym.base import (
    Info,
    NativeState,
    Observation,
    TaskEnv,
    check_options,
    end_info,
    reset_arguments,
)
from corefgym.env import CorefEnv
from corefgym.multicut import MulticutEnv
from corefgym.stream import StreamEnv

Flags = NDArray[np.bool_]


class TaskVectorEnv(NativeState, VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Padded environments stepped in Rust, with the transitions of ``SyncVectorEnv``.

    Args:
        num_envs: the number of environments. They share their instances.
        data: as in the single environment.
        autoreset_mode: any of Gymnasium's three.
        threads: by default, one for each core. Results do not depend on it.
        max_episode_steps: Gymnasium's name for `step_limit`.
        **settings: those of the single environment.
    """

    report_scores = False
    _single: ClassVar[Callable[..., TaskEnv[Any]]]
    _core: _core.VectorEnv

    def __init__(
        self,
        num_envs: int = 1,
        data: Any = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if max_episode_steps is not None:
            settings["step_limit"] = max_episode_steps
        env, mode = type(self)._single(data, **settings), AutoresetMode(autoreset_mode)
        self.num_envs = natural("num_envs", num_envs, 1)
        threads = 0 if threads is None else natural("threads", threads, 1)
        arguments = (env._core, self.num_envs, mode.value, threads)
        self._core = _core.VectorEnv(arguments, secrets.randbits(64))
        self._has_reset = False

        self.metadata = {**env.metadata, "autoreset_mode": mode}
        self.autoreset_mode, self.render_mode = mode, env.render_mode
        self.report_scores, self._most_items = env.report_scores, env._most_items
        self.state_names, self.node_names = env.state_names, env.node_names
        self.first_reject: int | None = getattr(env, "first_reject", None)
        self.instances, self.feature_names, self.stop = env.instances, env.feature_names, env.stop
        self.single_action_space = env.action_space
        self.single_observation_space = env.observation_space
        self.action_space = batch_space(env.action_space, self.num_envs)
        self.observation_space = batch_space(env.observation_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Resets all environments, or those in ``options["reset_mask"]``.

        One seed gives environment ``i`` the seed ``seed + i``. ``options["instance"]`` chooses
        one instance for all, or one for each.
        """
        check_options(options, ["instance", "reset_mask"])
        count, options = self.num_envs, options or {}
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, int(seed) + count)
        seeds = [None] * count if seed is None else seed
        chosen = np.array(options.get("reset_mask", np.ones(count, np.bool_)))
        if len(seeds) != count:
            raise ValueError(f"expected {count} seeds, found {len(seeds)}")
        if chosen.dtype != np.bool_ or chosen.shape != (count,):
            raise ValueError(f"reset_mask must be {count} booleans")
        if not (self._has_reset or chosen.all()):
            raise RuntimeError("the first reset must be of every environment")
        picks = np.broadcast_to(np.asarray(options.get("instance"), dtype=object), count)
        resets = [
            reset_arguments(one_seed, {"instance": pick}) if is_chosen else None
            for one_seed, pick, is_chosen in zip(seeds, picks, chosen, strict=True)
        ]
        observations, self._has_reset = self._core.reset(resets), True
        return observations, _info(self._core.current(), np.zeros(count, np.bool_), chosen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        """Takes an action in each environment. If it raises, none of them has changed."""
        if not self._has_reset:
            raise RuntimeError("no episode is under way: reset the environment first")
        actions = np.asarray(actions)
        if actions.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {actions.dtype}")
        if actions.shape != (self.num_envs,):
            raise ValueError(f"expected {self.num_envs} actions, found shape {actions.shape}")
        if actions.dtype == np.uint64 and actions.max() >= 2**63:
            raise OverflowError(f"action {actions.max()} is too large")
        step = self._core.step(actions.astype(np.int64))

        ended, last = step["terminated"] | step["truncated"], step["final_observations"]
        everyone = np.ones(self.num_envs, np.bool_)
        if last is None or not ended.any():
            info = _info(step["instance"], step["illegal"], everyone) | self._end_infos(ended)
        else:
            info = _info(self._core.current(), step["illegal"] & ~ended, everyone)
            info["final_obs"] = np.full(self.num_envs, None, dtype=object)
            for index in ended.nonzero()[0]:
                info["final_obs"][index] = {key: it[index].copy() for key, it in last.items()}
            info["final_info"] = _info(step["instance"], step["illegal"], ended) | self._end_infos(
                ended
            )
            info["_final_obs"], info["_final_info"] = ended, ended.copy()
        return step["observations"], step["reward"], step["terminated"], step["truncated"], info

    def _end_infos(self, ended: Flags) -> Info:
        if not (self.report_scores and ended.any()):
            return {}
        ends = ended.nonzero()[0].tolist()
        infos = {index: end_info(self._core.last_end(index), self._most_items) for index in ends}
        return _batched(infos, self.num_envs)

    def render(self) -> tuple[Any, ...] | None:
        """Under ``render_mode="ansi"``, each environment's clusters as text."""
        return tuple(self._core.render()) if self.render_mode else None

    def action_masks(self) -> Flags:
        """Environments × actions: whether each is legal."""
        return self._core.action_masks().reshape(self.num_envs, -1)

    def oracle_actions(self) -> list[int | None]:
        """Each environment's `oracle_action`."""
        return self._core.oracle_actions()

    def labels(self) -> list[Labels]:
        """Each environment's `labels`."""
        return self._core.labels()


class CorefVectorEnv(TaskVectorEnv):
    """A batch of `CorefEnv`. `TaskVectorEnv` has its arguments."""

    _single = CorefEnv


class StreamVectorEnv(TaskVectorEnv):
    """A batch of `StreamEnv`. `TaskVectorEnv` has its arguments."""

    _single = StreamEnv


class MulticutVectorEnv(TaskVectorEnv):
    """A batch of `MulticutEnv`. `TaskVectorEnv` has its arguments."""

    _single = MulticutEnv


def _batched(infos: dict[int, Info], count: int) -> Info:
    """Gymnasium's form of the infos of some of `count` environments."""
    batch: Info = {}
    for key in dict.fromkeys(key for info in infos.values() for key in info):
        values = {index: info[key] for index, info in infos.items() if key in info}
        batch[f"_{key}"] = present = np.zeros(count, np.bool_)
        present[list(values)] = True
        if isinstance(next(iter(values.values())), dict):
            batch[key] = _batched(values, count)
        else:
            stacked = np.array(list(values.values()))
            batch[key] = np.zeros((count, *stacked.shape[1:]), stacked.dtype)
            batch[key][present] = stacked
    return batch


def _info(instance: NDArray[np.int64], illegal: Flags, present: Flags) -> Info:
    """Gymnasium's form of a batch of infos, in which those that are not present are 0."""
    return {
        "instance": instance * present,
        "_instance": present.copy(),
        "illegal": illegal & present,
        "_illegal": present.copy(),
    }
