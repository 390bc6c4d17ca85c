"""Steps a second beside the NumPy baseline, on one thread, at each instruction set.

    python benches/step_rates.py GUM_DEV_FOLDER [--rounds 3]

Each round times NumPy and then corefgym, so that both meet the same load. It prints the medians.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release")


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", **variables}
    return subprocess.run(command, env=environment, capture_output=True, check=True, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Steps a second beside the NumPy baseline.")
    parser.add_argument("corpus")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    build = ["cargo", "build", "--release", "--bin", "corefgym", "--example", "throughput"]
    subprocess.run(build, cwd=ROOT, check=True)

    # By instruction set and workload: each round's rate, and NumPy's.
    rounds = defaultdict[tuple[str, str], list[tuple[float, float]]](list)
    with tempfile.TemporaryDirectory() as folder:
        run(RELEASE / "corefgym", "features", args.corpus, "--npz", folder)
        baseline = [ROOT / "benches/numpy_baseline.py", *sorted(Path(folder).glob("*.npz"))]
        for _ in range(args.rounds):
            theirs = json.loads(run(sys.executable, *baseline).stdout)
            for cap in ["", "avx2", "baseline"]:
                ours = run(RELEASE / "examples/throughput", args.corpus, COREFGYM_SIMD=cap)
                for workload, rate in json.loads(ours.stdout).items():
                    rounds[ours.stderr.strip(), workload].append((rate, theirs[workload]))

    print("| Instructions | Workload | corefgym | NumPy | Ratio | Its range |")
    print("|---|---|--:|--:|--:|--:|")
    for (instructions, workload), pairs in rounds.items():
        rate, numpy = map(statistics.median, zip(*pairs, strict=True))
        ratios = [own / other for own, other in pairs]
        print(
            f"| {instructions} | `{workload}` | {round(rate, -3):,.0f} | {round(numpy, -1):,.0f} "
            f"| {statistics.median(ratios):.0f} | {min(ratios):.0f} to {max(ratios):.0f} |"
        )


if __name__ == "__main__":
    main()
