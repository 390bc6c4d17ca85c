"""Gymnasium's record of how an environment was made, in a form that JSON can hold."""

import base64
import dataclasses
import os
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from corefgym._core import Document, DocumentText, Instance, MulticutInstance
from corefgym.agents import LinearPolicy, Model
from corefgym.prior import merge_weights

_KEY = "corefgym"
"""It marks a stored object, and names its class. Each class's arguments have their own versions."""

_CLASSES = {it.__name__: it for it in (Document, DocumentText, Instance, MulticutInstance)}


class PortableSpec(EnvSpec):
    """Writes instances and documents into its JSON, so that Minari can recover the environment."""

    def to_json(self) -> str:
        return EnvSpec.to_json(dataclasses.replace(self, kwargs=_stored(self.kwargs)))


def _stored(value: Any) -> Any:
    if isinstance(value, Model | LinearPolicy):
        return merge_weights(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: _stored(it) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return [_stored(it) for it in value]
    if isinstance(value, bytes):
        return {_KEY: "bytes", "zlib": base64.b64encode(zlib.compress(value)).decode()}
    if type(value) in _CLASSES.values():
        return {_KEY: type(value).__name__, "arguments": _stored(value.__getnewargs__())}
    return value


def restored(data: Any) -> Any:
    """The data that a `PortableSpec` stored. Any other passes through."""
    if isinstance(data, list):
        return [restored(it) for it in data]
    if not isinstance(data, dict) or _KEY not in data:
        return data
    if data[_KEY] == "bytes":
        return zlib.decompress(base64.b64decode(data["zlib"]))
    return _CLASSES[data[_KEY]](*restored(data["arguments"]))
