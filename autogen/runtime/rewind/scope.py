"""Which moment a world's components are reading."""

from collections.abc import Iterator
from contextlib import contextmanager


class RewindScope:
    """Holds the tick to which a world is rewound.

    Rewinding moves nothing. A rewindable property's getter looks here, and reads the
    entity's history if there is a tick.
    """

    __slots__ = ("tick", "viewer")

    def __init__(self) -> None:
        self.tick: float | None = None
        """None in the present. A fraction blends two ticks."""
        self.viewer: int | None = None
        """The player whose entities stay in the present while the rest are rewound."""

    @contextmanager
    def at(self, tick: float | None, viewer: int | None = None) -> Iterator[None]:
        """Rewind to a tick inside a `with`, and then go back to the moment before."""
        outer = self.tick, self.viewer
        self.tick, self.viewer = tick, viewer
        try:
            yield
        finally:
            self.tick, self.viewer = outer
