"""The Gymnasium environment."""

import copy
import json
import operator
import secrets
from collections.abc import Collection, Mapping
from typing import Any, Literal, SupportsIndex, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray

from corefgym import _core
from corefgym._convert import Labels, Scores, natural, to_json
from corefgym.corpus import Data, instances, sample
from corefgym.prior import Prior, prior_weights

Observation: TypeAlias = dict[str, NDArray[Any]]
Info: TypeAlias = dict[str, Any]


class SeededByGenerator:
    """Lets Gymnasium's `np_random` seed the native sampler, which draws the instances."""

    _core: Any
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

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


class CorefEnv(SeededByGenerator, gymnasium.Env[Observation, SupportsIndex]):
    """Merges the mentions of one document after another into entities.

    Action ``i`` takes the merge in row ``i`` of the observation, and the last action, `stop`, ends
    the episode.

    Args:
        data: paths, documents or instances. The default is the bundled sample.
        observation: ``"padded"`` for the `candidates` best merges under `prior`, or ``"ragged"``
            for every legal merge.
        candidates: the rows of a padded observation.
        prior: weights by feature name or in an array, or a trained linear model. The default is
            `corefgym.PRIOR`.
        features: the features and candidate pairs of documents, as in `corefgym.instances`.
        reward: ``"pair-share"``, ``{"difference": "b3"}`` and so on.
        singletons: whether clusters of one count in the rewards' metrics.
        stop_action: whether `stop` is legal.
        cluster_fraction: terminates once the clusters number this share of the mentions.
        step_limit: truncates after this many steps, illegal ones included. The default is twice
            the most mentions of any document, which legal play never reaches.
        strict: whether an illegal action raises `ValueError`, instead of only spending a step.
        render_mode: ``"ansi"`` to have `render` list the clusters.
    """

    _core: _core.Env
    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        data: Data | None = None,
        *,
        observation: Literal["padded", "ragged"] = "padded",
        candidates: int = 64,
        prior: Prior = None,
        features: Mapping[str, Any] | None = None,
        reward: str | Mapping[str, Any] = "pair-share",
        singletons: Literal["keep", "drop"] = "drop",
        stop_action: bool = True,
        cluster_fraction: float = 0.0,
        step_limit: int | None = None,
        strict: bool = False,
        render_mode: Literal["ansi"] | None = None,
    ) -> None:
        if observation not in ("padded", "ragged"):
            raise ValueError(f"observation is {observation!r}, but must be 'padded' or 'ragged'")
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode is {render_mode!r}, but must be 'ansi' or None")
        self.render_mode = render_mode
        self.instances = tuple(instances(sample() if data is None else data, features))
        if not self.instances:
            raise ValueError("there are no documents to play")
        self.feature_names = self.instances[0].feature_names
        """The names of the columns of ``observation["features"]``."""

        if step_limit is None:
            step_limit = 2 * max(1, *map(len, self.instances))
        rules = {
            "reward": reward,
            "singletons": singletons,
            "stop_action": stop_action,
            "cluster_fraction": cluster_fraction,
            "step_limit": step_limit,
        }
        cap = natural("candidates", candidates, 1) if observation == "padded" else None
        padding = None if cap is None else (prior_weights(prior, self.feature_names), cap)
        self._core = _core.Env((self.instances, to_json(rules), padding, strict))
        self._core.seed(secrets.randbits(64))
        self.stop = self._core.stop
        """The action that ends an episode."""
        self.action_space = spaces.Discrete(self.stop + 1)
        self.observation_space = _observation_space(cap, len(self.feature_names))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begins an episode on a random instance, or on number ``options["instance"]``."""
        check_options(options, ["instance"])
        super().reset(seed=seed)
        self._core.reset(*reset_arguments(seed, options))
        return self._core.observe(), {"instance": self._core.current, "illegal": False}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        """Takes an action. After the episode's end it raises `RuntimeError`."""
        core = self._core
        reward, terminated, truncated, illegal = core.step(operator.index(action))
        info = {"instance": core.current, "illegal": illegal}
        return core.observe(), reward, terminated, truncated, info

    def render(self) -> Any:
        """Under ``render_mode="ansi"``, the clusters as text."""
        return self._core.render() if self.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal. After termination only `stop` is set."""
        return self._core.action_masks()

    def oracle_action(self) -> int | None:
        """The first merge on offer within one gold entity, or else `stop` if that is legal."""
        return self._core.oracle_action()

    def reward_of(self, action: SupportsIndex) -> float:
        """What a legal action would earn, without taking it."""
        return self._core.reward_of(operator.index(action))

    def labels(self) -> Labels:
        """For each mention, the id of its cluster, which is the cluster's first mention."""
        return self._core.labels()

    def cap_cost(self) -> Scores:
        """What the padded view's cap costs on these instances.

        ``"capped"`` has the scores of following `oracle_action` until it stops, and
        ``"uncapped"`` those with every merge on offer. ``"recall_lost"`` is the difference of
        their MUC recalls: the share of gold links that the cap puts out of reach.
        """
        capped, uncapped = json.loads(self._core.ceilings())
        lost = uncapped["muc"]["recall"] - capped["muc"]["recall"]
        return {"recall_lost": lost, "capped": capped, "uncapped": uncapped}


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


def _observation_space(cap: int | None, width: int) -> spaces.Space[Any]:
    def rows(low: int, high: int, length: int, dtype: type[Any]) -> spaces.Space[Any]:
        if cap is None:
            return spaces.Sequence(spaces.Box(low, high, (length,), dtype), stack=True)
        return spaces.Box(low, high, (cap, length), dtype)

    parts = {
        "clusters": rows(-1, 2**31 - 2, 2, np.int32),
        "features": rows(0, 1, width, np.float32),
        "state": spaces.Box(0, 1, (len(_core.STATE_NAMES),), np.float32),
    }
    if cap is not None:
        parts["mask"] = spaces.Box(0, 1, (cap + 1,), np.bool_)
    return spaces.Dict(dict(sorted(parts.items())))
