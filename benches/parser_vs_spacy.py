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


def read_documents(treebank: Path) -> tuple[list[list[str]], int]:
    """The paragraphs of each file, and the number of words in all."""
    documents = []
    words = 0
    for file in sorted(treebank.rglob("*.conllu")) if treebank.is_dir() else [treebank]:
        paragraphs: list[list[str]] = [[]]
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.split(" ")[:2] in (["#", "newpar"], ["#", "newdoc"]):
                paragraphs.append([])
            elif line.startswith("# text = "):
                paragraphs[-1].append(line.removeprefix("# text = "))
            words += line.split("\t")[0].isdigit()
        documents.append([" ".join(sentences) for sentences in paragraphs if sentences])
    return documents, words


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def race(command: list[str], treebank: Path, rounds: int) -> dict[str, float]:
    """Times a command on a folder of the treebank's texts, in turns with spaCy."""
    documents, words = read_documents(treebank)
    paragraphs = [paragraph for document in documents for paragraph in document]

    # The numerical libraries read their thread limits when they are imported.
    os.environ.update(ONE_THREAD)
    spacy = importlib.import_module("spacy")
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
    list(nlp.pipe(paragraphs[:20]))

    with tempfile.TemporaryDirectory() as folder:
        for number, document in enumerate(documents):
            Path(folder, f"{number}.txt").write_text("\n\n".join(document), encoding="utf-8")
        runs: list[Callable[[], object]] = [
            lambda: subprocess.run([*command, folder], stdout=subprocess.DEVNULL, check=True),
            lambda: list(nlp.pipe(paragraphs, batch_size=64)),
            lambda: subprocess.run(command, input=b"Hello", stdout=subprocess.DEVNULL, check=True),
        ]
        timings = [[seconds(run) for run in runs] for _ in range(rounds)]
    ours, theirs, start = (min(times) for times in zip(*timings, strict=True))
    return {
        "words": words,
        "corefgym_words_per_second": round(words / ours),
        "spacy_words_per_second": round(words / theirs),
        "ratio": round(theirs / ours, 2),
        "corefgym_start_ms": round(1000 * start),
    }


def arguments(doc: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("corefgym", help="a release build")
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file, or a folder of them")
    parser.add_argument("--rounds", type=int, default=5, help="the fastest round counts")
    return parser


def main() -> None:
    args = arguments(__doc__).parse_args()
    print(json.dumps(race([args.corefgym, "parse"], args.treebank, args.rounds)))


if __name__ == "__main__":
    main()
