"""Generated properties against a bare @property."""

from time import process_time
from timeit import Timer
from typing import Any

from autogen.runtime import Prefab, Server, Vector3
from benchmarks.game.generated.bench import Gauge
from benchmarks.timing import report

COUNT = 500
ROUNDS = 200
GAUGE = Prefab("gauge", Gauge)


class Bare:
    def __init__(self) -> None:
        self._value: object = 0.0

    @property
    def value(self) -> object:
        return self._value

    @value.setter
    def value(self, value: object) -> None:
        self._value = value


def main() -> None:
    server = Server([GAUGE])
    components = [server.spawn(GAUGE).get(Gauge) for _ in range(COUNT)]
    controllers = [component.controller for component in components]
    bare = [Bare() for _ in range(COUNT)]

    def best(
        statement: str,
        objects: list[Any],
        values: tuple[object, object],
        first: bool = False,
    ) -> float:
        """Return the least time for a pass. Each write changes the value."""
        scope: dict[str, object] = {"objects": objects, "value": None}
        timer = Timer(
            f"for each in objects: {statement}", timer=process_time, globals=scope
        )
        times = []
        for round in range(ROUNDS):
            scope["value"] = values[round % 2]
            if first:
                server.update(server.dt)
            times.append(timer.timeit(1))
        return min(times[ROUNDS * 3 // 4 :])  # By then a history is full.

    floats, points = (1.5, 2.5), (Vector3(1.0, 2.0, 3.0), Vector3(4.0, 5.0, 6.0))
    loop = best("pass", bare, floats)
    read, write = (
        best(s, bare, floats) - loop for s in ("each.value", "each.value = value")
    )
    for name, attribute, goal in [
        ("Read", "plain", "1.2"),
        ("Rewindable read", "past", ""),
    ]:
        ratio = (best(f"each.{attribute}", components, floats) - loop) / read
        report(name, f"{ratio:.2f} times a bare property", goal)
    for name, attribute, values, goal in [
        ("Float write", "plain", floats, "3"),
        ("Vector3 write", "point", points, "4.5"),
        ("Rewindable float write", "past", floats, "5.5"),
    ]:
        later, first = (
            (best(f"each.{attribute} = value", controllers, values, first) - loop)
            / write
            for first in (False, True)
        )
        report(
            name, f"{later:.1f} times; {first:.1f} as an entity's first in a tick", goal
        )


if __name__ == "__main__":
    main()
