"""CPU time, which another process's load does not add to."""

from collections.abc import Callable
from time import process_time


def cpu_seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def report(name: str, figure: str) -> None:
    print(f"{name:58}{figure}", flush=True)
