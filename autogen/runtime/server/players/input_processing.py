"""Running players' inputs and RPCs, with lag compensation.

A remote player acted on what they saw, which is the server's past. So each of their
commands runs with the world rewound to that moment, as far as `max_rewind` allows.
"""

from collections.abc import Mapping

from ...errors import ProtocolError
from ...limits import REWIND_TICKS
from ...protocol.upstream import Command
from ...schema.roles import Role
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ..replication.entity import ServerEntity
from .connection import Player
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
        self._rewind_ticks = min(max_rewind / clock.dt, REWIND_TICKS)

    def run_local(self, player: Player) -> None:
        """Create and process the inputs of the host or a bot, at wire precision."""
        dispatcher, dt = self._dispatcher, self._clock.dt
        for entity in list(player.owned):
            # Any handler on the way may despawn the entity or give it to someone else.
            if entity.layout.input_parts and entity in player.owned:
                kind = entity.layout.inputs
                inputs = hooks.create_inputs(dispatcher, entity, dt)
                inputs = kind.unpack(kind.pack(inputs))
                if entity in player.owned:
                    hooks.process_inputs(dispatcher, entity, inputs, dt)

    def run_remote(self, client: RemoteClient) -> None:
        """Run the commands that are due from one client, each rewound."""
        clock, reach, tick = self._clock, self._rewind_ticks, None
        try:
            for command in client.inputs.due():
                if not client.is_attached:
                    return
                clock.input_tick = client.inputs.input_tick(command)
                if reach:
                    claim = command.view
                    tick = min(max(claim, clock.tick - reach), clock.tick)
                    if tick != claim:
                        client.link.stats.drops["rewind clamped"] += 1
                with clock.rewind.at(tick, client.player.id):
                    self._run_command(client, command)
        finally:
            clock.input_tick = None

    def _run_command(self, client: RemoteClient, command: Command) -> None:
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
                try:
                    self._run_payload(client, entity, command.rpc, payload)
                except ProtocolError:
                    drops["invalid value"] += 1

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
            hooks.process_inputs(self._dispatcher, entity, inputs, self._clock.dt)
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
