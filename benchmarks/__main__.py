"""Run every benchmark, or those named, each in a process of its own.

`python -m benchmarks compare REVISION` compares this checkout with a git revision.
"""

import argparse
import subprocess
import sys

from benchmarks import compare

ALL = [
    "codec",
    "colyseus",
    "accessors",
    "tick",
    "scaling",
    "players",
    "crowds",
    "batching",
    "rooms",
    "stages",
    "client",
    "browser",
    "motion",
    "soak",
    "saves",
    "recordings",
    "containers",
    "generator",
    "large_project",
    "editor",
    "mounting",
    "deformation",
    "swimming",
    "steps",
    "corrections",
    "cluster",
    "checkpoints",
    "recovery",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ALL))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in ALL]:
        parser.error(
            f"there is no benchmark {unknown[0]}: choose from {', '.join(ALL)}"
        )
    for name in names or ALL:
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if sys.argv[1:2] == ["compare"]:
    compare.main(sys.argv[2:])
else:
    main()
