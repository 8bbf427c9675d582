"""Where the bytes go. It decodes what is really sent, so it costs nothing when off."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from ..catalog import Catalog
from ..layout import Layout, Part, slots_in
from ..protocol import downstream
from ..protocol.fields import Patch


class Traffic:
    """Bytes of values, in both directions, from `server.measure()` until `stop()`.

    Keys look like "HealthComponent" and "HealthComponent.hit_points". Ids, headers and
    resends of reliable data count only towards `total`.
    """

    def __init__(self, catalog: Catalog, running: list[Traffic]) -> None:
        self.components: Counter[str] = Counter()
        self.properties: Counter[str] = Counter()
        self.rpcs: Counter[str] = Counter()
        self.inputs: Counter[str] = Counter()
        self.total = 0
        """Every byte of every datagram that the server sent."""
        self._catalog = catalog
        self._running = running
        running.append(self)

    def stop(self) -> None:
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

    def _count_datagram(self, datagram: bytes) -> None:
        self.total += len(datagram)
        sections = downstream.read_sections(
            datagram, self._catalog, None, is_server=True
        )
        for run in sections.runs:
            for row in run.rows:
                self._count_values(
                    run.codec.layout, zip(run.codec.slots, row[2:], strict=True)
                )
        for call in sections.calls:
            self._count_call(call.prefab._layout, call.number, call.args)

    def _count_message(self, data: bytes) -> None:
        message = downstream.read_message(data, self._catalog, is_server=True)
        if isinstance(message, downstream.State):
            values = zip(slots_in(message.mask), message.fields, strict=True)
            self._count_values(message.prefab._layout, values)
        elif isinstance(message, downstream.Call):
            self._count_call(message.prefab._layout, message.number, message.args)

    def _count_values(self, layout: Layout, values: Iterable[tuple[int, Any]]) -> None:
        for slot, value in values:
            prop = layout.properties[slot]
            if prop.container:
                elements = value.elements.values() if type(value) is Patch else value
                size = sum(len(prop.container.element.pack(each)) for each in elements)
            else:
                size = len(prop.type.pack(value))
            self._add(self.properties, layout.label(slot), layout.part_of[slot], size)

    def _count_call(self, layout: Layout, number: int, args: tuple[Any, ...]) -> None:
        rpc, part, _ = layout.procedures[number]
        # The byte that names the RPC counts, so that one without arguments shows.
        size = 1 + len(rpc.arguments.pack(args))
        self._add(self.rpcs, f"{part.definition.name}.{rpc.name}", part, size)

    def _count_inputs(self, layout: Layout, inputs: tuple[Any, ...]) -> None:
        for part, kind, value in zip(
            layout.input_parts, layout.inputs.parts, inputs, strict=True
        ):
            self._add(self.inputs, part.definition.name, part, len(kind.pack(value)))

    def _add(self, table: Counter[str], name: str, part: Part, size: int) -> None:
        table[name] += size
        self.components[part.definition.name] += size
