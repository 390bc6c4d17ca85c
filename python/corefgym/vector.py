"""The native vector environment."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from corefgym import _core
from corefgym._convert import Labels, natural
from corefgym.corpus import Data
from corefgym.env import (
    CorefEnv,
    Info,
    Observation,
    SeededByGenerator,
    check_options,
    reset_arguments,
)

Flags = NDArray[np.bool_]


class CorefVectorEnv(SeededByGenerator, VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Padded environments stepped in Rust, with the transitions of ``SyncVectorEnv``.

    Args:
        num_envs: the number of environments. They share their instances.
        data: as in `CorefEnv`.
        autoreset_mode: any of Gymnasium's three.
        threads: by default, one for each core. Results do not depend on it.
        max_episode_steps: Gymnasium's name for `step_limit`.
        **settings: those of `CorefEnv`.
    """

    _core: _core.VectorEnv

    def __init__(
        self,
        num_envs: int = 1,
        data: Data | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if max_episode_steps is not None:
            settings["step_limit"] = max_episode_steps
        env, mode = CorefEnv(data, **settings), AutoresetMode(autoreset_mode)
        self.num_envs = natural("num_envs", num_envs, 1)
        threads = 0 if threads is None else natural("threads", threads, 1)
        arguments = (env._core, self.num_envs, mode.value, threads)
        self._core = _core.VectorEnv(arguments, secrets.randbits(64))
        self._has_reset = False

        self.metadata = {**env.metadata, "autoreset_mode": mode}
        self.render_mode = env.render_mode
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
            info = _info(step["instance"], step["illegal"], everyone)
        else:
            info = _info(self._core.current(), step["illegal"] & ~ended, everyone)
            info["final_obs"] = np.full(self.num_envs, None, dtype=object)
            for index in ended.nonzero()[0]:
                info["final_obs"][index] = {key: it[index].copy() for key, it in last.items()}
            info["final_info"] = _info(step["instance"], step["illegal"], ended)
            info["_final_obs"], info["_final_info"] = ended, ended.copy()
        return step["observations"], step["reward"], step["terminated"], step["truncated"], info

    def render(self) -> tuple[Any, ...] | None:
        """Under ``render_mode="ansi"``, each environment's clusters as text."""
        return tuple(self._core.render()) if self.render_mode else None

    def action_masks(self) -> Flags:
        """Environments × actions: whether each is legal."""
        return self._core.action_masks().reshape(self.num_envs, -1)

    def oracle_actions(self) -> list[int | None]:
        """Each environment's `CorefEnv.oracle_action`."""
        return self._core.oracle_actions()

    def labels(self) -> list[Labels]:
        """Each environment's `CorefEnv.labels`."""
        return self._core.labels()


def _info(instance: NDArray[np.int64], illegal: Flags, present: Flags) -> Info:
    """Gymnasium's form of a batch of infos, in which those that are not present are 0."""
    return {
        "instance": instance * present,
        "_instance": present.copy(),
        "illegal": illegal & present,
        "_illegal": present.copy(),
    }
