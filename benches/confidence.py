"""How often the resolver's links are right, by the confidence that it gives them.

    python benches/confidence.py gum:dev

It gets the corpus's words and sentences. A link is right if its mention and the one before it in
its entity are gold mentions of one entity. A span stands for the gold mention with the same words
or, failing that, for the longest one that starts with it and has its head inside it.
"""

import argparse
from itertools import pairwise

import corefgym

BANDS = [0.0, 0.5, 0.75, 0.9, 1.01]


def links(document: corefgym.Document) -> list[tuple[float, bool]]:
    text = document.text
    gold = list(zip(text.mentions, text.heads, document.labels, strict=True))

    def entity(span: tuple[int, int] | None) -> int | None:
        assert span is not None, "the words were given"
        near = [
            (own == span, own[1], label)
            for own, head, label in gold
            if own[0] == span[0] and head < span[1]
        ]
        return max(near)[2] if near else None

    sentences = [text.words[start:end] for start, end in text.sentences]
    found = []
    for predicted in corefgym.resolve(corefgym.Text.from_words(sentences)).entities:
        for before, mention in pairwise(predicted.mentions):
            own = entity(mention.words)
            found.append((mention.confidence, own is not None and own == entity(before.words)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description="The share of right links at each confidence.")
    parser.add_argument("corpus")
    found = [link for it in corefgym.read(parser.parse_args().corpus) for link in links(it)]
    for low, high in pairwise(BANDS):
        band = [is_right for confidence, is_right in found if low <= confidence < high]
        print(f"from {low}: {sum(band) / max(1, len(band)):.1%} of {len(band)} links")


if __name__ == "__main__":
    main()
