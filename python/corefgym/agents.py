"""The agents that are built into the Rust library."""

import functools
import json
import os
import pathlib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from corefgym import _core
from corefgym._convert import Labels, Path, Scores, natural, to_json
from corefgym._core import Document, Instance
from corefgym.corpus import Data, Documents, gather, instances, read, score

Config: TypeAlias = Mapping[str, Any] | Path | None
"""Settings as in ``corefgym train --config``: a dictionary, TOML text, or the path of a file."""

Point: TypeAlias = dict[str, Any]
"""An epoch of a learning curve: ``epoch``, ``episodes``, ``steps``, their total ``reward``, the
mean ``td_error`` and ``mean_value``, and the ``dev`` scores. What was not measured is None."""

Callback: TypeAlias = Callable[[Point], object] | None
"""It is called with each epoch's point. An exception from it ends the training."""

Mentions: TypeAlias = Literal["gold", "predicted"]
Scheme: TypeAlias = Literal["gum", "ontonotes"]


class _Settings:
    """What the native module reads a configuration from."""

    def __init__(
        self, agent: str | None, config: Config, preset: str | None, seed: int | None
    ) -> None:
        if preset not in (None, "paper"):
            raise ValueError(f"the preset is {preset!r}, but must be 'paper' or None")
        if isinstance(config, os.PathLike) or (
            isinstance(config, str) and config.endswith(".toml")
        ):
            config = pathlib.Path(config).read_text(encoding="utf-8")
        self.agent, self.is_paper = agent, preset == "paper"
        self.is_json = not isinstance(config, str)
        self.text = config if isinstance(config, str) else to_json(config or {})
        self.seed = None if seed is None else natural("seed", seed)


class _Curve(list[Point]):
    """Collects the points that the native module reports."""

    def __init__(self, callback: Callback) -> None:
        if not (callback is None or callable(callback)):
            raise TypeError(f"the callback must be callable, not {type(callback).__name__}")
        self._callback = callback

    def __call__(self, point: str) -> None:
        self.append(json.loads(point))
        if self._callback is not None:
            self._callback(self[-1])


class Policy:
    """A built-in agent that acts in an environment with the features that it was trained on."""

    def __init__(self, core: _core.Policy, curve: Sequence[Point] = ()) -> None:
        self._core, self.curve = core, curve

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a file that `save` wrote."""
        return cls(_core.Policy.load(path))

    def save(self, path: Path) -> None:
        """Writes its file, whole or not at all."""
        self._core.save(path)

    def act(self, env: Any) -> int | tuple[int, int]:
        """Its action in the current state of `env`, for ``env.step``. It reads no gold.

        It chooses among all legal merges. One that is not on offer comes as its two clusters.
        """
        return self._core.act(env.unwrapped._core)


@functools.cache
def _accurate(scheme: Scheme, mentions: Mentions) -> _core.Model:
    return _core.Model.accurate(scheme, mentions)


class Model:
    """A trained coreference model, from `train`, `Model.load` or `Model.shipped`."""

    curve: Sequence[Point] = ()
    """A point for each epoch, if it came from `train`. Its file does not keep them."""

    def __init__(self, core: _core.Model, curve: Sequence[Point] = ()) -> None:
        self._core, self.curve = core, curve

    def __repr__(self) -> str:
        return "<Model: {agent}, trained on {mentions} mentions>".format_map(self.config)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model file."""
        return cls(_core.Model.load(path))

    @classmethod
    def shipped(
        cls, scheme: Scheme = "gum", *, accurate: bool = False, mentions: Mentions = "predicted"
    ) -> Self:
        """The shipped model of an annotation scheme.

        The `accurate` one reads a pretrained encoder, whose 500 MB are downloaded on first use.
        There is one for each source of `mentions`, and the one for "gold" cannot find its own.
        """
        return cls(_accurate(scheme, mentions) if accurate else _core.Model.shipped(scheme))

    def save(self, path: Path) -> None:
        """Writes a model file, whole or not at all. The command line reads it too."""
        self._core.save(path)

    @property
    def config(self) -> dict[str, Any]:
        """The settings that its training read."""
        return tomllib.loads(self._core.config())

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each feature, if the model is linear."""
        weights = self._core.weights()
        if weights is None:
            raise ValueError(f"a {self.config['agent']} model is not linear, and has no weights")
        return dict(weights)

    def instances(self, documents: Documents) -> list[Instance]:
        """The documents' own mentions, with the features that this model's agent reads."""
        return self._core.instances(read(documents, predictions=False))

    def policy(self) -> Policy:
        """Its agent, to step through an environment on its `instances`."""
        return Policy(self._core.policy())

    def cluster(self, documents: Documents, *, mentions: Mentions = "gold") -> list[Document]:
        """The documents with the model's entities in place of their own, which are not read.

        It groups their own mentions or, with ``mentions="predicted"``, those that it finds.
        """
        return self._core.cluster(read(documents, predictions=False), mentions)

    def evaluate(self, documents: Documents, *, mentions: Mentions = "gold") -> Scores:
        """The scores of `cluster` against the documents' own entities."""
        key = read(documents, predictions=False)
        return score(key, self.cluster(key, mentions=mentions))


def train(
    documents: Documents,
    agent: str | None = None,
    *,
    dev: Documents = (),
    config: Config = None,
    preset: Literal["paper"] | None = None,
    seed: int | None = None,
    callback: Callback = None,
) -> Model:
    """Trains an agent by name, such as ``"sarsa"``, as ``corefgym train`` does."""
    settings, curve = _Settings(agent, config, preset, seed), _Curve(callback)
    return Model(_core.train(gather(documents), gather(dev), settings, curve), list(curve))


def learned_instances(
    train: Documents, dev: Documents = (), *, config: Config = None, seed: int | None = None
) -> tuple[list[Instance], list[Instance]]:
    """Trains the networks that score links, and gives the instances of `train` and of `dev`.

    Each training document is scored by networks that were trained without it, so its scores are as
    unsure as a new document's. `config` may set ``folds``, ``features``, ``networks`` and
    ``encoder``, whose vectors then also become item features.
    """
    splits = [read(it, predictions=False) for it in (train, dev)]
    first, second = _core.learned_instances(splits, _Settings("fitted-q", config, None, seed))
    return first, second


@dataclass(frozen=True)
class LinearPolicy:
    """A greedy policy with its stopping rule, from `fit_linear`."""

    weights: dict[str, float]
    """The weight of each feature, and of the terms of Stop's value. Editing them has no effect."""
    _stored: str = field(repr=False)
    curve: Sequence[Point] = field(default=(), repr=False, compare=False)
    """A point for each epoch."""

    def policy(self) -> Policy:
        """The same, to step through an environment."""
        return Policy(_core.linear_policy(self._stored))

    def predict(self, data: Data) -> list[Labels]:
        """For each item of each instance, the first item of its cluster. Gold is not read."""
        return _core.run_linear(self._stored, instances(data))


def fit_linear(
    data: Data,
    agent: Literal["sarsa", "q-lambda", "policy-gradient", "search"] = "sarsa",
    *,
    dev: Data = (),
    config: Config = None,
    seed: int | None = None,
    callback: Callback = None,
) -> LinearPolicy:
    """Trains a linear agent on instances of any features, such as those of `from_arrays`.

    Its stopping rule is tuned on `dev`, or else on `data`.
    """
    settings, curve = _Settings(agent, config, None, seed), _Curve(callback)
    stored, weights = _core.fit_linear(instances(data), instances(dev), settings, curve)
    return LinearPolicy(dict(weights), stored, list(curve))


def same_head(data: Data) -> list[Labels]:
    """The labels of the baseline that merges all mentions with the same head lemma."""
    return _core.same_head(instances(data))
