"""Raw text in, entities out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from corefgym import _core
from corefgym.agents import Model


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


def resolve(text: str, model: Literal["gum", "ontonotes"] | Model = "gum") -> Resolution:
    """Finds the entities of English text, as one document. It releases the GIL.

    `model` is the annotation scheme of a shipped model, or one trained on predicted mentions.
    """
    clusters, rewritten = _core.resolve(text, model._core if isinstance(model, Model) else model)
    spans = [[Span(start, end, text[start:end]) for start, end in cluster] for cluster in clusters]
    return Resolution(spans, rewritten)
