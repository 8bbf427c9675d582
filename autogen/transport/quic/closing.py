"""What is left of a server's closed channels, to tell a peer that missed the goodbye."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from .channel import Channel, Emit, Packet

_MOST = 2048
_KEPT_SECONDS = 5.0
_REPEAT_INTERVAL = 0.1


@dataclass(slots=True)
class _Farewell:
    goodbye: Packet | None
    expiry: float
    next_repeat: float


class Farewells:
    def __init__(self, emit: Emit) -> None:
        self.by_id: dict[bytes, _Farewell] = {}
        """Under each of a channel's connection ids, oldest first."""
        self._emit = emit

    def add(self, channel: Channel, now: float) -> None:
        farewell = _Farewell(channel.goodbye, now + _KEPT_SECONDS, now)
        self.by_id.update(dict.fromkeys(channel.ids, farewell))
        self.expire(now)

    def repeat(self, id: bytes, now: float) -> None:
        farewell = self.by_id[id]
        if farewell.goodbye is not None and now >= farewell.next_repeat:
            farewell.next_repeat = now + _REPEAT_INTERVAL
            with suppress(OSError):
                self._emit(*farewell.goodbye)

    def expire(self, now: float) -> None:
        farewells = self.by_id
        while farewells:
            oldest = next(iter(farewells))
            if len(farewells) <= _MOST and farewells[oldest].expiry > now:
                return
            del farewells[oldest]
