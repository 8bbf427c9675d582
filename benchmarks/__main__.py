"""Run every benchmark, or those named, each in a process of its own."""

import subprocess
import sys

ALL = [
    "codec",
    "accessors",
    "tick",
    "scaling",
    "players",
    "stages",
    "client",
    "soak",
    "generator",
    "editor",
    "mounting",
    "deformation",
    "swimming",
    "cluster",
]

for name in sys.argv[1:] or ALL:
    print(f"\n{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
