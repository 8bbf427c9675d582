"""Recording every entity of a server, mostly with the bytes that it has made for clients."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakSet

from ..catalog import Catalog
from ..prefabs.values import slots_in
from ..protocol.endpoint import Endpoint
from ..protocol.records import RunCodec, codec_for, id_width
from ..recording import ticks
from ..recording.blocks import File
from ..recording.header import pack_header
from ..recording.traffic import ByteCounter, StreamCounter
from ..recording.writer import TickWriter
from ..simulation.loop import Loop
from .network.link import Link
from .players.player_table import PlayerTable
from .replication.calls import OutgoingCall
from .replication.cell import Cell
from .replication.entity import ServerEntity


class ServerRecorder:
    """Writes a server's ticks. Of its connections it keeps only ids and numbers."""

    def __init__(
        self,
        file: File,
        loop: Loop[ServerEntity],
        catalog: Catalog,
        players: PlayerTable,
    ) -> None:
        description = catalog.describe(catalog.layouts)
        self.oversized: list[ServerEntity] = []
        """The entities whose change in this tick is in no chunk."""
        self._writer = TickWriter(file, loop, _pack_whole)
        self._players = players
        self._counter = ByteCounter(catalog)
        self._sections: list[bytes] = []
        self._endpoints: WeakSet[Endpoint[Any]] = WeakSet()
        self._hidden: list[bytes] = []
        self._has_hidden = any(layout.hidden for layout in catalog.layouts)
        header = pack_header(loop.clock.dt, None, description, catalog.own)
        self._writer.write_header(header)

    @property
    def is_open(self) -> bool:
        """Whether it is still recording."""
        return self._writer.file.is_open

    def watch(self, link: Link) -> None:
        """Count all that is sent on a new link."""
        self._endpoints.add(link.endpoint)
        link.endpoint.sent_sections = self._sections
        link.endpoint.outgoing.listener = StreamCounter(self._counter)

    def note_hidden(self, changed: Iterable[ServerEntity]) -> None:
        """Encode the writes that no chunk will have. Call it while they are still dirty."""
        if not self._has_hidden:
            return
        runs: dict[tuple[int, RunCodec], list[bytes]] = {}
        for entity in [each for each in changed if each.dirty & each.layout.hidden]:
            mask = entity.dirty & entity.layout.hidden
            codec = codec_for(entity.layout, mask, id_width(entity.id))
            record = codec.pack(entity.id, 0, entity.values)
            runs.setdefault((entity.number, codec), []).append(record)
        self._hidden = [
            ticks.pack_values(0, prefab, codec.width, codec.mask, records)
            for (prefab, codec), records in runs.items()
        ]

    def write_tick(
        self, cells: Iterable[Cell], calls: list[OutgoingCall], is_paused: bool
    ) -> None:
        """Write a tick that has been sent."""
        writer = self._writer
        # A cluster sets the time only after some ticks, so wait for something to happen.
        if not (writer.last_tick or writer.due or self._sections):
            return
        writer.due.update(dict.fromkeys(self.oversized))
        self.oversized.clear()
        runs = b"".join([section for cell in cells for section, _ in cell.chunks])
        changes = [ticks.pack_runs(0, runs), *self._hidden] if runs else self._hidden
        called = [
            ticks.pack_call(c.entity.id, c.entity.number, c.number, c.payload, c.to)
            for c in calls
        ]
        writer.write(self._figures(is_paused), changes, called)

    def close(self) -> None:
        """Write the bytes of the goodbyes, but not the emptying of the world, and stop."""
        if self.is_open and self._sections:
            self._writer.forget()
            self._writer.write(self._figures(False), [], ())
        self._writer.file.close()
        for endpoint in self._endpoints:
            endpoint.sent_sections = endpoint.outgoing.listener = None

    def _figures(self, is_paused: bool) -> bytes:
        self._counter.count_all(self._sections)
        self._sections.clear()
        players = [(id, each.link.stats) for id, each in self._players.remote.items()]
        return ticks.pack_figures(1.0, is_paused, self._counter.take(), players)


def _pack_whole(entity: ServerEntity) -> bytes:
    layout, values = entity.layout, entity.values
    mask = layout.not_default(values, slots_in(layout.public | layout.hidden))
    return ticks.pack_whole(
        entity.id, entity.number, entity.owner, layout, values, mask
    )
