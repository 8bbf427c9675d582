"""Running players' inputs and RPCs, with lag compensation.

A remote player acted on what they saw, which is the server's past. So each of their
commands runs with the world rewound to that moment, as far as `max_rewind` allows.
"""

from collections.abc import Container, Mapping
from functools import partial
from typing import Any, Protocol

from ...errors import ProtocolError
from ...limits import REWIND_TICKS
from ...protocol.upstream import Command
from ...schema.roles import AUTHORITY_BIT, Role
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ...simulation.replies import GONE, NOT_THE_OWNER, OUT_OF_INTEREST, Outcome
from ..replication.calls import Caller, IncomingCall
from ..replication.entity import LastInput, ServerEntity
from .connection import Player
from .missing_inputs import MissingInputs
from .remote_client import RemoteClient

_MALFORMED = Outcome.refusal("the server cannot read this call")


class Forwarder(Protocol):
    """Takes a player's request to another server. `ClusterHooks` describes the methods."""

    def call_authority(self, call: IncomingCall) -> None: ...
    def may_call(self, player: int) -> bool: ...


class InputProcessor:
    """Runs a tick's inputs and players' RPCs on the authority."""

    def __init__(
        self,
        entities: Mapping[int, ServerEntity],
        clock: Clock,
        dispatcher: Dispatcher,
        max_rewind: float,
    ) -> None:
        self._entities = entities
        self._clock = clock
        self._dispatcher = dispatcher
        self.missing = MissingInputs(clock, dispatcher)
        self.forwarder: Forwarder | None = None
        self.acting: Player | None = None
        """The player whose input or RPC is being run."""
        self._running: tuple[RemoteClient, int] | None = None
        """The client whose command is being run, and its serial."""
        self._rewind_ticks = min(max_rewind / clock.dt, REWIND_TICKS)

    def run_local(self, player: Player) -> None:
        """Create and process the inputs of the host or a bot, at wire precision."""
        dispatcher, dt = self._dispatcher, self._clock.dt
        self.acting = player
        for entity in list(player.owned):
            # Any handler on the way may despawn the entity or give it to someone else.
            if entity.layout.input_parts and entity in player.owned:
                kind = entity.layout.inputs
                inputs = hooks.create_inputs(dispatcher, entity, dt)
                payload = kind.pack(inputs)
                if entity in player.owned:
                    self._keep_for_neighbours(entity, player.id, payload)
                    hooks.process_inputs(dispatcher, entity, kind.unpack(payload), dt)
        self.acting = None

    def run_remote(self, client: RemoteClient, is_paused: bool, has_left: bool) -> None:
        """Run the commands that are due from one client, each rewound.

        In a pause, inputs are dropped and not held, since RPCs wait behind them.
        """
        clock, inputs, player = self._clock, client.inputs, client.player
        rewind, forwarder = clock.rewind, self.forwarder
        may_call = partial(forwarder.may_call, player.id) if forwarder else None
        self.acting = player
        try:
            for command, held in inputs.due(is_paused, has_left, may_call):
                if not client.is_attached:
                    return
                clock.input_tick = inputs.input_tick(command.tick)
                tick = clock.input_view_tick = self._view_tick(client, command, held)
                self._running = client, command.serial
                outer = rewind.enter(tick, player.id)
                try:
                    if command.rpc is None:
                        self._run_frame(client, command, is_paused)
                    else:
                        self._run_call(client, command, command.rpc)
                finally:
                    rewind.leave(outer)
        finally:
            clock.input_tick = clock.input_view_tick = None
            self._running = self.acting = None
            client.link.stats.input_buffer = inputs.frames

    def _view_tick(
        self, client: RemoteClient, command: Command, held: int
    ) -> float | None:
        """Return the tick to rewind to. Ticks in the input buffer do not count against it."""
        if not self._rewind_ticks:
            return None
        claim, tick, reach = command.view, self._clock.tick, self._rewind_ticks + held
        earliest = tick - (reach if reach < REWIND_TICKS else REWIND_TICKS)
        if earliest <= claim <= tick:
            return claim
        client.link.stats.drops["rewind clamped"] += 1
        return earliest if claim < earliest else tick

    def run_forwarded(self, call: IncomingCall) -> None:
        """Run a call that a cluster has brought. A player's is rewound to what they saw."""
        entity, number, payload, caller, answer = call
        clock, args = self._clock, entity.layout.rpcs[number].arguments.unpack(payload)
        if caller is None:
            hooks.handle_rpc(self._dispatcher, entity, number, None, args, answer)
            return
        tick = caller.view_tick
        if tick is not None:
            tick = min(max(tick, clock.tick - REWIND_TICKS), clock.tick)
        clock.input_tick, clock.input_view_tick = caller.tick, tick
        try:
            with clock.rewind.at(tick, caller.id):
                hooks.handle_rpc(
                    self._dispatcher, entity, number, caller.id, args, answer
                )
        finally:
            clock.input_tick = clock.input_view_tick = None

    def note_spawn(self, entity: ServerEntity) -> None:
        """Hear of a new entity. If a player's command made it, they may have predicted it."""
        if self._running:
            client, serial = self._running
            client.view.origins[entity] = serial

    def _keep_for_neighbours(
        self, entity: ServerEntity, owner: int, payload: bytes
    ) -> None:
        if entity.layout.prefab.predict_within:
            entity.last_input = LastInput(owner, self._clock.tick, payload)

    def _run_frame(self, client: RemoteClient, frame: Command, is_paused: bool) -> None:
        drops = client.link.stats.drops
        seen = set()
        for id, payload in frame.payloads:
            entity = self._entities.get(id)
            if entity is None or not entity.obeys(client.player.id):
                drops["not the owner"] += 1
            elif id in seen:
                drops["repeated input"] += 1
            else:
                seen.add(id)
                if entity.layout.predictable:
                    client.scheduler.urgent[entity] = None
                if not is_paused:
                    self._run_inputs(client, entity, payload)

    def _run_inputs(
        self, client: RemoteClient, entity: ServerEntity, payload: bytes
    ) -> None:
        layout, link, clock = entity.layout, client.link, self._clock
        try:
            inputs = layout.inputs.unpack(payload)
        except ProtocolError:
            link.stats.drops["invalid value"] += 1
            return
        if link.meter.running:
            link.meter.count_inputs(layout, inputs)
        self._keep_for_neighbours(entity, client.player.id, payload)
        skip: Container[object] = ()
        if layout.hooks["on_missing_input"]:
            skip = self.missing.note_input(entity, clock.input_tick or 0)
        hooks.process_inputs(self._dispatcher, entity, inputs, clock.dt, skip)

    def _run_call(self, client: RemoteClient, command: Command, number: int) -> None:
        [(id, payload)] = command.payloads
        entity, player, link = self._entities.get(id), client.player.id, client.link
        answer = None
        if command.wants_reply:
            answer = partial(client.view.reply, entity, command.serial)
        if entity and entity.layout.predictable and entity.obeys(player):
            client.scheduler.urgent[entity] = None
        try:
            entity, args = _checked_call(client, entity, number, payload)
        except _RefusedError as refusal:
            link.stats.drops[refusal.drop] += 1
            if answer:
                answer(refusal.outcome)
            return
        if link.meter.running:
            link.meter.count_call(entity.layout, number, args)
        if entity.roles & AUTHORITY_BIT:
            hooks.handle_rpc(self._dispatcher, entity, number, player, args, answer)
            entity.round_predictable()
        elif self.forwarder:
            clock = self._clock
            caller = Caller(
                player, clock.input_tick or 0, clock.input_view_tick, command.serial
            )
            call = IncomingCall(entity, number, payload, caller, answer)
            self.forwarder.call_authority(call)


class _RefusedError(Exception):
    """Says under which name a call is counted as dropped, and what its caller is told."""

    def __init__(self, drop: str, outcome: Outcome = _MALFORMED) -> None:
        self.drop, self.outcome = drop, outcome


def _checked_call(
    client: RemoteClient, entity: ServerEntity | None, number: int, payload: bytes
) -> tuple[ServerEntity, tuple[Any, ...]]:
    """Return the entity and the arguments of a call that this player may make."""
    if entity is None:
        raise _RefusedError("not the owner", GONE)
    rpcs = entity.layout.rpcs
    rpc = rpcs[number] if number < len(rpcs) else None
    if rpc and rpc.invoke_from is Role.CLIENT:
        if not client.view.has(entity):
            raise _RefusedError("not in interest", OUT_OF_INTEREST)
    elif not entity.obeys(client.player.id):
        raise _RefusedError("not the owner", NOT_THE_OWNER)
    if not (rpc and rpc.is_from_player):
        raise _RefusedError("RPC from the wrong role")
    try:
        return entity, rpc.arguments.unpack(payload)
    except ProtocolError:
        raise _RefusedError("invalid value") from None
