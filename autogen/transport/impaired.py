"""The simulated link's conditions, around a real transport and in real time."""

from __future__ import annotations

import math
from functools import cached_property
from random import Random
from time import perf_counter
from typing import Unpack

from autogen.runtime import Closed, Disconnect, Opened, Received, Transport

from .conditions import Conditions, Lane, check_conditions

_Lanes = dict[int, Lane[bytes | Disconnect]]


def impair(
    transport: Transport, *, seed: int | None = None, **conditions: Unpack[Conditions]
) -> Impaired:
    """Make a server's or a client's network worse, in both directions.

    `impair(connect(join_string), latency=0.075)` adds 150 ms to the round trip.
    """
    if not hasattr(transport, "poll"):
        raise TypeError(
            f"impair takes what connect() or listen() returns, not {transport!r}"
        )
    return Impaired(transport, Random(seed), conditions)


class Impaired:
    """Wraps a transport, and delays, drops and repeats its datagrams."""

    def __init__(
        self, transport: Transport, random: Random, conditions: Conditions
    ) -> None:
        check_conditions(conditions)
        self._transport = transport
        self._random = random
        self._conditions = conditions
        self._inward: _Lanes = {}
        self._outward: _Lanes = {}

    @property
    def join_string(self) -> str:
        """The join string of the listener that it wraps."""
        return str(self._transport.join_string)  # type: ignore[attr-defined]

    @cached_property
    def web_join_string(self) -> str:
        """The WebSocket URL of the listener that it wraps."""
        return str(self._transport.web_join_string)  # type: ignore[attr-defined]

    def set(self, **conditions: Unpack[Conditions]) -> None:
        """Change some conditions, for every peer and from now on."""
        check_conditions(conditions)
        self._conditions.update(conditions)
        for lane in (*self._inward.values(), *self._outward.values()):
            lane.set(**conditions)

    def redial(self, address: str) -> Impaired:
        """Return a new transport, as bad as this one: to another server, or for "" the same."""
        transport = self._transport.redial(address)  # type: ignore[attr-defined]
        return Impaired(transport, self._random, self._conditions)

    def poll(self) -> list[Opened | Received | Closed]:
        """Return the wrapped transport's events, holding each datagram for its delay."""
        now = perf_counter()
        events: list[Opened | Received | Closed] = []
        for event in self._transport.poll():
            if isinstance(event, Opened):
                for lanes in self._inward, self._outward:
                    lanes[event.peer] = Lane(self._random, **self._conditions)
                events.append(event)
            elif lane := self._inward.get(event.peer):
                if isinstance(event, Received):
                    lane.send(now - event.waited, event.datagram, bytes)
                else:
                    self._outward.pop(event.peer, None)
                    lane.send_reliably(now, event.disconnect)
            elif isinstance(event, Closed) and not self._outward.pop(event.peer, None):
                events.append(event)  # It never opened.
        for peer, lane in list(self._inward.items()):
            for item, waited in lane.arrivals(now):
                if isinstance(item, Disconnect):
                    del self._inward[peer]
                    events.append(Closed(peer, item))
                    break
                events.append(Received(peer, item, waited))
        return events

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram under the conditions."""
        if peer in self._inward and (lane := self._outward.get(peer)):
            lane.send(perf_counter(), datagram, bytes)

    def flush(self) -> None:
        """Send the datagrams whose delay is over."""
        self._release(perf_counter())

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """End a connection, after the datagrams that are still under way."""
        if self._inward.pop(peer, None) and (lane := self._outward.get(peer)):
            lane.send_reliably(perf_counter(), disconnect)

    def close(self) -> None:
        """Send all that is under way at once, and close the wrapped transport."""
        # No later call will come, so what is under way leaves early.
        self._release(math.inf)
        self._inward.clear()
        self._outward.clear()
        self._transport.close()

    def _release(self, now: float) -> None:
        for peer, lane in list(self._outward.items()):
            for item, _ in lane.arrivals(now):
                if isinstance(item, Disconnect):
                    del self._outward[peer]
                    self._transport.disconnect(peer, item)
                    break
                self._transport.send(peer, item)
        self._transport.flush()
