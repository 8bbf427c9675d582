"""Recording what a client is sent, and what it predicts.

Only public runs are stored as they came. All else is written from the entities, after it has
been applied. So no byte of the reliable channel, which has the tickets and the addresses,
can reach the file.
"""

from collections.abc import Callable, Mapping
from itertools import repeat

from ..descriptions.writer import pack_description
from ..facades.entity import Entity, state_of
from ..prefabs.layout import SINCE, SPAN
from ..prefabs.values import ValueLayout, slots_in
from ..protocol import downstream, packet
from ..protocol.records import Run, codec_for
from ..protocol.stream import StreamReader
from ..recording import ticks
from ..recording.blocks import File
from ..recording.header import pack_header
from ..recording.traffic import OTHER, ByteCounter
from ..recording.writer import TickWriter
from ..schema.roles import AUTONOMOUS_BIT
from ..simulation.loop import Loop
from ..simulation.state import EntityState
from ..stats import ConnectionStats, Correction
from ..wire import varint
from .adapting.translator import Translator
from .replicas.replica import Replica


class ClientRecorder:
    """Writes a client's ticks, from its welcome on."""

    def __init__(
        self,
        file: File,
        loop: Loop[Replica],
        translator: Translator,
        stats: ConnectionStats,
        predictions: Mapping[Replica, object],
        view_tick: Callable[[], float],
    ) -> None:
        self._writer = TickWriter(file, loop, self._pack_whole)
        self._clock = loop.clock
        self._entities = loop.entities.by_id
        self._translator = translator
        self._stats = stats
        self._predictions = predictions
        self._view_tick = view_tick
        self._counter = ByteCounter(translator.server)
        self._counted_by = translator.server
        self._numbers: dict[ValueLayout, int] = {}
        self._player = 0
        self._packets = 0
        self._sections: list[bytes] = []
        self._unfinished = 0
        """The bytes of reliable messages of which only a part has come."""
        self._runs: list[bytes] = []
        """Those of the packet that is being read."""
        self._arrived: list[tuple[int, list[bytes]]] = []
        """Those of this tick, in order, with the server's ticks."""
        self._changes: list[bytes] = []
        self._calls: list[bytes] = []
        self._corrections = b""
        self._predicted: dict[EntityState, tuple[int, int]] = {}
        """The id and the tick with which each predicted entity was last written."""
        loop.lifecycle.entity_added.connect(self._note_added)

    @property
    def is_open(self) -> bool:
        """Whether it is still recording."""
        return self._writer.file.is_open

    def start(self, player: int) -> None:
        """Write the header, now that the server's build and tick rate are known."""
        translator, catalog = self._translator, self._translator.catalog
        layouts = list(map(translator.layout_of, catalog.prefabs))
        self._player = player
        self._numbers = {layout: number for number, layout in enumerate(layouts)}
        own, sent_by = pack_description(layouts, for_clients=True), b""
        if translator.server is not catalog:
            sent_by = pack_description(translator.server.layouts, for_clients=True)
        header = pack_header(self._clock.dt, player, own, layouts, sent_by)
        self._writer.write_header(header)

    def note_packet(
        self, datagram: bytes, sections: downstream.Sections, stream: StreamReader
    ) -> None:
        """Hear of a sound packet, before the stream takes its segments."""
        if self._counted_by is not self._translator.server:
            self._counted_by = self._translator.server
            self._counter.describe(self._counted_by)
        self._packets += 1
        start, runs = packet.HEADER.size, []
        for end in sections.ends:
            section, start = datagram[start:end], end
            self._sections.append(section)
            if section[0] >= packet.RUN:
                runs.append(section)
        self._runs = runs
        if sections.segments:
            self._count_segments(sections.segments, stream)

    def note_message(self, data: bytes, message: downstream.Message | None) -> None:
        """Hear of a sound reliable message. Only its size, and whom it changes, are kept."""
        for row, size in self._counter.pieces(data):
            self._counter.rows[row] += size
            self._unfinished -= size
        if isinstance(message, downstream.State) and message.id in self._entities:
            self._writer.due[self._entities[message.id]] = None

    def note_runs(self, runs: list[Run], tick: int) -> None:
        """Hear that the last packet's runs have been applied."""
        if self._translator.server is not self._translator.catalog:
            self._changes += [
                self._repack(r, tick) for r in runs if r.processed is None
            ]
        elif self._arrived and self._arrived[-1][0] == tick:
            self._arrived[-1][1].extend(self._runs)
        elif self._runs:
            self._arrived.append((tick, self._runs))

    def note_call(self, call: downstream.Call) -> None:
        """Hear of an RPC that is about to run."""
        payload = call.layout.rpcs[call.number].arguments.pack(call.args)
        prefab = self._numbers[call.layout]
        self._calls.append(ticks.pack_call(call.id, prefab, call.number, payload))

    def note_correction(self, correction: Correction) -> None:
        """Hear of a wrong prediction."""
        entity = self._entities.get(correction.entity_id)
        if entity is None or not self.is_open:
            return
        layout = entity.layout
        slots = {layout.label(slot): slot for slot in slots_in(layout.predictable)}
        differences = [(slots[name], a, b) for name, a, b in correction.differences]
        recorded = ticks.RecordedCorrection(
            entity.id, layout, correction.replayed, correction.cause, differences
        )
        self._corrections += ticks.pack_correction(self._numbers[layout], recorded)

    def write_tick(self, is_paused: bool) -> None:
        """Write a tick that is over."""
        if not self._player:
            return
        for tick, runs in self._arrived:
            self._changes.append(ticks.pack_runs(tick, b"".join(runs)))
        self._follow_predictions()
        self._counter.count_packets(self._packets)
        self._counter.count(zip(self._sections, repeat(1)))
        clock = self._clock
        figures = ticks.pack_figures(
            clock.tick + clock.fraction - self._view_tick(),
            is_paused,
            self._counter.take(),
            [(self._player, self._stats)],
            self._corrections,
        )
        self._writer.write(figures, self._changes, self._calls)
        self._sections, self._arrived, self._changes, self._calls = [], [], [], []
        self._packets, self._corrections = 0, b""

    def close(self, is_paused: bool) -> None:
        """Write what has come since the last tick, and stop."""
        if self.is_open and (self._packets or self._unfinished):
            self._counter.rows[OTHER] += max(self._unfinished, 0)
            self.write_tick(is_paused)
        self._writer.file.close()

    def _count_segments(
        self, segments: list[tuple[int, bytes]], stream: StreamReader
    ) -> None:
        for number, data in dict(segments).items():
            if not stream.has(number):
                size = len(data)
                head = 1 + len(varint(number)) + len(varint(size))
                self._counter.count_segment(head + size, size)
                self._unfinished += size

    def _note_added(self, facade: Entity) -> None:
        entity = state_of(facade)
        if self.is_open and entity.roles & AUTONOMOUS_BIT:
            self._predicted[entity] = entity.id, 0

    def _follow_predictions(self) -> None:
        """Have each predicted entity written if it has changed, or is no longer predicted."""
        predicted, due = self._predicted, self._writer.due
        for each in self._predictions:
            if each not in predicted:
                predicted[each] = each.id, 0
        for entity, (id, since) in list(predicted.items()):
            if entity.id != id:
                self._changes.append(ticks.pack_renumber(id, entity.id))
            if not (entity.alive and entity.roles & AUTONOMOUS_BIT):
                del predicted[entity]
                if entity.alive:
                    due[entity] = None
            elif (now := (entity.id, entity.values[SINCE])) != (id, since):
                predicted[entity], due[entity] = now, None

    def _repack(self, run: Run, tick: int) -> bytes:
        """Encode what another build's run has led to, in this build's terms."""
        layout, mask, width = run.codec.layout, run.codec.mask, run.codec.width
        pack = codec_for(layout, mask, width).pack
        records = [
            pack(id, age, entity.values)
            for id, age, *_ in run.rows
            if (entity := self._entities.get(id))
            and entity.layout is layout
            and entity.held == tick
        ]
        return ticks.pack_values(tick, self._numbers[layout], width, mask, records)

    def _pack_whole(self, entity: Replica) -> bytes:
        layout, values = entity.layout, entity.values
        is_predicted = bool(entity.roles & AUTONOMOUS_BIT)
        if entity.is_owned:
            # A client's description lacks the starting values of what the owner writes.
            mask = layout.not_default(values, slots_in(layout.private))
            mask |= layout.owner_written
        else:
            mask = layout.not_default(values, slots_in(layout.public))
        return ticks.pack_whole(
            entity.id,
            self._numbers[layout],
            entity.owner,
            layout,
            values,
            mask,
            is_predicted=is_predicted,
            since=0 if is_predicted else int(values[SINCE]),
            span=1 if is_predicted else min(int(values[SPAN]), 255),
        )
