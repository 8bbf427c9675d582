"""Staying with a cluster, when the player is handed over or their server goes silent.

The client keeps running and predicting meanwhile. It shows its ticket to one server or
to all of them, and only the one that now has the player answers.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..errors import ProtocolError
from ..protocol import downstream, upstream
from ..stats import ConnectionStats
from ..transport import Cause, Closed, Disconnect, Offline, Opened, Received, Transport

if TYPE_CHECKING:
    from .client import Client

_REDIAL_SECONDS = 0.5
_GOING = Disconnect(Cause.MOVED, "the player has found their server")


class _Attempt:
    """A connection to one server, until that server speaks."""

    def __init__(
        self, client: Client, transport: Transport, hello: upstream.Hello
    ) -> None:
        self.transport = transport
        self.peer: int | None = None
        self.began = client._clock.now
        self.has_failed = False
        self.endpoint = client._new_endpoint(self._send, ConnectionStats(), hello)
        self._client = client

    def update(self) -> list[Received]:
        """Return the datagrams that the server sent, from its first reliable one on."""
        clock, answer = self._client._clock, list[Received]()
        for event in self.transport.poll():
            if isinstance(event, Opened):
                self.peer = event.peer
            elif isinstance(event, Closed):
                self.has_failed = True
                if event.disconnect.cause is Cause.KICKED:
                    self._client._ending = event.disconnect
            elif answer or self._is_answer(event.datagram):
                answer.append(event)
        if self.peer is not None and not answer:
            self.endpoint.begin(clock.tick, clock.now, clock.dt)
            self.endpoint.repeat_reliable()
            self.endpoint.add_reliable()
            self.endpoint.finish()
        self.transport.flush()
        return answer

    def abandon(self) -> None:
        if self.peer is not None:
            self.transport.disconnect(self.peer, _GOING)
        self.transport.close()

    def _send(self, datagram: bytes) -> None:
        if self.peer is not None:
            self.transport.send(self.peer, datagram)

    def _is_answer(self, datagram: bytes) -> bool:
        try:
            sections = downstream.read_sections(
                datagram, self._client._catalog, self.endpoint.incoming
            )
        except ProtocolError:
            return False
        return bool(sections.segments)


class Follower:
    def __init__(
        self,
        client: Client,
        dial: Callable[[str], Transport],
        roster: downstream.Roster,
    ) -> None:
        self._client = client
        self._dial = dial
        self._roster = roster
        self._previous_ticket = roster.ticket
        self._attempts: dict[str, _Attempt] = {}
        self._processed: int | None = None
        """During a search: the last command that the new server should not run."""
        self._target: tuple[str, float] | None = None
        self._next_turn = 0.0

    @property
    def timeout(self) -> float:
        """Seconds of silence after which a search is given up."""
        return downstream.SEARCH_PATIENCES * self._roster.patience

    def take(self, message: downstream.Roster | downstream.Move) -> None:
        if isinstance(message, downstream.Move):
            self._processed = message.processed
            self._target = (
                message.address,
                self._client._clock.now + self._roster.patience,
            )
            self._next_turn = 0.0
            self._hang_up()
            return
        if message.ticket != self._roster.ticket:
            # A server that dies now may have a checkpoint with the last ticket.
            self._previous_ticket = self._roster.ticket
        self._roster = message

    def update(self) -> None:
        client = self._client
        now, patience = client._clock.now, self._roster.patience
        if client._ending is not None and client._ending.cause in (
            Cause.MOVED,
            Cause.UNREACHABLE,
        ):
            client._ending = None
            self._hang_up()
        is_heard = client._inbox or now - client._endpoint.last_heard < patience
        if client._ending is not None or (client._peer is not None and is_heard):
            self.stop()
            return
        if now < self._next_turn:  # Frames may far outnumber ticks.
            return
        self._next_turn = now + client.dt / 2
        if self._processed is None:
            self._processed = client._outbox.serial
        is_directed = self._target is not None and now < self._target[1]
        for address in (
            self._target[:1] if self._target and is_directed else self._roster.addresses
        ):
            self._try(address, self._processed)
        for address, attempt in self._attempts.items():
            if not attempt.has_failed and (answer := attempt.update()):
                self._switch(self._attempts.pop(address), answer, self._processed)
                return

    def stop(self) -> None:
        for attempt in self._attempts.values():
            attempt.abandon()
        self._attempts.clear()
        self._processed = self._target = None

    def _try(self, address: str, processed: int) -> None:
        client, attempt = self._client, self._attempts.get(address)
        if attempt is not None:
            wait = _REDIAL_SECONDS if attempt.has_failed else 2 * self._roster.patience
            if client._clock.now - attempt.began < wait:
                return
            self._attempts.pop(address).abandon()
        try:
            transport = self._dial(address)
        except (OSError, ValueError):
            transport = Offline()
        tickets = self._roster.ticket, self._previous_ticket
        hello = upstream.Hello(client._catalog.hash, "", tickets, processed)
        self._attempts[address] = _Attempt(client, transport, hello)

    def _hang_up(self) -> None:
        client = self._client
        if client._peer is not None:
            client._transport.disconnect(client._peer, _GOING)
        client._transport.close()
        client._transport, client._peer = Offline(), None

    def _switch(
        self, attempt: _Attempt, answer: list[Received], processed: int
    ) -> None:
        client, endpoint = self._client, attempt.endpoint
        self._hang_up()
        self.stop()
        endpoint.send, endpoint.stats = client._send_datagram, client.stats
        endpoint.budget, endpoint.last_heard = (
            client._endpoint.budget,
            client._clock.now,
        )
        client._transport, client._peer, client._endpoint = (
            attempt.transport,
            attempt.peer,
            endpoint,
        )
        client._inbox.clear()
        client._inbox += [
            (each.datagram, client._clock.now - each.waited) for each in answer
        ]
        client._awaits_welcome = True
        client._outbox.restart(endpoint, processed)
        client._replicas.begin_afresh()
