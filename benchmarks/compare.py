"""Compare the speed of this checkout with that of a git revision.

Both are installed apart, and run this checkout's workloads with this environment's
libraries. They take turns, so a change in the machine's speed meets both alike. Each
ratio is the checkout's time over the revision's in one pair of turns: below 1 is faster.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from benchmarks.timing import report
from benchmarks.workloads import WORKLOADS

CHECKOUT = Path(__file__).parents[1]

Pair = tuple[float, float]
"""The seconds that one turn took the checkout, and the revision."""


class Installation:
    """One version of autogen in a folder of its own, beside a copy of the benchmarks."""

    def __init__(self, source: Path, folder: Path) -> None:
        self._folder = folder
        self._environment = os.environ | {"PYTHONPATH": str(folder)}
        options = ["--quiet", "--no-deps", "--no-build-isolation", f"--target={folder}"]
        _run([sys.executable, "-m", "pip", "install", *options, source])
        # Each version runs the code that its own compiler generates.
        ignored = shutil.ignore_patterns("generated", "__pycache__")
        shutil.copytree(CHECKOUT / "benchmarks", folder / "benchmarks", ignore=ignored)
        generate = [sys.executable, "-m", "autogen", "generate"]
        _run(generate, folder / "benchmarks" / "game", self._environment)

    def start(self, workload: str) -> subprocess.Popen[str]:
        """Start a process that takes a turn of the workload for each line it is sent."""
        return subprocess.Popen(
            [sys.executable, "-m", "benchmarks.workloads", workload, self._folder],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )


def _run(
    command: Sequence[str | Path],
    folder: Path = CHECKOUT,
    environment: dict[str, str] | None = None,
) -> None:
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"`{' '.join(map(str, command))}` failed:\n{output}")


def export(revision: str, folder: Path) -> Path:
    """Write a revision's files into a folder, and return that."""
    archive = folder.with_suffix(".zip")
    _run(["git", "archive", "--output", archive, "--end-of-options", revision])
    shutil.unpack_archive(archive, folder)
    return folder


def _take_turn(process: subprocess.Popen[str]) -> dict[str, float]:
    """Return a turn's figures, or none once the workload has ended well."""
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    line = process.stdout.readline()
    if not line and process.wait():
        sys.exit("the workload failed")
    figures: dict[str, float] = json.loads(line or "{}")
    return figures


def race(
    workload: str, checkout: Installation, revision: Installation
) -> Iterator[tuple[str, Pair]]:
    """Run a workload on both in turns, and yield each figure's name and times."""
    with ExitStack() as stack:
        ours, theirs = order = [
            stack.enter_context(each.start(workload)) for each in (checkout, revision)
        ]
        for process in order:
            stack.callback(process.kill)
        while all((turn := {each: _take_turn(each) for each in order}).values()):
            for name, seconds in turn[ours].items():
                yield name, (seconds, turn[theirs][name])
            order.reverse()  # Neither always finds the processor's caches warm.


def summary(runs: Sequence[Sequence[Pair]]) -> str:
    """Describe one figure: the median ratio, its spread, and the median times."""
    ratios = [[ours / theirs for ours, theirs in run] for run in runs]
    low, middle, high = quantiles([ratio for run in ratios for ratio in run])
    each_run = ", ".join(f"{median(run):.2f}" for run in ratios)
    times = zip(*[pair for run in runs for pair in run], strict=True)
    ours, theirs = (median(column) * 1e3 for column in times)
    return (
        f"{middle:.3f} (quartiles {low:.2f} to {high:.2f}; runs {each_run}), "
        f"{ours:.2f} ms against {theirs:.2f}"
    )


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks compare", None, __doc__)
    parser.add_argument("revision", metavar="REVISION", help="a commit, tag or branch")
    choices = ", ".join(WORKLOADS)
    parser.add_argument("workloads", metavar="WORKLOAD", nargs="*", help=choices)
    parser.add_argument(
        "--runs", type=int, default=3, help="pairs of fresh processes (default: 3)"
    )
    options = parser.parse_intermixed_args(arguments)
    if unknown := [name for name in options.workloads if name not in WORKLOADS]:
        parser.error(f"there is no workload {unknown[0]}: choose from {choices}")
    if options.runs < 1:
        parser.error(f"--runs must be 1 or more, not {options.runs}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        source = export(options.revision, scratch / "source")
        revision = Installation(source, scratch / "revision")
        checkout = Installation(CHECKOUT, scratch / "checkout")
        print(f"This checkout's time over that of {options.revision}", flush=True)
        for workload in options.workloads or WORKLOADS:
            figures: dict[str, list[list[Pair]]] = defaultdict(
                lambda: [[] for _ in range(options.runs)]
            )
            for run in range(options.runs):
                for figure, pair in race(workload, checkout, revision):
                    figures[figure][run].append(pair)
            for figure, runs in figures.items():
                report(figure, summary(runs))
