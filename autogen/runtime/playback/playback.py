"""A playback, as a game sees it. `loop.py` does the work."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..catalog import shared_catalog
from ..errors import UsageError
from ..facades.entity import Entity
from ..facades.prefab import Prefab
from ..facades.world import World
from ..recording.blocks import File
from ..recording.reader import Recording
from ..saves.upgrade import checked_converters
from .loop import PlaybackLoop


class Playback(World):
    """Plays a recording, from a path or a binary file, as a world like a client's.

    Its entities come with the first `update` or `seek`. `converters` are as for a save.
    It raises SaveError if the recording is corrupt, or if this build cannot play it.
    """

    _loop_: PlaybackLoop

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        recording: File,
        *,
        context: Any = None,
        converters: Mapping[str, Callable[[Any], Any]] | None = None,
        raise_errors: bool = False,
    ) -> None:
        catalog = shared_catalog(prefabs)
        converters = checked_converters(converters, catalog)
        opened = Recording(recording)
        try:
            loop = PlaybackLoop(self, catalog, opened, converters, raise_errors)
        except BaseException:
            opened.close()
            raise
        super().__init__(loop, context)

    @property
    def id(self) -> int | None:
        """The connection id of the client that recorded, or None if a server did."""
        return self._loop_.recording.header.player

    @property
    def is_server(self) -> bool:
        """Always false."""
        return False

    @property
    def time(self) -> float:
        """The server's time at this point of the recording. A seek can take it back."""
        return self._loop_.clock.time

    @property
    def view_time(self) -> float:
        """The server's time at which entities are being drawn."""
        return self.time - self._loop_.drawing.delay * self.dt

    @property
    def owned(self) -> tuple[Entity, ...]:
        """The entities of the client that recorded."""
        id = self.id
        return tuple([e for e in self.entities.values() if id and e.owner == id])

    @property
    def start(self) -> float:
        """The `time` at which the recording begins."""
        return self._loop_.recording.ticks[0] * self.dt

    @property
    def end(self) -> float:
        """The `time` at which playing stops. It grows while the file is being recorded."""
        return self._loop_.last_tick() * self.dt

    @property
    def paused(self) -> bool:
        """Set it to keep `update` from moving `time`."""
        return self._loop_.is_stopped

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._loop_.is_stopped = bool(paused)

    @property
    def speed(self) -> float:
        """How many recorded seconds a second of `update` plays. It starts at 1."""
        return self._loop_.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not 0 <= speed < math.inf:
            raise ValueError(
                f"speed is a number of 0 or more, not {speed!r}: to go back, seek"
            )
        self._loop_.speed = float(speed)

    def seek(self, time: float) -> None:
        """Go to a time, or to the nearer of `start` and `end`. No RPC runs on the way."""
        loop = self._loop_
        if math.isnan(time):
            raise ValueError("seek() takes a time in seconds, not nan")
        if loop.dispatcher.is_closed:
            raise UsageError("the playback is closed")
        if loop.dispatcher.depth:
            raise UsageError("seek() cannot be called from a handler")
        with loop.dispatcher.operation():
            loop.seek(time / self.dt)
