"""Python values as the native module takes them."""

import json
import operator
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Labels: TypeAlias = NDArray[np.int64]
Scores: TypeAlias = dict[str, Any]


def to_json(settings: object) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"{value!r} cannot be a setting")

    return json.dumps(settings, allow_nan=False, default=plain)


def natural(name: str, value: Any, least: int = 0) -> int:
    number = operator.index(value)
    if number < least:
        raise ValueError(f"{name} is {number}, but must be at least {least}")
    return number


def label_codes(labels: ArrayLike) -> list[int]:
    """A number for each item, equal where the labels are."""
    values = np.asarray(labels, dtype=object)
    if values.ndim != 1:
        raise ValueError(f"expected one label for each item, found shape {values.shape}")
    codes: dict[object, int] = {}
    for item, label in enumerate(values):
        if label is None or label != label:
            raise ValueError(f"the label of item {item} is {label}")
    return [codes.setdefault(label, len(codes)) for label in values]
