"""A text together with what its caller already knows about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Protocol, Self, runtime_checkable


@runtime_checkable
class SpacyDoc(Protocol):
    """The part of spaCy's ``Doc`` that is read, so that spaCy need not be installed."""

    @property
    def text(self) -> str: ...
    def __iter__(self) -> Iterator[Any]: ...
    def has_annotation(self, attr: str) -> bool: ...


@dataclass(frozen=True)
class Text:
    """A text to resolve. Offsets count its code points, and exclude the end."""

    text: str
    markdown: bool = False
    """Whether it is known to be Markdown, so that every indented block is code."""
    speakers: Sequence[tuple[int, int, str]] = ()
    """The start, end and speaker of each turn. Without any, speakers are looked for in the text."""
    words: Sequence[tuple[int, int]] | None = None
    """Your own words. The text is then not tokenized or searched for structure."""
    sentence_starts: Sequence[int] = ()
    """The index in `words` of each sentence's first word. Without any, sentences are predicted."""
    mentions: Sequence[tuple[int, int]] | None = None
    """Your own mentions, which are then the only ones. Each is widened to whole words."""
    id: str | int | None = None
    """What its file calls it."""

    @classmethod
    def of(cls, text: "str | Text | SpacyDoc") -> "Text":
        """Any one text that `resolve` takes, as a `Text`."""
        if isinstance(text, str):
            return cls(text)
        if isinstance(text, Text):
            return text
        if isinstance(text, SpacyDoc):
            return cls.from_spacy(text)
        raise TypeError(
            f"expected a string, a Text or a spaCy Doc, not {type(text).__name__}: "
            "for words of your own, give Text.from_words(words)"
        )

    @classmethod
    def from_turns(cls, turns: Iterable[tuple[str, str]]) -> Self:
        """A conversation of (speaker, what they say) pairs. Its text has a line for each turn."""
        pairs = list(turns)
        spans = _joined([said for _, said in pairs])
        speakers = [(*span, speaker) for span, (speaker, _) in zip(spans, pairs, strict=True)]
        return cls("\n".join(said for _, said in pairs), speakers=speakers)

    @classmethod
    def from_words(
        cls,
        words: Sequence[str] | Sequence[Sequence[str]],
        *,
        mentions: Iterable[tuple[int, int]] | None = None,
        speakers: Sequence[str] | None = None,
    ) -> Self:
        """A list of words, or of sentences of words. Its text has them with spaces between.

        Each mention is its first word and the one after its last, counted through the whole text.
        `speakers` has a name for each item of `words`.
        """
        if isinstance(words, str):
            raise TypeError("expected a list of words, not a string")
        items = [[item] if isinstance(item, str) else list(item) for item in words]
        if speakers is not None and len(speakers) != len(items):
            raise ValueError(f"expected {len(items)} speakers, found {len(speakers)}")
        flat = [word for item in items for word in item]
        spans = _joined(flat)
        starts = list(accumulate(map(len, items), initial=0))[:-1]
        turns = [
            (*_covering(spans, start, start + len(item)), speaker)
            for start, item, speaker in zip(starts, items, speakers or (), strict=False)
            if item
        ]
        return cls(
            " ".join(flat),
            speakers=turns,
            words=spans,
            sentence_starts=() if all(isinstance(item, str) for item in words) else starts,
            mentions=None if mentions is None else [_covering(spans, *it) for it in mentions],
        )

    @classmethod
    def from_spacy(cls, doc: SpacyDoc, *, mentions: Iterable[Any] | None = None) -> Self:
        """A spaCy ``Doc``, with its tokens and any sentences. `mentions` are spans of it."""
        has_sentences = doc.has_annotation("SENT_START")
        return cls(
            doc.text,
            words=[(token.idx, token.idx + len(token)) for token in doc],
            sentence_starts=[token.i for token in doc if has_sentences and token.is_sent_start],
            mentions=None
            if mentions is None
            else [(it.start_char, it.end_char) for it in mentions],
        )

    def without_blank_words(self) -> Self:
        """The same without words of white space, which spaCy makes, or sentences of only those."""
        if self.words is None:
            return self
        is_kept = [
            end > len(self.text) or bool(self.text[start:end].strip()) for start, end in self.words
        ]
        before = list(accumulate(is_kept, initial=0))
        if not all(0 <= start <= len(is_kept) for start in self.sentence_starts):
            raise ValueError(f"a sentence starts outside the {len(is_kept)} words")
        return replace(
            self,
            words=[word for word, kept in zip(self.words, is_kept, strict=True) if kept],
            sentence_starts=sorted({before[it] for it in self.sentence_starts} - {before[-1]}),
        )


def _joined(parts: Sequence[str]) -> list[tuple[int, int]]:
    """The offsets that some strings have when one character stands between each and the next."""
    starts = accumulate((len(part) + 1 for part in parts), initial=0)
    return [(start, start + len(part)) for start, part in zip(starts, parts, strict=False)]


def _covering(words: Sequence[tuple[int, int]], first: int, end: int) -> tuple[int, int]:
    if not 0 <= first < end <= len(words):
        raise ValueError(f"({first}, {end}) is not a span of the {len(words)} words")
    return words[first][0], words[end - 1][1]
