"""The agents that are built into the Rust library."""

import os
import pathlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from corefgym import _core
from corefgym._convert import Labels, Path, Scores, natural, to_json
from corefgym._core import Document
from corefgym.corpus import Data, Documents, gather, instances, read, score

Config: TypeAlias = Mapping[str, Any] | Path | None
"""Settings as in ``corefgym train --config``: a dictionary, TOML text, or the path of a file."""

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


class Model:
    """A trained coreference model, from `train`, `Model.load` or `Model.shipped`."""

    def __init__(self, core: _core.Model) -> None:
        self._core = core

    def __repr__(self) -> str:
        return "<Model: {agent}, trained on {mentions} mentions>".format_map(self.config)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a model file."""
        return cls(_core.Model.load(path))

    @classmethod
    def shipped(cls, scheme: Scheme = "gum") -> Self:
        """The shipped model of an annotation scheme."""
        return cls(_core.Model.shipped(scheme))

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
) -> Model:
    """Trains an agent by name, such as ``"sarsa"``, as ``corefgym train`` does."""
    settings = _Settings(agent, config, preset, seed)
    return Model(_core.train(gather(documents), gather(dev), settings))


@dataclass(frozen=True)
class LinearPolicy:
    """A greedy policy with its stopping rule, from `fit_linear`."""

    weights: dict[str, float]
    """The weight of each feature, and of the terms of Stop's value. Editing them has no effect."""
    _stored: str = field(repr=False)

    def predict(self, data: Data) -> list[Labels]:
        """For each item of each instance, the first item of its cluster. Gold is not read."""
        return _core.run_linear(self._stored, instances(data))


def fit_linear(
    data: Data,
    agent: Literal["sarsa", "q-lambda"] = "sarsa",
    *,
    dev: Data = (),
    config: Config = None,
    seed: int | None = None,
) -> LinearPolicy:
    """Trains a linear agent on instances of any features, such as those of `from_arrays`.

    Its stopping rule is tuned on `dev`, or else on `data`.
    """
    settings = _Settings(agent, config, None, seed)
    stored, weights = _core.fit_linear(instances(data), instances(dev), settings)
    return LinearPolicy(dict(weights), stored)


def same_head(data: Data) -> list[Labels]:
    """The labels of the baseline that merges all mentions with the same head lemma."""
    return _core.same_head(instances(data))
