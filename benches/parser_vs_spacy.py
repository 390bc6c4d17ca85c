"""Raw text to trees: `corefgym parse` beside spaCy's small English model, one thread each.

    python benches/parser_vs_spacy.py target/release/corefgym GUM_DEV_FOLDER

Both get the paragraphs of a CoNLL-U treebank as plain text, and both are credited with its number
of words. spaCy runs its tagger and parser in batches, already loaded and warm. corefgym is timed
as a whole process, so its time includes loading the model, lemmas and writing CoNLL-U.
"""

import argparse
import importlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ONE_THREAD = dict.fromkeys(
    ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)


def read_paragraphs(treebank: Path) -> tuple[list[str], int]:
    """The text of each paragraph, and the number of words in all."""
    paragraphs: list[list[str]] = []
    words = 0
    for file in sorted(treebank.rglob("*.conllu")) if treebank.is_dir() else [treebank]:
        paragraphs.append([])
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.split(" ")[:2] in (["#", "newpar"], ["#", "newdoc"]):
                paragraphs.append([])
            elif line.startswith("# text = "):
                paragraphs[-1].append(line.removeprefix("# text = "))
            words += line.split("\t")[0].isdigit()
    return [" ".join(sentences) for sentences in paragraphs if sentences], words


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("corefgym", type=Path, help="a release build")
    arguments.add_argument("treebank", type=Path, help="a CoNLL-U file, or a folder of them")
    arguments.add_argument("--rounds", type=int, default=5, help="the fastest round counts")
    args = arguments.parse_args()
    paragraphs, words = read_paragraphs(args.treebank)

    # The numerical libraries read their thread limits when they are imported.
    os.environ.update(ONE_THREAD)
    spacy = importlib.import_module("spacy")
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
    list(nlp.pipe(paragraphs[:20]))

    with tempfile.TemporaryDirectory() as folder:
        text, word = Path(folder, "text.txt"), Path(folder, "word.txt")
        text.write_text("\n\n".join(paragraphs), encoding="utf-8")
        word.write_text("Hello", encoding="utf-8")

        def parse(file: Path) -> None:
            subprocess.run([args.corefgym, "parse", file], stdout=subprocess.DEVNULL, check=True)

        runs: list[Callable[[], object]] = [
            lambda: parse(text),
            lambda: list(nlp.pipe(paragraphs, batch_size=64)),
            lambda: parse(word),
        ]
        rounds = [[seconds(run) for run in runs] for _ in range(args.rounds)]
    ours, theirs, start = (min(times) for times in zip(*rounds, strict=True))
    report = {
        "words": words,
        "corefgym_words_per_second": round(words / ours),
        "spacy_words_per_second": round(words / theirs),
        "ratio": round(theirs / ours, 2),
        "corefgym_start_ms": round(1000 * start),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
