"""Spreading the replay of many bodies' histories over frames."""

from collections.abc import Callable

from autogen.runtime import World


def waiting_recoveries(world: World) -> dict[Callable[[], None], None]:
    """Make a world's ordered set of jobs, which bodies add and `RecoveryQueue` runs."""
    return {}


class RecoveryQueue:
    """Spreads over frames the bodies that must replay their stored hits.

    `world.service(RecoveryQueue)` returns it, and `len` says how many wait.
    """

    def __init__(self, world: World) -> None:
        self._per_frame = 4
        self._waiting = world.service(waiting_recoveries)
        world.after_update.connect(self._run)

    @property
    def components_per_frame(self) -> int:
        """How many begin in one `update` of the world."""
        return self._per_frame

    @components_per_frame.setter
    def components_per_frame(self, count: int) -> None:
        """Set the count. Raise ValueError unless it is a whole number of at least 1."""
        if not isinstance(count, int) or count < 1:
            raise ValueError(
                f"components_per_frame is a whole number of at least 1, not {count!r}"
            )
        self._per_frame = count

    def __len__(self) -> int:
        return len(self._waiting)

    def _run(self, dt: float) -> None:
        for _ in range(self._per_frame):
            if not self._waiting:
                return
            recover = next(iter(self._waiting))
            del self._waiting[recover]
            recover()
