"""Repeats a server's close to a client that missed it and goes on sending."""

from contextlib import suppress
from dataclasses import dataclass

from .qh3_adapter import Channel, Emit, Packet

_MAX_IDS = 2048
_KEPT_SECONDS = 5.0
_REPEAT_INTERVAL = 0.1


@dataclass(slots=True)
class _Closing:
    close_packet: Packet | None
    expiry: float
    next_repeat: float


class ClosingConnections:
    """Keeps the close packets of recently closed connections, for a few seconds."""

    def __init__(self, emit: Emit) -> None:
        self.by_id: dict[bytes, _Closing] = {}
        """Each closed connection under all of its ids, oldest first."""
        self._emit = emit

    def add(self, channel: Channel, now: float) -> None:
        """Remember a channel that has just closed."""
        closing = _Closing(channel.close_packet, now + _KEPT_SECONDS, now)
        self.by_id.update(dict.fromkeys(channel.ids, closing))
        self.expire(now)

    def repeat(self, id: bytes, now: float) -> None:
        """Send a connection's close packet again, unless it was repeated a moment ago."""
        closing = self.by_id[id]
        if closing.close_packet is not None and now >= closing.next_repeat:
            closing.next_repeat = now + _REPEAT_INTERVAL
            with suppress(OSError):
                self._emit(*closing.close_packet)

    def expire(self, now: float) -> None:
        """Forget the connections that are too old, and the oldest if there are too many."""
        by_id = self.by_id
        while by_id:
            oldest = next(iter(by_id))
            if len(by_id) <= _MAX_IDS and by_id[oldest].expiry > now:
                return
            del by_id[oldest]
