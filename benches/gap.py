"""GAP (Webster and others, 2018) from raw text: F1 overall, by gender, and their ratio.

    python benches/gap.py target/release/corefgym gap-validation.tsv [--scheme ontonotes]

The resolver gets each snippet alone, and is told neither the pronoun nor the two names. A name is
the answer if the pronoun's cluster has a mention of it at its place in the text: see `names`.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import TypedDict

MASCULINE = {"he", "him", "his"}
AFTER_THE_CORE = re.compile(
    r",| \(| (?:who|whom|whose|which|that|of|from|in|as|at|with) |['’]s?$",
)


class Mention(TypedDict):
    start: int
    end: int
    text: str


def resolve(command: list[str], texts: list[str]) -> list[list[list[Mention]]]:
    """The clusters of each text."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number:09}.txt").write_bytes(text.encode())
        lines = subprocess.check_output([*command, "--format", "json", folder])
    return [json.loads(line)["clusters"] for line in lines.splitlines()]


def names(mention: Mention, start: int, end: int) -> bool:
    """Whether a mention, less its later modifiers and possessive ending, ends inside a name.

    So "Dr. Ada Lee's" and "Ada Lee, who won" stand for Ada Lee, and "Ada Lee's aunt" does not.
    """
    core = AFTER_THE_CORE.split(mention["text"])[0]
    return start < mention["start"] + len(core) <= end


def answer(row: dict[str, str], clusters: list[list[Mention]], name: str) -> bool:
    """Whether the pronoun is in one cluster with the name in column A or B."""
    pronoun = (int(row["Pronoun-offset"]), row["Pronoun"])
    start = int(row[f"{name}-offset"])
    return any(
        names(mention, start, start + len(row[name]))
        for cluster in clusters
        if any((mention["start"], mention["text"]) == pronoun for mention in cluster)
        for mention in cluster
    )


def scores(counts: Counter[tuple[bool, bool]]) -> dict[str, float]:
    """Precision, recall and F1, from the counts of each (gold, answer)."""
    right, spurious, missed = counts[True, True], counts[False, True], counts[True, False]
    return {
        "precision": right / max(right + spurious, 1),
        "recall": right / max(right + missed, 1),
        "f1": 2 * right / max(2 * right + spurious + missed, 1),
    }


def report(rows: list[dict[str, str]], resolved: list[list[list[Mention]]]) -> dict[str, object]:
    masculine: Counter[tuple[bool, bool]] = Counter()
    feminine: Counter[tuple[bool, bool]] = Counter()
    for row, clusters in zip(rows, resolved, strict=True):
        counts = masculine if row["Pronoun"].lower() in MASCULINE else feminine
        for name in "AB":
            counts[row[f"{name}-coref"].upper() == "TRUE", answer(row, clusters, name)] += 1
    masculine_f1, feminine_f1 = scores(masculine)["f1"], scores(feminine)["f1"]
    figures = scores(masculine + feminine) | {
        "masculine_f1": masculine_f1,
        "feminine_f1": feminine_f1,
        "feminine_over_masculine": feminine_f1 / masculine_f1 if masculine_f1 else 0.0,
    }
    return {"examples": len(rows)} | {key: round(value, 4) for key, value in figures.items()}


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__.splitlines()[0], epilog="Other flags go to `corefgym resolve`."
    )
    arguments.add_argument("corefgym", help="the program")
    arguments.add_argument("gap", type=Path, help="one of GAP's .tsv files")
    args, flags = arguments.parse_known_args()
    with args.gap.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    resolved = resolve([args.corefgym, "resolve", *flags], [row["Text"] for row in rows])
    print(json.dumps(report(rows, resolved)))


if __name__ == "__main__":
    main()
