"""Server-to-Authority RPCs, to wherever the authority is.

The caller keeps a reliable call until some server says that it was handled. It goes
first to the likely authority and then, again and again, to every server. Only the
authority handles it, and the entity remembers each caller's last call wherever it
moves, so a repeat is only acknowledged.
"""

from collections import deque
from dataclasses import dataclass, field

from autogen.runtime import Role
from autogen.runtime.internal import (
    Clock,
    EntityMigration,
    ProtocolError,
    ServerEntity,
    logger,
)

from ..authority.checkpoints import Checkpoints
from ..state.authority_table import AuthorityTable
from ..state.membership import Membership
from . import messages
from .neighbours import Neighbours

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


class RpcForwarder:
    """Gets each Server-to-Authority RPC handled once, on whichever server has its entity."""

    def __init__(
        self,
        server: EntityMigration,
        clock: Clock,
        membership: Membership,
        table: AuthorityTable,
        checkpoints: Checkpoints,
        neighbours: Neighbours,
    ) -> None:
        self._server = server
        self._clock = clock
        self._membership = membership
        self._table = table
        self._checkpoints = checkpoints
        self._neighbours = neighbours
        self._queues: dict[int, _Queue] = {}
        self._unreliable: list[messages.Call] = []
        self._sequence = 0

    def post(self, entity: ServerEntity, number: int, payload: bytes) -> None:
        """Queue a call that the game has made on this server."""
        if not entity.layout.procedures[number].rpc.reliable:
            self._unreliable.append(messages.Call(entity.id, 0, 0, number, payload))
            return
        now = self._clock.now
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
        me = self._membership.number
        calls = [
            call
            for id, queue in self._queues.items()
            if self._is_here(id)
            for call in queue.sendable()
        ]
        unreliable, self._unreliable = self._unreliable, []
        for call in sorted(calls, key=lambda call: call.sequence):
            if self._handle(me, call):
                self.acknowledge(call.id, call.sequence)
        for call in unreliable:
            if not self._handle(me, call) and (source := self._source(call.id)):
                self._neighbours.tell(source, call)

    def send(self) -> None:
        """Send new calls to the likely authority, and overdue ones to every server."""
        now = self._clock.now
        for id, queue in list(self._queues.items()):
            if self._is_here(id):
                continue
            if now - queue.answered_at > self._membership.recovery_seconds:
                del self._queues[id]
                logger().info(
                    "%d RPCs found no authority for entity %d", len(queue.calls), id
                )
                continue
            calls, source = queue.sendable(), self._source(id)
            if now >= queue.retry_at:
                queue.retry_at = now + _RETRY_SECONDS
                targets, calls = list(self._neighbours.links), calls[:_MOST_REPEATED]
            else:
                targets = [source] if source else []
                if source == queue.sent_to:
                    calls = calls[max(len(calls) - queue.unsent, 0) :]
            queue.unsent, queue.sent_to = 0, source
            for member in targets:
                for call in calls:
                    self._neighbours.tell(member, call)

    def receive(self, caller: int, call: messages.Call) -> None:
        """Take another server's call, and answer it if it is reliable and was handled."""
        if self._handle(caller, call) and call.sequence:
            self._neighbours.tell(caller, messages.Handled(call.id, call.sequence))

    def _handle(self, caller: int, call: messages.Call) -> bool:
        """Run a call if it is due here. Return whether it has been handled, now or before."""
        if not self._is_here(call.id):
            return False
        entity = self._table.entities[call.id]
        procedures = entity.layout.procedures
        handled = self._table.states[entity].handled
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
            self._checkpoints.mark([entity])
        self._server.handle_rpc(entity, call.number, call.payload)
        return True

    def acknowledge(self, id: int, sequence: int) -> None:
        """Forget an entity's calls up to one that was handled."""
        queue = self._queues.get(id)
        while queue and queue.calls and queue.calls[0].sequence <= sequence:
            queue.calls.popleft()
            queue.answered_at = self._clock.now
            queue.retry_at = queue.answered_at + _RETRY_SECONDS
        if queue and not queue.calls:
            del self._queues[id]

    def forget(self, id: int) -> None:
        """Drop the calls for an entity that was despawned."""
        self._queues.pop(id, None)

    def _is_here(self, id: int) -> bool:
        state = self._table.state_of(id)
        is_ours = state is not None and state.zone is not None
        return is_ours and self._table.entities[id].alive

    def _source(self, id: int) -> int | None:
        state = self._table.state_of(id)
        return state.source if state else None
