"""Running players' inputs and RPCs: a remote one's rewound to what they were seeing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import ProtocolError
from ..limits import REWIND_TICKS
from ..protocol.upstream import Command
from ..roles import Role
from .connection import Connection
from .hosted import Hosted
from .link import ClientLink

if TYPE_CHECKING:
    from .server import Server


def run_local_inputs(server: Server, player: Connection) -> None:
    for entity in list(player._owned):
        # Any handler on the way may despawn the entity or hand it over.
        if entity._layout.input_parts and entity in player._owned:
            kind = entity._layout.inputs
            inputs = kind.unpack(kind.pack(server._create_inputs(entity)))
            if entity in player._owned:
                server._process_inputs(entity, inputs)


def run_commands(server: Server, link: ClientLink) -> None:
    clock, connection = server._clock, link.connection
    reach = min(server._settings.max_rewind / clock.dt, REWIND_TICKS)
    try:
        for command in link.commands.due():
            if connection.id not in server._connections:
                return
            clock.input_tick = link.commands.input_tick(command)
            clock.viewer = connection.id
            if reach:
                claim = command.view
                clock.rewound = min(max(claim, clock.tick - reach), clock.tick)
                if clock.rewound != claim:
                    link.stats.drops["rewind clamped"] += 1
            _run(server, link, command)
    finally:
        clock.input_tick = clock.viewer = clock.rewound = None


def _run(server: Server, link: ClientLink, command: Command) -> None:
    drops = link.stats.drops
    seen = set()
    for id, payload in command.payloads:
        entity: Hosted | None = server._by_id.get(id)
        if entity is None or entity._owner != link.connection.id:
            drops["not the owner"] += 1
        elif id in seen:
            drops["repeated input"] += 1
        else:
            seen.add(id)
            if entity._layout.predictable:
                link.scheduler.urgent[entity] = None
            try:
                _run_payload(server, link, entity, command.rpc, payload)
            except ProtocolError:
                drops["invalid value"] += 1


def _run_payload(
    server: Server, link: ClientLink, entity: Hosted, number: int | None, payload: bytes
) -> None:
    layout = entity._layout
    if number is None:
        inputs = layout.inputs.unpack(payload)
        for meter in server._meters:
            meter._count_inputs(layout, inputs)
        server._process_inputs(entity, inputs)
        return
    if (
        number >= len(layout.procedures)
        or layout.procedures[number].rpc.invoke_from is not Role.AUTONOMOUS
    ):
        link.stats.drops["RPC from the wrong role"] += 1
        return
    args = layout.procedures[number].rpc.arguments.unpack(payload)
    for meter in server._meters:
        meter._count_call(layout, number, args)
    server._handle(entity, number, link.connection.id, args)
    entity._round_predictable()
