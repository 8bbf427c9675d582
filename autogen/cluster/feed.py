"""This server as a client of another.

A feed keeps bare copies, with no components, by the ordinary client's rules. A proxy
mirrors the copy of whichever feed has the newest epoch. So each link stays consistent
on its own, however the links overtake each other during a hand-over.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from autogen.runtime import Client, Entity, Removal, Transport
from autogen.runtime.layout import Layout
from autogen.runtime.protocol import downstream, upstream
from autogen.runtime.server.calls import OutgoingCall
from autogen.runtime.server.hosted import Hosted

from . import messages

if TYPE_CHECKING:
    from .node import Node


_MOST_HAND_OVERS = 1000
"""A recovery raises an epoch by far more, and the old authority is then ignored."""


class Feed(Client):
    def __init__(self, node: Node, member: int, key: str, transport: Transport) -> None:
        self._node = node
        self._member = member
        self._claims: dict[int, messages.Claim] = {}
        super().__init__(
            node.server._catalog.prefabs,
            transport,
            token=key,
            timeout=node.leases.seconds,
        )
        self._lockstep = True
        self.disconnected.connect(lambda disconnect: None)  # The mesh dials again.
        self.owner_changed.connect(lambda copy, previous: self._mirror(copy))
        self.error.connect(node.server._report)

    @property
    def is_server(self) -> bool:
        return True

    def _hello(self, token: str) -> upstream.Hello:
        return upstream.Hello(
            self._catalog.hash, "", (token.encode(),), self._node.leases.number
        )

    def _history_length(self, layout: Layout) -> int:
        return 1

    def _construct(self, entity: Entity) -> None:
        entity._events = {}  # Which has its changes noted, for `_receive` to find.

    def _activate(self, entity: Entity) -> None:
        self._by_id[entity.id] = entity
        self._assert_claim(entity)

    def _deactivate(self, entity: Entity, reason: Removal) -> None:
        node = self._node
        proxy = self._mirror(entity)
        entity._alive = False
        del self._by_id[entity.id], self._claims[entity.id]
        self._notices.before.pop(entity, None)
        if proxy is None or not proxy._alive:
            return
        if reason is Removal.DESPAWNED:
            node.server._remove(proxy, reason)
        elif reason is Removal.DISCONNECTED:
            node.authority.orphan(proxy, node.recovery_seconds)
        else:
            node.authority.orphan(proxy)

    def _receive(self) -> None:
        super()._receive()
        changed = list(self._notices.before)
        self._notices.before.clear()
        for copy in changed:
            self._mirror(copy)

    def _receive_message(
        self, message: downstream.Message, packet_tick: int, arrived: float
    ) -> None:
        if not isinstance(message, downstream.Peer):
            super()._receive_message(message, packet_tick, arrived)
            return
        word = messages.unpack(message.data)
        if isinstance(word, messages.Claim):
            self._claims[word.id] = word
            if word.id in self._by_id:
                self._assert_claim(self._by_id[word.id])
        elif isinstance(word, messages.Relay):
            self._relay(word)
        else:
            self._node.hear(self._member, word)

    def _assert_claim(self, copy: Entity) -> None:
        claim, node = self._claims[copy.id], self._node
        proxy = node.authority.accept_claim(
            self._member, copy.id, claim.epoch, copy.prefab, copy._owner, copy._values
        )
        if proxy is not None and proxy._alive:
            proxy._always_relevant = claim.always_relevant
            proxy._priority = claim.priority
            node.server._interest.unplaced.append(proxy)
            self._mirror(copy)

    def _mirror(self, copy: Entity) -> Hosted | None:
        """Bring a copy's proxy up to date and return it, if this feed is its source."""
        node = self._node
        proxy: Hosted | None = node.server._by_id.get(copy.id)
        standing = node.authority.standings.get(proxy) if proxy else None
        claim = self._claims.get(copy.id)
        if not (
            proxy
            and standing
            and claim
            and (standing.source, standing.epoch) == (self._member, claim.epoch)
        ):
            return None
        mine, theirs = proxy._values, copy._values
        for slot in copy._layout.proxied_slots:
            if mine[slot] is not theirs[slot]:
                proxy._store(slot, theirs[slot])
        if proxy._owner != copy._owner:
            node.server._change_owner(proxy, copy._owner)
        return proxy

    def _relay(self, relay: messages.Relay) -> None:
        server = self._node.server
        self._mirror(self._by_id[relay.id])
        # Even if the entity has moved on since: this call was made before that.
        entity = server._by_id.get(relay.id)
        moves = self._node.authority.epoch_of(relay.id) - self._claims[relay.id].epoch
        if entity is not None and moves < _MOST_HAND_OVERS:
            to = None if relay.is_for_all else frozenset(relay.to)
            call = OutgoingCall(
                entity,
                relay.number,
                relay.payload,
                to,
                server._arrivals,
                is_relayed=True,
            )
            server._switchboard.outgoing.append(call)
