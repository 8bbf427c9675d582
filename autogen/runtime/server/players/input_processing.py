"""Running players' inputs and RPCs, with lag compensation.

A remote player acted on what they saw, which is the server's past. So each of their
commands runs with the world rewound to that moment, as far as `max_rewind` allows.
"""

from collections.abc import Container, Mapping

from ...errors import ProtocolError
from ...limits import REWIND_TICKS
from ...protocol.upstream import Command
from ...schema.roles import Role
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ..replication.entity import LastInput, ServerEntity
from .connection import Player
from .missing_inputs import MissingInputs
from .remote_client import RemoteClient


class InputProcessor:
    """Runs a tick's inputs and owners' RPCs on the authority."""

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
        self._running: tuple[RemoteClient, int] | None = None
        """The client whose command is being run, and its serial."""
        self._rewind_ticks = min(max_rewind / clock.dt, REWIND_TICKS)

    def run_local(self, player: Player) -> None:
        """Create and process the inputs of the host or a bot, at wire precision."""
        dispatcher, dt = self._dispatcher, self._clock.dt
        for entity in list(player.owned):
            # Any handler on the way may despawn the entity or give it to someone else.
            if entity.layout.input_parts and entity in player.owned:
                kind = entity.layout.inputs
                inputs = hooks.create_inputs(dispatcher, entity, dt)
                payload = kind.pack(inputs)
                if entity in player.owned:
                    self._keep_for_neighbours(entity, player.id, payload)
                    hooks.process_inputs(dispatcher, entity, kind.unpack(payload), dt)

    def run_remote(
        self, client: RemoteClient, is_paused: bool, is_leaving: bool
    ) -> None:
        """Run the commands that are due from one client, each rewound.

        In a pause, inputs are dropped and not held, since RPCs wait behind them.
        """
        clock, stats, tick = self._clock, client.link.stats, None
        try:
            for command, held in client.inputs.due(is_paused or is_leaving):
                if not client.is_attached:
                    return
                clock.input_tick = client.inputs.input_tick(command)
                if self._rewind_ticks:
                    claim, reach = command.view, min(
                        self._rewind_ticks + held, REWIND_TICKS
                    )
                    tick = min(max(claim, clock.tick - reach), clock.tick)
                    if tick != claim:
                        stats.drops["rewind clamped"] += 1
                clock.input_view_tick, self._running = tick, (client, command.serial)
                with clock.rewind.at(tick, client.player.id):
                    self._run_command(client, command, is_paused)
        finally:
            clock.input_tick = clock.input_view_tick = self._running = None
            stats.input_buffer = client.inputs.frames

    def note_spawn(self, entity: ServerEntity) -> None:
        """Hear of a new entity. If a player's command made it, they may have predicted it."""
        if self._running:
            client, serial = self._running
            client.view.origins[entity] = serial

    def _run_command(
        self, client: RemoteClient, command: Command, is_paused: bool
    ) -> None:
        drops = client.link.stats.drops
        seen = set()
        for id, payload in command.payloads:
            entity = self._entities.get(id)
            if entity is None or not entity.obeys(client.player.id):
                drops["not the owner"] += 1
            elif id in seen:
                drops["repeated input"] += 1
            else:
                seen.add(id)
                if entity.layout.predictable:
                    client.scheduler.urgent[entity] = None
                if is_paused and command.rpc is None:
                    continue
                try:
                    self._run_payload(client, entity, command.rpc, payload)
                except ProtocolError:
                    drops["invalid value"] += 1

    def _keep_for_neighbours(
        self, entity: ServerEntity, owner: int, payload: bytes
    ) -> None:
        if entity.layout.prefab.predict_within:
            entity.last_input = LastInput(owner, self._clock.tick, payload)

    def _run_payload(
        self,
        client: RemoteClient,
        entity: ServerEntity,
        number: int | None,
        payload: bytes,
    ) -> None:
        layout, meter = entity.layout, client.link.meter
        if number is None:
            inputs = layout.inputs.unpack(payload)
            if meter.running:
                meter.count_inputs(layout, inputs)
            clock = self._clock
            self._keep_for_neighbours(entity, client.player.id, payload)
            skip: Container[object] = ()
            if layout.hooks["on_missing_input"]:
                skip = self.missing.note_input(entity, clock.input_tick or 0)
            hooks.process_inputs(self._dispatcher, entity, inputs, clock.dt, skip)
            return
        if (
            number >= len(layout.procedures)
            or layout.procedures[number].rpc.invoke_from is not Role.AUTONOMOUS
        ):
            client.link.stats.drops["RPC from the wrong role"] += 1
            return
        args = layout.procedures[number].rpc.arguments.unpack(payload)
        if meter.running:
            meter.count_call(layout, number, args)
        hooks.handle_rpc(self._dispatcher, entity, number, client.player.id, args)
        entity.round_predictable()
