"""Times each feature through Rust, the command line and Python, on three sizes of input.

    python benches/interfaces.py target/release/corefgym GUM_TEST_FOLDER

The inputs are the folder's first document, all of them, and all of them ten times over. Each time
is in seconds on all cores, and includes reading the input. The command line's also includes
starting the process, loading models and writing the output. Each is the best of a few rounds, as
the first also pays for the system to find fresh memory. It prints a Markdown table.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corefgym

ROOT = Path(__file__).parents[1]
ROUNDS = 2


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        os.sync()  # What earlier work wrote should not reach the disk during this.
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(ROUNDS))


def lay_out(files: list[Path], copies: int, folder: Path) -> tuple[Path, Path]:
    """One CoNLL-U file of all the documents, and a folder of their texts."""
    corpus, texts = folder / "corpus.conllu", folder / "texts"
    texts.mkdir()
    with corpus.open("w", encoding="utf-8") as out:
        for copy in range(copies):
            for file in files:
                content = file.read_text(encoding="utf-8")
                out.write(re.sub(r"^(# newdoc id = .*)", rf"\1-{copy}", content, flags=re.M))
                text = " ".join(re.findall(r"^# text = (.*)", content, flags=re.M))
                (texts / f"{file.stem}-{copy}.txt").write_text(text, encoding="utf-8")
    return corpus, texts


def in_rust(corpus: Path, texts: Path) -> dict[str, float]:
    command = ["cargo", "bench", "--quiet", "--bench", "interfaces", "--"]
    command += [str(corpus), str(texts), str(ROUNDS)]
    times: dict[str, float] = json.loads(subprocess.check_output(command, cwd=ROOT))
    return times


def on_command_line(program: Path, corpus: Path, texts: Path) -> dict[str, float]:
    commands: dict[str, list[str | Path]] = {
        "convert": [corpus, "--to", "jsonl"],
        "score": [corpus, corpus],
        "features": [corpus, "--npz", corpus.with_name("npz")],
        "train": [corpus, "--out", corpus.with_name("model")],
        "eval": [corpus],
        "parse": [texts],
        "resolve": [texts, "--format", "json"],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    return {name: seconds(partial(run, [program, name, *rest])) for name, rest in commands.items()}


def in_python(corpus: Path, texts: Path) -> dict[str, float]:
    def read_texts() -> list[str]:
        return [file.read_text("utf-8") for file in texts.iterdir()]

    model = corefgym.Model.shipped()
    calls: dict[str, Callable[[], object]] = {
        "convert": lambda: corefgym.write(corpus, corpus.with_suffix(".jsonl")),
        "score": lambda: corefgym.score(corpus, corpus),
        "features": lambda: corefgym.instances(corpus),
        "train": lambda: corefgym.train(corpus, "sarsa"),
        "eval": lambda: model.evaluate(corpus),
        "parse": lambda: corefgym.parse(read_texts()),
        "resolve": lambda: corefgym.resolve(read_texts()),
    }
    return {name: seconds(call) for name, call in calls.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "lost in writing")
    files = sorted(args.folder.glob("*.conllu"))

    columns = []
    for documents, copies in [(files[:1], 1), (files, 1), (files, 10)]:
        with tempfile.TemporaryDirectory() as folder:
            inputs = lay_out(documents, copies, Path(folder))
            command_line = on_command_line(args.program, *inputs)
            columns.append([in_rust(*inputs), command_line, in_python(*inputs)])

    sizes = f"1 document | {len(files)} | {10 * len(files)}"
    print(f"| Rust / command line / Python | {sizes} |\n|---|---|---|---|")
    for name in command_line:
        cells = (" / ".join(f"{times[name]:.3f}" for times in column) for column in columns)
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
