"""What the environments of all tasks share."""

import copy
import json
import operator
import secrets
from collections.abc import Collection, Iterable, Mapping, Sized
from typing import Any, Generic, Self, SupportsIndex, TypeAlias, TypeVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import seeding
from numpy.typing import NDArray

from corefgym import _core
from corefgym._convert import Labels, natural
from corefgym._specs import PortableSpec

Observation: TypeAlias = dict[str, NDArray[Any]]
Info: TypeAlias = dict[str, Any]
Step: TypeAlias = tuple[Observation, float, bool, bool, Info]
Action: TypeAlias = SupportsIndex | tuple[int, int]
"""An action's number or, in a merging task, two items whose clusters are to merge."""

UNBOUNDED = 1e18
"""The bound of numbers that have none. Gymnasium's checker warns of an infinite one."""

_Native: TypeAlias = _core.Env
_Instance = TypeVar("_Instance", bound=Sized)


class NativeState:
    """Seeding, copying and the spec of an environment whose state is in the native module."""

    action_space: spaces.Space[Any]
    _core: Any
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    _SHARED = frozenset(
        {"instances", "texts", "feature_names", "state_names", "node_names", "spec"}
        | {"observation_space", "single_observation_space"}
    )
    """The attributes that never change, and are too large to copy."""

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it seeds the draws of instances, without advancing it."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._core.seed(int(copy.deepcopy(value).integers(2**64, dtype=np.uint64)))
        self._np_random, self._np_random_seed = value, -1

    @property
    def spec(self) -> EnvSpec | None:
        """How `gymnasium.make` made it. The spec's JSON holds any instances that it was given."""
        return self.__dict__.get("spec")

    @spec.setter
    def spec(self, value: EnvSpec | None) -> None:
        self.__dict__["spec"] = value = copy.copy(value)
        if value is not None:
            value.__class__ = PortableSpec

    def clone(self) -> Self:
        """An independent environment in the same state, which shares the instances."""
        twin = _shallow_copy(self)
        twin._core = self._core.__copy__()
        twin.action_space = _shallow_copy(self.action_space)
        for holder in (twin, twin.action_space):
            holder._np_random = _copy_generator(holder._np_random)
        return twin

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo[id(self)] = twin = self.clone()
        for name, value in self.__dict__.items():
            if name not in self._SHARED and twin.__dict__[name] is value:
                twin.__dict__[name] = copy.deepcopy(value, memo)
        return twin


class TaskEnv(NativeState, gymnasium.Env[Observation, Action], Generic[_Instance]):
    """Episodes of one task, with numbered actions and observations in arrays."""

    instances: tuple[_Instance, ...]
    """What it draws its episodes from."""
    report_scores = False
    """Whether the last step's info has the ``scores`` and ``labels`` of the episode."""
    _core: _Native

    def _open(self, core: _Native, most_items: int, report_scores: bool) -> None:
        core.seed(secrets.randbits(64))
        self._core, self._most_items, self.report_scores = core, most_items, report_scores
        self.stop = core.stop
        """The last action. In a merging task it ends the episode."""
        self.action_space = spaces.Discrete(self.stop + 1)
        self.feature_names, self.state_names, self.node_names = map(tuple, core.names())

    def _describe(self, low: float, high: float) -> None:
        """Sets the observation space, in which the features and the state have these bounds."""
        bounds: dict[str, tuple[float, float]] = {
            "features": (low, high),
            "state": (low, high),
            "clusters": (-1, 2**31 - 2),
            "labels": (-1, 2**31 - 2),
            "nodes": (-UNBOUNDED, UNBOUNDED),
        }
        example, parts = self.observe(), dict[str, spaces.Space[Any]]()
        for key, array in example.items():
            is_ragged = "mask" not in example and key != "state"
            shape = array.shape[1:] if is_ragged else array.shape
            box = spaces.Box(*bounds.get(key, (0, 1)), shape, array.dtype.type)
            parts[key] = spaces.Sequence(box, stack=True) if is_ragged else box
        space: spaces.Space[Any] = spaces.Dict(parts)
        self.observation_space = space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begins an episode on a random instance, or on number ``options["instance"]``."""
        check_options(options, ["instance"])
        super().reset(seed=seed)
        self._core.reset(*reset_arguments(seed, options))
        return self._core.observe(), {"instance": self._core.current, "illegal": False}

    def step(self, action: Action) -> Step:
        """Takes an action. After the episode's end it raises `RuntimeError`."""
        core = self._core
        reward, terminated, truncated, illegal = (
            core.merge(*action) if isinstance(action, tuple) else core.step(operator.index(action))
        )
        info = {"instance": core.current, "illegal": illegal}
        if (terminated or truncated) and self.report_scores:
            info |= end_info(core.last_end(), self._most_items)
        return core.observe(), reward, terminated, truncated, info

    def observe(self) -> Observation:
        """The current observation."""
        return self._core.observe()

    def state(self) -> bytes:
        """The episode and the sampler of instances, for `restore`."""
        return self._core.__getstate__()

    def restore(self, state: bytes) -> Observation:
        """Moves to a `state` of an environment with the same data and settings."""
        self._core.__setstate__(state)
        return self.observe()

    def replay(self, actions: Iterable[Action]) -> list[float]:
        """Takes each action in turn, and returns their rewards. An error changes nothing."""
        return self._core.replay(list(actions))

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal. After termination only `stop` is set."""
        return self._core.action_masks()

    def oracle_action(self) -> int | None:
        """An action that the gold clusters call for, or None if none is on offer."""
        return self._core.oracle_action()

    def reward_of(self, action: SupportsIndex) -> float:
        """What a legal action would earn, without taking it."""
        return self._core.reward_of(operator.index(action))

    def labels(self) -> Labels:
        """For each mention, the id of its cluster, which is the cluster's first mention."""
        return self._core.labels()


class MergingEnv(TaskEnv[_Instance]):
    """Action ``i`` takes the merge in row ``i`` of the observation, and the last action, `stop`,
    ends the episode. Where Reject is on, action ``first_reject + i`` rules that merge out for good.
    """

    first_reject: int | None = None
    """The action that rejects the merge in row 0, if Reject is on."""

    def merge(self, first: int, second: int) -> Step:
        """Merges the clusters of any two items, on offer or not, and returns what `step` does."""
        return self.step((first, second))


def end_info(end: tuple[str | None, Labels], most_items: int) -> Info:
    """What the last step's info gains. Labels are padded, so that those of a batch stack."""
    scores, labels = end
    padded = np.full(most_items, -1, np.int64)
    padded[: len(labels)] = labels
    return {"labels": padded} | ({} if scores is None else {"scores": json.loads(scores)})


def check_choice(name: str, value: object, *allowed: object) -> None:
    """Refuses a setting that is not one of those allowed."""
    if value not in allowed:
        raise ValueError(f"{name} is {value!r}, but must be {' or '.join(map(repr, allowed))}")


def check_options(options: Mapping[str, Any] | None, known: Collection[str]) -> None:
    """Refuses an option of `reset` that would have no effect."""
    for key in options or {}:
        if key not in known:
            raise ValueError(f"reset has no option {key!r}: it takes {', '.join(map(repr, known))}")


def reset_arguments(
    seed: int | None, options: Mapping[str, Any] | None
) -> tuple[int | None, int | None]:
    """The seed and the instance of a reset, as the native module takes them."""
    instance = (options or {}).get("instance")
    return (
        None if seed is None else natural("seed", seed) % 2**64,
        None if instance is None else natural("the instance", instance),
    )


_Object = TypeVar("_Object")


def _shallow_copy(original: _Object) -> _Object:
    twin = object.__new__(type(original))
    twin.__dict__.update(original.__dict__)
    return twin


def _copy_generator(generator: np.random.Generator | None) -> np.random.Generator | None:
    """Several times as fast as `copy.deepcopy`, which first draws entropy from the system."""
    if generator is None:
        return None
    bits: Any = generator.bit_generator
    twin = type(bits)(bits.seed_seq)
    twin.state = bits.state
    return np.random.Generator(twin)
