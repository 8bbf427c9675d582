"""Generated properties against a bare @property."""

from collections.abc import Callable
from time import process_time
from timeit import Timer
from typing import Any

from autogen.runtime import Prefab, Server, Vector3
from benchmarks.game.generated.bench import Gauge
from benchmarks.timing import report

COUNT = 500
# A history is full by the end of the warm-up.
WARM_UP, ROUNDS = 140, 200
FLOATS = 1.5, 2.5
POINTS = Vector3(1.0, 2.0, 3.0), Vector3(4.0, 5.0, 6.0)
READS = [("Read", "plain"), ("Rewindable read", "past")]
WRITES = [
    ("Float write", "plain", FLOATS),
    ("Vector3 write", "point", POINTS),
    ("Rewindable float write", "past", FLOATS),
]


class Bare:
    def __init__(self) -> None:
        self._value: object = 0.0

    @property
    def value(self) -> object:
        return self._value

    @value.setter
    def value(self, value: object) -> None:
        self._value = value


def timer(
    statement: str, objects: list[Any], value: object = 0.0
) -> Callable[[], float]:
    loop = Timer(
        f"for each in objects: {statement}",
        setup="value = given",
        timer=process_time,
        globals={"objects": objects, "given": value},
    )
    return lambda: loop.timeit(1)


def least_times(prefab: Prefab) -> dict[str, float]:
    """Return the least time for a pass of each kind, less the loop's own."""
    server = Server([prefab])
    components = [server.spawn(prefab).get(Gauge) for _ in range(COUNT)]
    controllers = [component.controller for component in components]
    bare = [Bare() for _ in range(COUNT)]
    passes = {
        "loop": timer("pass", bare),
        "bare read": timer("each.value", bare),
        "bare write": timer("each.value = value", bare),
    }
    for name, attribute in READS:
        passes[name] = timer(f"each.{attribute}", components)
    for name, attribute, (one, other) in WRITES:
        # Two values take turns, so that every write is a change.
        passes[f"first {name}"] = timer(f"each.{attribute} = value", controllers, one)
        passes[name] = timer(f"each.{attribute} = value", controllers, other)
    times: dict[str, list[float]] = {name: [] for name in passes}
    for _ in range(WARM_UP + ROUNDS):
        for name, run in passes.items():
            if name.startswith("first"):
                server.update(server.dt)
            times[name].append(run())
    least = {name: min(each[WARM_UP:]) for name, each in times.items()}
    return {name: seconds - least["loop"] for name, seconds in least.items()}


def main() -> None:
    times = least_times(Prefab("gauge", Gauge))
    read, write = times["bare read"], times["bare write"]
    report(
        "A bare property",
        f"reads in {read / COUNT * 1e9:.0f} ns, writes in {write / COUNT * 1e9:.0f}",
    )
    for name, _ in READS:
        report(name, f"{times[name] / read:.2f} times")
    for name, _, _ in WRITES:
        later, first = times[name] / write, times[f"first {name}"] / write
        figure = f"{later:.1f} times; {first:.1f} as an entity's first in a tick"
        report(name, figure)


if __name__ == "__main__":
    main()
