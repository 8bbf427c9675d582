"""Figures for the person debugging a connection."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple


class ConnectionStats:
    """Measures one connection, as this end sees it. Times are in seconds."""

    def __init__(self) -> None:
        self.round_trip = 0.0
        """Smoothed, without the time that packets wait for a tick."""
        self.jitter = 0.0
        """The round trip's mean deviation."""
        self.loss = 0.0
        """The recent share of sent packets that did not arrive."""
        self.budget = 0.0
        """Bytes a second that may be sent now, after any backing off."""
        self.packets_sent = 0
        self.packets_received = 0
        self.packets_lost = 0
        self.bytes_sent = 0
        self.bytes_received = 0
        self.send_rate = 0.0
        """Bytes a second, over the last whole second of the connection. It starts at 0."""
        self.receive_rate = 0.0
        self.corrections = 0
        """Times that the owner's prediction was wrong. A server has the client's word."""
        self.drops: Counter[str] = Counter()
        """What was refused, skipped or clamped, by reason."""

    def __str__(self) -> str:
        drops = ", ".join(f"{count} {why}" for why, count in self.drops.most_common())
        return (
            f"round trip {self.round_trip * 1000:.0f} ms, loss {self.loss:.0%}, "
            f"{self.send_rate:,.0f} B/s out, {self.receive_rate:,.0f} B/s in, "
            f"{self.corrections} corrections, drops: {drops or 'none'}"
        )


class Difference(NamedTuple):
    """Names one predictable property on which the owner and the server disagreed."""

    name: str
    predicted: Any
    actual: Any


@dataclass(frozen=True, slots=True)
class Correction:
    """Describes one wrong prediction."""

    tick: int
    entity_id: int
    differences: tuple[Difference, ...]
    replayed: int
    """How many inputs and predicted RPCs were run again."""

    def __str__(self) -> str:
        found = "; ".join(
            f"{name} was predicted as {predicted!r} and is {actual!r}"
            for name, predicted, actual in self.differences
        )
        return f"tick {self.tick}, entity {self.entity_id}: {found} ({self.replayed} replayed)"
