"""Where the bytes go. It decodes what is really sent, so it costs nothing when off."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from ...catalog import Catalog
from ...prefabs.layout import Layout, Part
from ...prefabs.values import ValueLayout, slots_in
from ...protocol import downstream
from ...protocol.patches import Patch, pack_container, pack_patch


class Traffic:
    """Counts bytes of values, in both directions, from `server.measure()` until `stop()`.

    Keys look like "HealthComponent" and "HealthComponent.hit_points". A container's
    length, indices and keys count as its own. Ids, headers and resends of reliable data
    count only towards `total`.
    """

    def __init__(self, running: list[Traffic]) -> None:
        self.components: Counter[str] = Counter()
        self.properties: Counter[str] = Counter()
        self.rpcs: Counter[str] = Counter()
        self.inputs: Counter[str] = Counter()
        self.total = 0
        """Every byte of every datagram that the server sent."""
        self._running = running
        running.append(self)

    def stop(self) -> None:
        """Stop counting. The figures stay."""
        if self in self._running:
            self._running.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __str__(self) -> str:
        inputs = Counter(
            {f"{name} (input)": size for name, size in self.inputs.items()}
        )
        rows = [
            *(self.properties + self.rpcs + inputs).most_common(),
            ("sent in all", self.total),
        ]
        return "\n".join(f"{size:>12,}  {name}" for name, size in rows)


class TrafficMeter:
    """Counts a server's traffic into each running Traffic. Check `running` before a call."""

    def __init__(self, catalog: Catalog) -> None:
        self.running: list[Traffic] = []
        self._catalog = catalog

    def count_datagram(self, datagram: bytes) -> None:
        """Count a packet that is being sent, and its records and unreliable calls."""
        for traffic in self.running:
            traffic.total += len(datagram)
        sections = downstream.read_sections(
            datagram, self._catalog, None, is_server=True
        )
        for run in sections.runs:
            for row in run.rows:
                values = zip(run.codec.slots, row[2:], strict=True)
                self.count_values(run.codec.layout, values, run.codec.compact)
        for each in sections.neighbours:
            self.count_values(each.layout, zip(each.slots, each.values, strict=True))
        for call in sections.calls:
            self.count_call(call.layout, call.number, call.args)

    def count_message(self, data: bytes) -> None:
        """Count a reliable message that is being sent."""
        message = downstream.read_message(data, self._catalog, is_server=True)
        if isinstance(message, downstream.State):
            values = zip(slots_in(message.mask), message.fields, strict=True)
            self.count_values(message.layout, values)
        elif isinstance(message, downstream.Call):
            self.count_call(message.layout, message.number, message.args)

    def count_values(
        self, layout: ValueLayout, values: Iterable[tuple[int, Any]], compact: int = 0
    ) -> None:
        """Count properties' values, each given with its slot."""
        assert isinstance(layout, Layout)
        for slot, value in values:
            prop = layout.properties[slot]
            if compact >> slot & 1:
                size = layout.seen_as[slot].max_size
            elif not prop.container:
                size = len(prop.type.pack(value))
            elif type(value) is Patch:
                size = len(pack_patch(prop.container, value))
            else:
                size = len(pack_container(prop.container, value))
            self._add("properties", layout.label(slot), layout.part_of[slot], size)

    def count_call(
        self, layout: ValueLayout, number: int, args: tuple[Any, ...]
    ) -> None:
        """Count an RPC's arguments."""
        assert isinstance(layout, Layout)
        rpc, part, _ = layout.procedures[number]
        # The byte that names the RPC counts, so that one without arguments shows.
        size = 1 + len(rpc.arguments.pack(args))
        self._add("rpcs", f"{part.definition.name}.{rpc.name}", part, size)

    def count_inputs(self, layout: Layout, inputs: tuple[Any, ...]) -> None:
        """Count one entity's inputs."""
        for part, kind, value in zip(
            layout.input_parts, layout.inputs.parts, inputs, strict=True
        ):
            self._add("inputs", part.definition.name, part, len(kind.pack(value)))

    def _add(self, table: str, name: str, part: Part, size: int) -> None:
        for traffic in self.running:
            getattr(traffic, table)[name] += size
            traffic.components[part.definition.name] += size
