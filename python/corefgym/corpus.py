"""Reading, writing and scoring documents, and turning them into instances."""

import json
import os
import pathlib
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from corefgym import _core
from corefgym._convert import Path, Scores, label_codes, to_json
from corefgym._core import Document, Instance

Documents: TypeAlias = Path | Document | Iterable[Path | Document]
"""Documents, or the files, folders and named corpora (``"gum:dev"``) that hold them."""

Data: TypeAlias = Documents | Instance | Iterable[Instance]
"""Instances, or the documents to extract them from."""


def listed(data: Any) -> list[Any]:
    """One path, document or instance, or several, as a list."""
    return [data] if isinstance(data, str | os.PathLike | Document | Instance) else list(data)


def gather(data: Documents) -> list[Any]:
    """A list of only documents or only paths, either of which the native module takes."""
    items = listed(data)
    for kind in (Document, str | os.PathLike):
        if all(isinstance(item, kind) for item in items):
            return items
    raise TypeError("expected only paths or only documents")


def fetch(name: str, *, mirror: str | None = None) -> pathlib.Path:
    """Downloads a public corpus as ``corefgym data fetch`` does, and returns its folder.

    Its credit and licence go to stderr. Any function then takes a name such as ``"gum:dev"``.
    """
    print(_core.terms(name), file=sys.stderr)
    return _core.fetch(name, mirror)


def read(
    data: Documents,
    *,
    lenient: bool = False,
    predictions: bool | None = None,
    clusters: str | None = None,
) -> list[Document]:
    """The documents in files of any supported format. Documents pass through as they are.

    With `lenient`, a malformed mention is dropped with a warning instead of being an error.

    A JSON document with several sets of clusters is an error unless one is chosen: by its key with
    `clusters`, or with `predictions` as a system's answer (True) or the gold (False).
    """
    items = gather(data)
    if not items or isinstance(items[0], Document):
        if items and (predictions or clusters is not None):
            raise ValueError("clusters are chosen when a file is read: these documents have theirs")
        return items
    return _core.read(items, lenient, predictions, clusters)


def sample(*, held_out: bool = False) -> list[Document]:
    """The bundled sample's twelve training documents, or its four others.

    A language model wrote and labelled them. They are too few and too easy to measure anything.
    """
    return _core.sample(held_out)


def write(documents: Documents, path: Path) -> None:
    """Writes a file in the format of its extension: ``.conllu``, ``.conll`` or ``.jsonl``.

    A further ``.gz`` compresses it. Any old file is replaced whole or not at all, unless it is
    read-only or the documents were read from it. Documents without words are left out.
    """
    _core.write(gather(documents), path)


def instances(data: Data, features: Mapping[str, Any] | None = None) -> list[Instance]:
    """The instance of each document's mentions. Instances pass through as they are.

    `features` is a configuration's ``[features]`` table, such as ``{"candidates": {"sparse":
    {}}}``. The default is the paper's features on all pairs.
    """
    items = listed(data)
    if not any(isinstance(item, Instance) for item in items):
        return _core.extract(read(items, predictions=False), to_json(features or {}))
    if not all(isinstance(item, Instance) for item in items):
        raise TypeError("instances cannot be mixed with anything else")
    if features:
        raise ValueError("features are chosen for documents: these instances have theirs")
    return items


def score(
    key: Documents,
    response: Documents,
    *,
    match: Literal["exact", "partial", "head"] | None = None,
    singletons: Literal["keep", "drop"] | None = None,
    like: Literal["conll2012", "corefud"] | None = None,
) -> Scores:
    """What ``corefgym score --json`` gives: ``{"muc": {"precision", …}, …, "conll": 0.61}``."""
    scores: Scores = json.loads(_core.score(gather(key), gather(response), match, singletons, like))
    return scores


def score_labels(
    gold: Iterable[ArrayLike | Instance],
    predicted: Iterable[ArrayLike],
    *,
    singletons: Literal["keep", "drop"] = "drop",
) -> Scores:
    """The corpus scores, with ``"pairwise"`` ones, of an array of labels for each problem."""

    def answer(problem: ArrayLike | Instance) -> list[int]:
        labels = problem.gold if isinstance(problem, Instance) else problem
        if labels is None:
            raise ValueError("an instance has no gold clusters to score against")
        return label_codes(labels)

    keys, responses = list(map(answer, gold)), list(map(label_codes, predicted))
    if len(keys) != len(responses):
        raise ValueError(f"expected labels for {len(keys)} problems, found {len(responses)}")
    problems = list(zip(keys, responses, strict=True))
    scores: Scores = json.loads(_core.score_labels(problems, singletons))
    return scores
