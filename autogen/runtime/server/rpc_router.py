"""Taking each RPC that is called on a server to where it is handled.

A call waits in one of two queues: until the end of the tick if it leaves this server, and
until the next tick if it is handled here.
"""

from collections import deque
from typing import NamedTuple

from ..schema.roles import Role
from ..simulation import hooks
from ..simulation.dispatcher import Dispatcher
from ..simulation.state import Recipients
from .cluster_hooks import ClusterHooks
from .players.player_table import PlayerTable
from .replication.calls import OutgoingCall, recipients
from .replication.entity import ServerEntity


class _LocalCall(NamedTuple):
    entity: ServerEntity
    number: int
    payload: bytes
    sender: int | None = None
    player: int | None = None
    """The host or bot whom it is for. Without one it is for the authority."""


class RpcRouter:
    """Sends each RPC to the clients, to a local handler or to the cluster."""

    def __init__(self, players: PlayerTable, dispatcher: Dispatcher) -> None:
        self.cluster: ClusterHooks | None = None
        self._outgoing: list[OutgoingCall] = []
        self._local: deque[_LocalCall] = deque()
        self._players = players
        self._dispatcher = dispatcher

    def call(
        self, entity: ServerEntity, number: int, payload: bytes, to: Recipients
    ) -> None:
        """Queue an RPC that the game has called on this server."""
        players, rpc = self._players, entity.layout.procedures[number].rpc
        if entity.is_retired:
            # A Server-to-Authority call is dropped quietly. Two shots may hit one
            # victim in a tick, and the second is no mistake.
            if rpc.invoke_from is not Role.SERVER:
                raise entity.gone_error(rpc.name)
        elif rpc.invoke_from is Role.SERVER and self.cluster:
            self.cluster.call_authority(entity, number, payload)
        elif rpc.handle_on is Role.AUTHORITY:
            sender = entity.owner if rpc.invoke_from is Role.AUTONOMOUS else None
            self._local.append(_LocalCall(entity, number, payload, sender))
        else:
            # A bot shares the server's components, so only a host is a client too.
            if rpc.handle_on is Role.CLIENT:
                ids, listener = recipients(to), (
                    players.host.id if players.host else None
                )
            else:
                ids, listener = frozenset([entity.owner or 0]), entity.owner
            call = OutgoingCall(entity, number, payload, ids, players.arrivals)
            self._outgoing.append(call)
            player = players.local.get(listener or 0)
            if player and call.is_for(player.id, player.arrival):
                self._local.append(_LocalCall(entity, number, payload, player=listener))

    def relay(
        self,
        entity: ServerEntity,
        number: int,
        payload: bytes,
        to: frozenset[int] | None,
    ) -> None:
        """Queue a call from another server's authority for this server's clients."""
        arrivals = self._players.arrivals
        call = OutgoingCall(entity, number, payload, to, arrivals, is_relayed=True)
        self._outgoing.append(call)

    def withdraw(self, entity: ServerEntity) -> None:
        """Take back the calls of an entity whose spawn has failed."""
        self._outgoing = [call for call in self._outgoing if call.entity is not entity]
        self._local = deque(call for call in self._local if call.entity is not entity)

    def run_local(self) -> None:
        """Run the calls that are handled on this server."""
        # A call that a handler makes waits for the next tick, so a loop cannot hang one.
        for _ in range(len(self._local)):
            if self._local:
                self._run(self._local.popleft())

    def run_last(self, entity: ServerEntity) -> None:
        """Give local players an entity's last calls before it goes, as clients get them."""
        if not self._players.local:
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
        calls, self._outgoing = self._outgoing, []
        for call in calls:
            views = dict(call.entity.cell.watchers)
            for id in call.to or [call.entity.owner]:
                if client := self._players.client_of(id):
                    views[client.view] = None
            for view in views:
                view.offer(call)
        return calls

    def handle(
        self,
        entity: ServerEntity,
        number: int,
        payload: bytes,
        sender: int | None = None,
    ) -> None:
        """Run an RPC's handler on this server, now."""
        args = entity.layout.procedures[number].rpc.arguments.unpack(payload)
        hooks.handle_rpc(self._dispatcher, entity, number, sender, args)

    def _run(self, call: _LocalCall) -> None:
        entity, number, payload, sender, player = call
        if player is None:
            is_due = entity.alive and sender in (None, entity.owner)
        else:
            is_due = player in self._players.local
        if is_due:
            self.handle(entity, number, payload, sender)
