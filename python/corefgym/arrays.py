"""Instances of any clustering problem, from NumPy arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corefgym import _core
from corefgym._convert import label_codes, natural, to_json
from corefgym._core import Instance


@dataclass(frozen=True)
class Column:
    """A feature: numbers from `low` to `high` or, given `values`, codes from 0 for those.

    Over the pairs between two clusters, numbers aggregate by ``"mean"`` (the default), ``"max"``
    or ``"min"``, and codes by ``"majority"`` (the default) or ``"shares"``.
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    values: Sequence[str] | None = None
    aggregate: Literal["mean", "max", "min", "majority", "shares"] | None = None

    def _settings(self, scope: str) -> dict[str, Any]:
        domain: dict[str, Any] = {"numeric": {"min": self.low, "max": self.high}}
        if self.values is not None:
            domain = {"nominal": list(self.values)}
        aggregate = self.aggregate or ("mean" if self.values is None else "majority")
        return {"name": self.name, "domain": domain, "aggregate": aggregate, "scope": scope}


def from_arrays(
    features: ArrayLike,
    gold: ArrayLike | None = None,
    *,
    columns: Sequence[str | Column] | None = None,
    pairs: ArrayLike | None = None,
    items: int | None = None,
    item_features: ArrayLike | None = None,
    item_columns: Sequence[str | Column] | None = None,
    bias: bool = True,
) -> Instance:
    """An instance of your own pair features and, if known, a gold label for each item.

    Args:
        features: items × items × columns, of which ``[i, j]`` with ``i < j`` is read; or
            pairs × columns, in the order of `pairs` or else of ``numpy.triu_indices(items, 1)``.
        gold: labels of any kind. Items with equal labels belong together.
        columns: a `Column` for each feature, or just its name if it is from 0 to 1.
        pairs: pairs × 2: the only items whose clusters may merge.
        items: the number of items. It is needed only with `pairs` and without `gold`.
        item_features: items × columns, aggregated over each of a merge's two clusters.
        item_columns: as `columns`, for those.
        bias: whether to add a constant pair column, ``Bias``, which a linear policy needs.
    """
    values = _numbers("features", features, (2,) if pairs is not None else (2, 3))
    codes = None if gold is None else label_codes(gold)
    if items is not None:
        items = natural("items", items)
    elif values.ndim == 3:
        items = len(values)
    elif codes is not None:
        items = len(codes)
    elif pairs is None:
        items = (1 + math.isqrt(1 + 8 * len(values))) // 2
    else:
        raise ValueError("with pairs and without gold, give the number of items")
    if values.ndim == 3 and values.shape[:2] != (items, items):
        raise ValueError(f"features must be {items} × {items} × columns, not {values.shape}")

    schema = _schema(columns, "x", values.shape[-1], "pair")
    if bias:
        schema.append(Column("Bias", values=["on"])._settings("pair"))
    item_values = None if item_features is None else _numbers("item_features", item_features, (2,))
    item_count = 0 if item_values is None else item_values.shape[1]
    schema += _schema(item_columns, "item", item_count, "cluster")
    edges = None if pairs is None else _pairs(pairs, items)
    return _core.from_arrays(to_json(schema), items, values, edges, item_values, codes)


def _schema(
    columns: Sequence[str | Column] | None, prefix: str, count: int, scope: str
) -> list[dict[str, Any]]:
    given = [f"{prefix}{index}" for index in range(count)] if columns is None else columns
    return [(it if isinstance(it, Column) else Column(it))._settings(scope) for it in given]


def _numbers(name: str, array: ArrayLike, dimensions: tuple[int, ...]) -> NDArray[np.float32]:
    if np.ma.is_masked(array):
        raise ValueError(f"{name} has masked values: fill them in")
    values = np.asarray(array)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {values.dtype}")
    if values.ndim not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise ValueError(f"{name} must have {wanted} dimensions, not shape {values.shape}")
    return np.require(values, np.float32, ["C", "A"])


def _pairs(pairs: ArrayLike, items: int) -> NDArray[np.uint32]:
    edges = np.asarray(pairs)
    if edges.dtype.kind not in "iu":
        raise TypeError(f"pairs must be integers, not {edges.dtype}")
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise ValueError(f"pairs must be pairs × 2, not {edges.shape}")
    outside = edges[(edges < 0) | (edges >= items)]
    if outside.size:
        raise ValueError(f"pairs has {outside[0]}, which is not one of the {items} items")
    return np.require(edges, np.uint32, ["C", "A"])
