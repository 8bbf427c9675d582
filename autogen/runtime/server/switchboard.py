"""Taking each RPC that is called on a server to where it is handled.

A call waits in one of two queues: until the end of the tick if it leaves this server, and
until the next tick if it is handled here.
"""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from ..component import Recipients
from ..roles import Role
from .calls import OutgoingCall, recipients
from .hosted import Hosted

if TYPE_CHECKING:
    from .server import Server


class _LocalCall(NamedTuple):
    entity: Hosted
    number: int
    payload: bytes
    sender: int | None = None
    player: int | None = None
    """The host or bot whom it is for. Without one it is for the authority."""


class Switchboard:
    def __init__(self, server: Server) -> None:
        self.outgoing: list[OutgoingCall] = []
        self._local: deque[_LocalCall] = deque()
        self._server = server

    def call(self, entity: Hosted, number: int, payload: bytes, to: Recipients) -> None:
        server, rpc = self._server, entity._layout.procedures[number].rpc
        if entity._retired:
            # Two shots may kill one victim in a tick, and the second is no mistake.
            if rpc.invoke_from is not Role.SERVER:
                raise entity._gone_error(rpc.name)
        elif rpc.invoke_from is Role.SERVER and server._federation:
            server._federation.call_authority(entity, number, payload)
        elif rpc.handle_on is Role.AUTHORITY:
            sender = entity._owner if rpc.invoke_from is Role.AUTONOMOUS else None
            self._local.append(_LocalCall(entity, number, payload, sender))
        else:
            # A bot shares the server's components, so only a host is a client too.
            if rpc.handle_on is Role.CLIENT:
                ids, listener = recipients(to), server._player
            else:
                ids, listener = frozenset([entity._owner or 0]), entity._owner
            call = OutgoingCall(entity, number, payload, ids, server._arrivals)
            self.outgoing.append(call)
            player = server._local_players.get(listener or 0)
            if player and call.is_for(player):
                self._local.append(_LocalCall(entity, number, payload, player=listener))

    def withdraw(self, entity: Hosted) -> None:
        """Take back the calls of an entity whose spawn has failed."""
        self.outgoing = [call for call in self.outgoing if call.entity is not entity]
        self._local = deque(call for call in self._local if call.entity is not entity)

    def run_local(self) -> None:
        # A call that a handler makes waits for the next tick, so a loop cannot hang one.
        for _ in range(len(self._local)):
            if self._local:
                self._run(self._local.popleft())

    def run_last(self, entity: Hosted) -> None:
        """Give local players an entity's last calls before it goes, as clients get them."""
        if not self._server._local_players:
            return
        calls = [call for call in self._local if call.player is not None]
        # Earlier calls on other entities go too, to keep the order.
        while calls and calls[-1].entity is not entity:
            calls.pop()
        for call in calls:
            # A handler's own despawn may have run it.
            if call in self._local:
                self._local.remove(call)
                self._run(call)

    def route(self) -> list[OutgoingCall]:
        """Pass this tick's outgoing calls to the clients' views, and return them."""
        calls, self.outgoing = self.outgoing, []
        for call in calls:
            views = dict(call.entity._cell.watchers)
            for id in call.to or [call.entity._owner]:
                if link := self._server._link_of(id):
                    views[link.view] = None
            for view in views:
                if call.is_for(view.connection):
                    view.calls.append(call)
        return calls

    def _run(self, call: _LocalCall) -> None:
        entity, number, payload, sender, player = call
        if player is None:
            is_due = entity._alive and sender in (None, entity._owner)
        else:
            is_due = player in self._server._local_players
        if is_due:
            rpc = entity._layout.procedures[number].rpc
            self._server._handle(entity, number, sender, rpc.arguments.unpack(payload))
