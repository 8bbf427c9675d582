"""Server-to-Authority RPCs, to wherever the authority is.

The caller keeps a reliable call until some server says that it was handled. It goes
first to the likely authority and then, again and again, to every server. Only the
authority handles it, and the entity remembers each caller's last call wherever it
moves, so a repeat is only acknowledged.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from autogen.runtime import Role
from autogen.runtime.errors import ProtocolError
from autogen.runtime.server.hosted import Hosted
from autogen.runtime.world import logger

from . import messages

if TYPE_CHECKING:
    from .node import Node

_RETRY_SECONDS = 0.4
_MOST_REPEATED = 256
_MOST_CALLERS = 64


@dataclass(slots=True)
class _Queue:
    """One entity's unanswered calls."""

    calls: deque[messages.Call] = field(default_factory=deque)
    unsent: int = 0
    sent_to: int | None = None
    retry_at: float = 0.0
    answered_at: float = 0.0

    def sendable(self) -> list[messages.Call]:
        """Return the calls. All before the first were handled, so it waits for none."""
        first, *rest = self.calls
        return [first._replace(previous=0), *rest]


class Courier:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._queues: dict[int, _Queue] = {}
        self._unreliable: list[messages.Call] = []
        self._sequence = 0

    def post(self, entity: Hosted, number: int, payload: bytes) -> None:
        if not entity._layout.procedures[number].rpc.reliable:
            self._unreliable.append(messages.Call(entity.id, 0, 0, number, payload))
            return
        now = self._node.server._clock.now
        queue = self._queues.setdefault(
            entity.id, _Queue(retry_at=now + _RETRY_SECONDS, answered_at=now)
        )
        self._sequence += 1
        previous = queue.calls[-1].sequence if queue.calls else 0
        queue.calls.append(
            messages.Call(entity.id, self._sequence, previous, number, payload)
        )
        queue.unsent += 1

    def deliver_here(self) -> None:
        """Handle the calls whose entities this server decides for."""
        me = self._node.leases.number
        calls = [
            call
            for id, queue in self._queues.items()
            if self._is_here(id)
            for call in queue.sendable()
        ]
        unreliable, self._unreliable = self._unreliable, []
        for call in sorted(calls, key=lambda call: call.sequence):
            if self.handle(me, call):
                self.acknowledge(call.id, call.sequence)
        for call in unreliable:
            if not self.handle(me, call) and (source := self._source(call.id)):
                self._node.mesh.tell(source, call)

    def send(self) -> None:
        node, now = self._node, self._node.server._clock.now
        for id, queue in list(self._queues.items()):
            if self._is_here(id):
                continue
            if now - queue.answered_at > node.recovery_seconds:
                del self._queues[id]
                logger().info(
                    "%d RPCs found no authority for entity %d", len(queue.calls), id
                )
                continue
            calls, source = queue.sendable(), self._source(id)
            if now >= queue.retry_at:
                queue.retry_at = now + _RETRY_SECONDS
                targets, calls = list(node.mesh.links), calls[:_MOST_REPEATED]
            else:
                targets = [source] if source else []
                if source == queue.sent_to:
                    calls = calls[max(len(calls) - queue.unsent, 0) :]
            queue.unsent, queue.sent_to = 0, source
            for member in targets:
                for call in calls:
                    node.mesh.tell(member, call)

    def handle(self, caller: int, call: messages.Call) -> bool:
        """Run a call if it is due here. Return whether it has been handled, now or before."""
        if not self._is_here(call.id):
            return False
        node = self._node
        entity = node.server._by_id[call.id]
        procedures = entity._layout.procedures
        handled = node.authority.standings[entity].handled
        if (
            call.number >= len(procedures)
            or procedures[call.number].rpc.invoke_from is not Role.SERVER
        ):
            raise ProtocolError("an RPC in the wrong direction")
        if call.sequence:
            last = handled.get(caller, 0)
            if call.sequence <= last or call.previous > last:
                return call.sequence <= last
            handled.pop(caller, None)
            handled[caller] = call.sequence
            if len(handled) > _MOST_CALLERS:
                del handled[next(iter(handled))]
            node.checkpoints.dirty[entity] = None
        args = procedures[call.number].rpc.arguments.unpack(call.payload)
        node.server._handle(entity, call.number, None, args)
        return True

    def acknowledge(self, id: int, sequence: int) -> None:
        queue = self._queues.get(id)
        while queue and queue.calls and queue.calls[0].sequence <= sequence:
            queue.calls.popleft()
            queue.answered_at = self._node.server._clock.now
            queue.retry_at = queue.answered_at + _RETRY_SECONDS
        if queue and not queue.calls:
            del self._queues[id]

    def forget(self, id: int) -> None:
        """Drop the calls for an entity that was despawned."""
        self._queues.pop(id, None)

    def _is_here(self, id: int) -> bool:
        standing = self._node.authority.standing_of(id)
        is_ours = standing is not None and standing.zone is not None
        return is_ours and bool(self._node.server._by_id[id]._alive)

    def _source(self, id: int) -> int | None:
        standing = self._node.authority.standing_of(id)
        return standing.source if standing else None
