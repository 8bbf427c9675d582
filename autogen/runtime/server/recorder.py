"""Recording every entity of a server, mostly with the bytes that it has made for clients."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from operator import attrgetter
from typing import Any
from weakref import WeakSet

from ..catalog import Catalog
from ..facades.entity import Entity, state_of
from ..prefabs.values import slots_in
from ..protocol.endpoint import Endpoint
from ..protocol.records import codec_for, id_width
from ..recording import ticks
from ..recording.blocks import File
from ..recording.header import pack_header
from ..recording.traffic import ByteCounter, StreamCounter
from ..recording.writer import TickWriter
from ..simulation.loop import Loop
from .network.link import Link
from .players.player_table import PlayerTable
from .replication.calls import OutgoingCall
from .replication.encoding import SharedEncoder
from .replication.entity import ServerEntity

_sections_of = attrgetter("sections")


class ServerRecorder:
    """Writes a server's ticks. Of its connections it keeps only ids and numbers."""

    def __init__(
        self,
        file: File,
        loop: Loop[ServerEntity],
        catalog: Catalog,
        players: PlayerTable,
        encoder: SharedEncoder,
    ) -> None:
        description = catalog.describe(catalog.layouts)
        self._writer = TickWriter(file, loop, _pack_whole)
        self._players = players
        self._encoder = encoder
        encoder.encodes_unwatched = True
        self._counter = ByteCounter(catalog)
        self._sections: list[bytes] = []
        self._endpoints: WeakSet[Endpoint[Any]] = WeakSet()
        self._hidden: list[bytes] = []
        self._with_hidden: dict[Any, None] = {}
        """The entities that have such slots. They are often fewer than those that change."""
        loop.lifecycle.entity_added.connect(self._note_added)
        loop.lifecycle.entity_removed.connect(self._note_removed)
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

    def note_hidden(self, changed: Collection[ServerEntity]) -> None:
        """Encode the writes that no shared section will have. Call it while they are still dirty."""
        groups: defaultdict[tuple[int, int, int], list[ServerEntity]] = defaultdict(
            list
        )
        for entity in min(changed, self._with_hidden, key=len):
            if mask := entity.dirty & entity.layout.hidden:
                groups[entity.number, id_width(entity.id), mask].append(entity)
        self._hidden = []
        for (prefab, width, mask), entities in groups.items():
            pack = codec_for(entities[0].layout, mask, width).pack
            records = [pack(each.id, 0, each.values) for each in entities]
            self._hidden.append(ticks.pack_values(0, prefab, width, mask, records))

    def write_tick(self, calls: list[OutgoingCall], is_paused: bool) -> None:
        """Write a tick that has been sent."""
        writer = self._writer
        # A cluster sets the time only after some ticks, so wait for something to happen.
        if not (writer.last_tick or writer.due or self._sections):
            return
        writer.due.update(dict.fromkeys(self._encoder.oversized))
        runs = b"".join(chain.from_iterable(map(_sections_of, self._encoder.cells)))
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
        self._encoder.encodes_unwatched = False
        for endpoint in self._endpoints:
            endpoint.sent_sections = endpoint.outgoing.listener = None

    def _note_added(self, facade: Entity) -> None:
        if (entity := state_of(facade)).layout.hidden:
            self._with_hidden[entity] = None

    def _note_removed(self, facade: Entity, reason: object) -> None:
        self._with_hidden.pop(state_of(facade), None)

    def _figures(self, is_paused: bool) -> bytes:
        self._counter.count_all(self._sections)
        self._sections.clear()
        players = ((id, each.link.stats) for id, each in self._players.remote.items())
        return ticks.pack_figures(1.0, is_paused, self._counter.take(), players)


def _pack_whole(entity: ServerEntity) -> bytes:
    # As in the runs, or a keyframe would nudge a compact position.
    layout, values = entity.layout, entity.as_seen()
    mask = layout.not_default(values, slots_in(layout.public | layout.hidden))
    return ticks.pack_whole(
        entity.id, entity.number, entity.owner, layout, values, mask
    )
