"""Forks and memory limits, each in a process of its own."""

import pathlib
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they need fork and RLIMIT_AS")

FORK = """
import multiprocessing, threading, time, corefgym

def work(text):
    return bool({call})

threading.Thread(target=work, args=("Ada lost her key. " * 200,)).start()
time.sleep({delay})
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(work, ["Ada lost her key."]).get(timeout=30) == [True]
"""

LIMITED = """
import resource, numpy as np, corefgym

resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9))
try:
    {call}
except ValueError as error:
    print(error)
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("delay", [0.005, 0.03, 0.1])
@pytest.mark.parametrize(
    "call", ["corefgym.resolve(text, 'ontonotes').clusters", "corefgym.parse(text).words"]
)
def test_a_fork_during_the_first_call_does_not_hang(call, delay):
    run(FORK.format(call=call, delay=delay))


@pytest.mark.parametrize(
    "call",
    [
        "corefgym.CorefVectorEnv(10**6)",
        "corefgym.from_arrays(np.ones((1, 1)), pairs=[[0, 1]], items=10**9)",
    ],
)
def test_what_would_exhaust_memory_is_refused(call):
    assert "GB of memory" in run(LIMITED.format(call=call))


def test_a_parser_too_large_to_train_is_refused(tmp_path):
    rows = "1\ta{0}\t_\tX\tX\t_\t0\troot\t_\t_\n2\tb{0}\t_\tX\tX\t_\t1\tdep\t_\t_\n\n"
    (tmp_path / "large.conllu").write_text("".join(map(rows.format, range(400_000))))
    program = pathlib.Path(sys.executable).with_name("corefgym")
    line = f"ulimit -v 4000000; {program} train-parser large.conllu --out model"
    done = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "use fewer sentences" in done.stderr
