"""Raw text in, trees and entities out."""

import json
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, overload

from corefgym import _core
from corefgym._core import MIN_CONFIDENCE, Document
from corefgym.agents import Model, Scheme
from corefgym.inputs import SpacyDoc, Text

OtherLanguages = Literal["refuse", "skip", "read"]
NameGroups = Sequence[Sequence[str]]
TextLike = str | Text | SpacyDoc


class Span(NamedTuple):
    """A mention. Its offsets count code points, so they slice the string that was resolved."""

    start: int
    end: int
    text: str


class Mention(NamedTuple):
    """A `Span`, with what else is known of it."""

    start: int
    end: int
    text: str
    confidence: float
    """The probability that it belongs to its entity."""
    words: tuple[int, int] | None
    """Its first word and the one after its last, if the caller gave the words."""


class Entity(NamedTuple):
    """Something that a text mentions more than once."""

    name: str
    """The name that it mostly goes by."""
    type: str | None
    """Such as ``person`` or ``place``, if the model knows types."""
    mentions: list[Mention]


class Edit(NamedTuple):
    """The replacement of one pronoun."""

    start: int
    end: int
    text: str
    replacement: str
    entity: int
    """The index of the pronoun's entity."""
    confidence: float


@dataclass(frozen=True)
class Resolution:
    """What `resolve` made of a text."""

    clusters: list[list[Span]]
    """The entities of more than one mention, each in order, by their first mentions."""
    rewritten: str
    """The text with each confidently linked third-person pronoun replaced by its entity's name."""
    entities: list[Entity] = field(default_factory=list)
    """The same entities as `clusters`, with their names, types and confidences."""
    edits: list[Edit] = field(default_factory=list)
    """The replacements that `rewritten` has, in order."""


# A string is also an iterable of strings, so each pair of overloads overlaps.
@overload
def resolve(  # type: ignore[overload-overlap]
    text: TextLike,
    model: Scheme | Model = "gum",
    *,
    accurate: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    other_languages: OtherLanguages = "refuse",
    aliases: NameGroups = (),
    apart: NameGroups = (),
) -> Resolution: ...
@overload
def resolve(
    text: Iterable[TextLike],
    model: Scheme | Model = "gum",
    *,
    accurate: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    other_languages: OtherLanguages = "refuse",
    aliases: NameGroups = (),
    apart: NameGroups = (),
) -> list[Resolution]: ...
def resolve(
    text: TextLike | Iterable[TextLike],
    model: Scheme | Model = "gum",
    *,
    accurate: bool = False,
    min_confidence: float = MIN_CONFIDENCE,
    other_languages: OtherLanguages = "refuse",
    aliases: NameGroups = (),
    apart: NameGroups = (),
) -> Resolution | list[Resolution]:
    """Finds the entities of English text, as one document, or of each of many texts in parallel.

    A text is a string, a `Text` or a spaCy ``Doc``. `model` is the annotation scheme of a shipped
    model, or one trained on predicted mentions. With `accurate`, the shipped model reads a
    pretrained encoder: it is far slower, and downloads 500 MB on first use.

    A pronoun is replaced only if its link has
    `min_confidence`. A text that is clearly not English is an error, unless `other_languages` says
    to give it no entities or to read it anyway. Each group of `aliases` names one entity,
    and each group of `apart` names different ones.
    """
    is_one = isinstance(text, TextLike)
    items: list[Any] = [text] if is_one else list(_values(text))
    if len(items) > 2 and all(isinstance(it, str) and it.split() == [it] for it in items):
        raise ValueError(
            "each of these texts is one word: for the words of one text, give "
            "Text.from_words(words), and for texts of one word, give each as Text(word)"
        )
    texts = [Text.of(item) for item in items]
    if accurate and isinstance(model, Model):
        raise ValueError("accurate=True chooses a shipped model: give a scheme, not a Model")
    core = (model if isinstance(model, Model) else Model.shipped(model, accurate=accurate))._core
    natives = [it.without_blank_words() for it in texts]
    reports = _core.resolve(natives, core, min_confidence, other_languages, (aliases, apart))
    resolutions = [_resolution(json.loads(a), b) for a, b in zip(reports, texts, strict=True)]
    return resolutions[0] if is_one else resolutions


def _values(texts: Any) -> Iterable[Any]:
    return texts.values() if isinstance(texts, Mapping) else iter(texts)


def _resolution(report: dict[str, Any], text: Text) -> Resolution:
    def words(span: Span) -> tuple[int, int] | None:
        if text.words is None:
            return None
        first = bisect_right(text.words, span.start, key=lambda word: word[1])
        return first, bisect_left(text.words, span.end, key=lambda word: word[0])

    def entity(spans: list[Span], known: dict[str, Any]) -> Entity:
        pairs = zip(spans, known["confidences"], strict=True)
        return Entity(known["name"], known["type"], [Mention(*a, b, words(a)) for a, b in pairs])

    clusters = [[Span(**span) for span in spans] for spans in report["clusters"]]
    entities = list(map(entity, clusters, report["entities"]))
    return Resolution(
        clusters, report["rewritten"], entities, [Edit(**it) for it in report["edits"]]
    )


def rewrite(text: TextLike, clusters: Iterable[Iterable[Sequence[Any]]]) -> str:
    """Replaces pronouns by clusters of your own, such as a `Resolution`'s once corrected.

    Each mention starts with its offsets, as a `Span` does. Every link is taken as certain.
    """
    offsets = [[(span[0], span[1]) for span in spans] for spans in clusters]
    return _core.rewrite(Text.of(text).without_blank_words(), offsets)


def read_texts(
    path: str | os.PathLike[str],
    *,
    text_field: str | None = None,
    id_field: str | None = None,
    speaker_field: str | None = None,
) -> list[Text]:
    """Reads a file for `resolve`: a text for each row of CSV or JSON Lines, or else one text.

    The fields default to ``text`` and ``id``. Rows without an id are numbered from 1.
    """
    rows = _core.read_texts(path, (text_field, id_field, speaker_field))
    return [
        Text(text, markdown, [(0, len(text), speaker)] if speaker else (), id=json.loads(name))
        for text, markdown, speaker, name in rows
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
