"""The manual's Python: its blocks, and its shell lines that start with `python`."""

import argparse
import pathlib
import re
import runpy
import shlex
import shutil
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language):
    pattern = re.compile(f"```{language}\n(.*?)```", re.DOTALL)
    return [(page.stem, it) for page in PAGES for it in pattern.findall(page.read_text("utf-8"))]


COMMANDS = [
    line
    for _, block in blocks("sh")
    for line in block.replace("\\\n", " ").splitlines()
    if line.startswith("python ")
]


@pytest.fixture(autouse=True)
def sample_as_gum(tmp_path, monkeypatch):
    for split, file in [("train", "train"), ("dev", "held-out"), ("test", "held-out")]:
        (tmp_path / "gum" / split).mkdir(parents=True)
        shutil.copy(ROOT / f"sample/{file}.conllu", tmp_path / "gum" / split)
    monkeypatch.setenv("COREFGYM_DATA", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", [pytest.param(it, id=page) for page, it in blocks("python")])
def test_the_block_runs(block):
    exec(block, {})


@pytest.mark.parametrize("line", COMMANDS)
def test_the_one_liner_runs_or_the_script_takes_its_arguments(line, monkeypatch):
    _, script, *arguments = shlex.split(line.split(" > ")[0], comments=True)
    if script == "-c":
        return exec(arguments[0], {})

    def parse_and_exit(parser, *_, parse=argparse.ArgumentParser.parse_known_args):
        _, unknown = parse(parser, arguments)
        sys.exit(f"unknown: {unknown}" if unknown else "parsed")

    monkeypatch.setattr(argparse.ArgumentParser, "parse_known_args", parse_and_exit)
    monkeypatch.syspath_prepend((ROOT / script).parent)
    try:
        with pytest.raises(SystemExit, match="parsed"):
            runpy.run_path(str(ROOT / script), run_name="__main__")
    except ModuleNotFoundError as missing:
        pytest.skip(f"it needs {missing.name}")
