"""Running the server's RPCs on a client.

A handler must see the state of the tick in which its RPC was called. A reliable call
comes after that state. An unreliable one may overtake it, and then waits here.
"""

from collections import Counter, deque
from collections.abc import Callable, Mapping

from .. import limits
from ..protocol.downstream import Call
from ..schema.roles import Role
from ..simulation import hooks
from ..simulation.clock import Clock
from ..simulation.dispatcher import Dispatcher
from .replicas.replica import Replica


class RpcInbox:
    """Runs each RPC from the server once its entity is ready for it."""

    def __init__(
        self,
        entities: Mapping[int, Replica],
        clock: Clock,
        dispatcher: Dispatcher,
        drops: Counter[str],
        settle: Callable[[], None],
    ) -> None:
        self.on_run: Callable[[Call], None] | None = None
        self._entities = entities
        self._clock = clock
        self._dispatcher = dispatcher
        self._drops = drops
        self._settle = settle
        self._parked: deque[tuple[Call, int, float]] = deque()
        """Each call, with the tick that it needs and the time at which to give up."""

    def run(self, entity: Replica, call: Call) -> None:
        """Run a call's handler, after `settle` has finished applying the state before it."""
        if not _can_handle(entity, call):
            self._drops["not the owner"] += 1
            return
        self._settle()
        if entity.alive:
            if self.on_run:
                self.on_run(call)
            hooks.handle_rpc(self._dispatcher, entity, call.number, None, call.args)

    def park(self, call: Call, tick: int) -> None:
        """Hold an unreliable call until the state of its tick is here."""
        if len(self._parked) >= limits.MAX_PARKED_CALLS:
            self.run_parked()
        if len(self._parked) >= limits.MAX_PARKED_CALLS:
            self._parked.popleft()
            self._drops["RPC without its entity"] += 1
        needs = tick - call.age + 1 if call.age else 0
        self._parked.append((call, needs, self._clock.now + limits.PARKED_CALL_SECONDS))

    def run_parked(self) -> None:
        """Run the parked calls that are ready, and drop those that have waited too long."""
        for _ in range(len(self._parked)):
            parked = call, needs, deadline = self._parked.popleft()
            entity = self._entities.get(call.id)
            if (
                entity is not None
                and _can_handle(entity, call)
                and entity.held >= needs
            ):
                self.run(entity, call)
            elif self._clock.now < deadline:
                self._parked.append(parked)
            else:
                self._drops["RPC without its entity"] += 1

    def clear(self) -> None:
        """Drop the parked calls."""
        self._parked.clear()


def _can_handle(entity: Replica, call: Call) -> bool:
    rpc = call.layout.rpcs[call.number]
    return entity.layout is call.layout and (
        rpc.handle_on is Role.CLIENT or entity.is_owned
    )
