"""Raw text to entities: `corefgym resolve` beside spaCy's tagger and parser, one thread each.

    python benches/resolver_vs_spacy.py target/release/corefgym GUM_DEV_FOLDER LITBANK_FOLDER

The race is that of parser_vs_spacy.py, with a document for each file of the treebank. The other
lines give the whole process's time and peak memory: on one sentence, and on a book made of
LitBank's texts, at a quarter, a half and all of its length. It needs a Unix system.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from parser_vs_spacy import ONE_THREAD, arguments, race

SENTENCE = "The ranger parked her truck, and her dog followed her."
NAME = "Captain Orvane"
BOOK_WORDS = 200_000


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def measure(command: list[str], text: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "text.txt"), Path(folder, "result")
        source.write_bytes(text.encode())
        with result.open("wb") as out:
            start = time.perf_counter()
            process = subprocess.Popen([*command, source], stdout=out, env=os.environ | ONE_THREAD)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        unit = 1 if sys.platform == "darwin" else 1024
        return Run(round(seconds, 3), round(usage.ru_maxrss * unit / 1e6), result.read_bytes())


def book(litbank: Path, words: int) -> str:
    """LitBank's texts, repeated or cut to so many space-separated words, between two of NAME."""
    texts = []
    for file in sorted(litbank.rglob("*.conll")):
        rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
        text = " ".join(row[3] for row in rows if len(row) > 3)
        texts.append(re.sub(r" (?=[.,;:!?)”]|n['’]t\b|['’]s\b)|(?<=[(“]) ", "", text) + "\n\n")
    if not texts:
        sys.exit(f"{litbank} has no .conll files")
    tokens = (token for text in itertools.cycle(texts) for token in re.findall(r"\S+\s*", text))
    body = "".join(itertools.islice(tokens, words))
    return f"{NAME} opened the book.\n\n{body}\n\n{NAME} closed the book.\n"


def joins_name(output: bytes) -> bool:
    clusters = json.loads(output)["clusters"]
    return any(sum(mention["text"] == NAME for mention in cluster) == 2 for cluster in clusters)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("litbank", type=Path, help="a folder of LitBank's .conll files")
    args = parser.parse_args()
    command = [args.corefgym, "resolve", "--format", "json"]

    # A child's peak memory starts from its parent's, so these come before spaCy is loaded.
    run = min(measure(command, SENTENCE) for _ in range(args.rounds))
    print(json.dumps({"sentence_ms": round(1000 * run.seconds), "megabytes": run.megabytes}))
    for words in BOOK_WORDS // 4, BOOK_WORDS // 2, BOOK_WORDS:
        run = measure(command, book(args.litbank, words))
        figures = {"book_words": words, "seconds": run.seconds, "megabytes": run.megabytes}
        print(json.dumps(figures | {"name_joined": joins_name(run.output)}), flush=True)
    print(json.dumps(race(command, args.treebank, args.rounds)))


if __name__ == "__main__":
    main()
