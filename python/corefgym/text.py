"""Raw text in, trees and entities out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, overload

from corefgym import _core
from corefgym._core import Document
from corefgym.agents import Model, Scheme


class Span(NamedTuple):
    """A mention. Its offsets count code points, so they slice the string that was resolved."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Resolution:
    """What `resolve` made of a text."""

    clusters: list[list[Span]]
    """The entities of more than one mention, each in order, by their first mentions."""
    rewritten: str
    """The text with its third-person pronouns replaced by what they refer to."""


# A string is also an iterable of strings, so each pair of overloads overlaps.
@overload
def resolve(text: str, model: Scheme | Model = "gum") -> Resolution: ...  # type: ignore[overload-overlap]
@overload
def resolve(text: Iterable[str], model: Scheme | Model = "gum") -> list[Resolution]: ...
def resolve(
    text: str | Iterable[str], model: Scheme | Model = "gum"
) -> Resolution | list[Resolution]:
    """Finds the entities of English text, as one document, or of each of many texts in parallel.

    `model` is the annotation scheme of a shipped model, or one trained on predicted mentions.
    """
    if isinstance(text, str):
        return resolve([text], model)[0]
    texts = list(text.values() if isinstance(text, Mapping) else text)
    core = (model if isinstance(model, Model) else Model.shipped(model))._core
    return [
        Resolution([[Span(a, b, whole[a:b]) for a, b in spans] for spans in clusters], rewritten)
        for whole, (clusters, rewritten) in zip(texts, _core.resolve(texts, core), strict=True)
    ]


@overload
def parse(text: str | Document) -> Document: ...  # type: ignore[overload-overlap]
@overload
def parse(text: Iterable[str | Document] | Mapping[str, str]) -> list[Document]: ...
def parse(
    text: str | Document | Iterable[str | Document] | Mapping[str, str],
) -> Document | list[Document]:
    """Tags and parses English text, as one document, or each of many texts in parallel.

    The documents are named ``text-1``, ``text-2`` and so on, or by a mapping's keys. A `Document`
    gets new syntax, and keeps its name, words and mentions. A string is never taken for a path.
    """
    if isinstance(text, str | Document):
        return parse([text])[0]
    if isinstance(text, Mapping):
        return _core.parse([(str(name), item) for name, item in text.items()])
    return _core.parse([(f"text-{number}", item) for number, item in enumerate(text, 1)])
