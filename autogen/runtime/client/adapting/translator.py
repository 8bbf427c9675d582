"""The boundary between the server's bytes and this client's layouts.

All that a client decodes or encodes for an entity passes through here. Between equal
builds nothing is translated. Otherwise the server's bytes are decoded by the server's own
description, and the values are then carried to this client's slots by name. So the rest
of the client only ever sees its own prefabs.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...catalog import Catalog
from ...descriptions.conversion import conversion
from ...descriptions.description import Description
from ...descriptions.matching import match, summary
from ...errors import PrefabError
from ...facades.prefab import Prefab
from ...prefabs.layout import Layout
from ...prefabs.values import ValueLayout, slots_in
from ...protocol import downstream
from ...protocol.downstream import (
    Call,
    Message,
    Neighbour,
    Owner,
    Remove,
    Sections,
    State,
)
from ...protocol.fields import pack_fields
from ...protocol.records import Run, codec_for
from ...protocol.stream import StreamReader
from ...simulation.dispatcher import logger
from ...wire import varint
from .prefab_adapter import PrefabAdapter, back_or, conflicts, shared_components


class Translator:
    """Decodes what a server sends, and encodes what a player does, in the server's terms."""

    def __init__(self, catalog: Catalog, is_server: bool = False) -> None:
        """`is_server` says that another server reads, which is always of the same build."""
        self.catalog = catalog
        self.server: Description = catalog
        self.hashes = catalog.hash, catalog.full_hash
        """Those of the server's build, which this client can now speak."""
        self._is_server = is_server
        self._adapters: dict[ValueLayout, PrefabAdapter] = {}
        """Each is here under both of its layouts."""
        self._skipped: set[int] = set()
        """The entities whose prefab this client lacks."""

    def adapt(self, server: Description, hashes: tuple[str, str]) -> str:
        """Follow another build from now on. If that cannot be done, return why."""
        own = self.catalog.own
        prefabs = [(server.layouts[i], own[j]) for i, j in match(server.layouts, own)]
        shared = [shared_components(*pair) for pair in prefabs]
        if found := [s for each in shared for s in conflicts(each, omitted=False)]:
            return summary(found)
        if found := [s for each in shared for s in conflicts(each, omitted=True)]:
            logger().warning("these members are skipped: %s", summary(found))
        for (theirs, mine), components in zip(prefabs, shared, strict=True):
            try:
                adapter = PrefabAdapter(theirs, mine, components)
            except PrefabError as error:
                return f"prefab {mine.name!r} refuses the server's settings: {error}"
            self._adapters[theirs] = self._adapters[adapter.client] = adapter
        self.server, self.hashes = server, hashes
        return ""

    # From the server.

    def read_message(self, data: bytes, drops: Counter[str]) -> Message | None:
        """Decode a reliable message. Return None if it is about what this client lacks."""
        message = downstream.read_message(data, self.server, self._is_server)
        if self.server is self.catalog:
            return message
        match message:
            case State():
                return self._state(message)
            case Call():
                return self._call(message, drops)
            case Remove() if message.id in self._skipped:
                self._skipped.remove(message.id)
                return None
            case Owner() if message.id in self._skipped:
                return None
        return message

    def read_sections(
        self, datagram: bytes, stream: StreamReader, drops: Counter[str]
    ) -> Sections:
        """Parse a whole packet."""
        found = downstream.read_sections(datagram, self.server, stream, self._is_server)
        if self.server is self.catalog:
            return found
        runs = [self._run(r) for r in found.runs if r.codec.layout in self._adapters]
        calls = [mine for call in found.calls if (mine := self._call(call, drops))]
        neighbours = [
            self._neighbour(n) for n in found.neighbours if n.layout in self._adapters
        ]
        return Sections(found.segments, runs, calls, neighbours, found.ends)

    def read_reply(self, layout: Layout, number: int, data: bytes) -> Any:
        """Decode the value that one of this client's RPCs has returned."""
        mine = theirs = layout.rpcs[number].returns
        if adapter := self._adapters.get(layout):
            theirs = adapter.server.rpcs[adapter.rpcs_up[number].to].returns
        assert mine and theirs
        return conversion(theirs, mine).convert(theirs.unpack(data))

    def layout_of(self, prefab: Prefab | str) -> Layout:
        """Return the layout that this client's entities of a prefab have."""
        layout = self.catalog.find(prefab)
        adapted = (
            a.client
            for a in self._adapters.values()
            if a.client.prefab is layout.prefab
        )
        return next(adapted, layout)

    def change_server(self) -> None:
        """Forget the entities that the last server had sent."""
        self._skipped.clear()

    def _state(self, state: State) -> State | None:
        adapter = self._adapters.get(state.layout)
        if adapter is None:
            self._skipped.add(state.id)
            return None
        mask, convert = adapter.fields_down(state.mask)
        return state._replace(
            layout=adapter.client, mask=mask, fields=convert(state.fields)
        )

    def _call(self, call: Call, drops: Counter[str]) -> Call | None:
        adapter = self._adapters.get(call.layout)
        route = adapter.rpcs_down.get(call.number) if adapter else None
        if not (adapter and route):
            drops["unknown RPC"] += 1
            return None
        args = route.convert(call.args)
        return call._replace(layout=adapter.client, number=route.to, args=args)

    def _neighbour(self, news: Neighbour) -> Neighbour:
        adapter = self._adapters[news.layout]
        mask, convert = adapter.fields_down(sum(1 << slot for slot in news.slots))
        inputs = news.inputs and adapter.inputs_down(news.inputs)
        values, layout = convert(news.values), adapter.client
        return news._replace(
            layout=layout, slots=slots_in(mask), values=values, inputs=inputs
        )

    def _run(self, run: Run) -> Run:
        adapter = self._adapters[run.codec.layout]
        mask, convert = adapter.fields_down(run.codec.mask)
        rows = [(row[0], row[1], *convert(row[2:])) for row in run.rows]
        codec = codec_for(adapter.client, mask, run.codec.width)
        return run._replace(codec=codec, rows=rows)

    # To the server.

    def takes_inputs(self, layout: Layout) -> bool:
        """Return whether the server runs inputs for a prefab."""
        adapter = self._adapters.get(layout)
        return bool((adapter.server if adapter else layout).inputs.parts)

    def pack_inputs(
        self, layout: Layout, inputs: tuple[Any, ...]
    ) -> tuple[bytes, tuple[Any, ...]]:
        """Return a tick's inputs as bytes, and as the server will run them."""
        if adapter := self._adapters.get(layout):
            return adapter.inputs_up(inputs)
        payload = layout.inputs.pack(inputs)
        return payload, layout.inputs.unpack(payload)

    def pack_call(
        self, layout: Layout, number: int, payload: bytes
    ) -> tuple[int, bytes, tuple[Any, ...]] | None:
        """Return an RPC's number and bytes, and its arguments as the server will get them.

        Return None if the server has no such RPC.
        """
        args = layout.rpcs[number].arguments.unpack(payload)
        adapter = self._adapters.get(layout)
        if adapter is None:
            return number, payload, args
        if (route := adapter.rpcs_up.get(number)) is None:
            return None
        kind = adapter.server.rpcs[route.to].arguments
        payload = kind.pack(route.convert(args))
        return route.to, payload, back_or(args, route, kind.unpack(payload))

    def pack_properties(
        self,
        layout: Layout,
        values: Sequence[Any],
        mask: int,
        keys: Mapping[int, Sequence[Any]] | None = None,
    ) -> bytes:
        """Encode a mask, and those of an owner's own properties that the server has.

        `keys` narrows Maps to some entries. A server of another build gets them whole.
        """
        adapter = self._adapters.get(layout)
        if adapter is None:
            return varint(mask) + pack_fields(layout, values, mask, keys)
        theirs, mask_there = list(adapter.server.defaults), 0
        for slot in slots_in(mask):
            if route := adapter.slots_up.get(slot):
                theirs[route.to] = route.convert(values[slot])
                mask_there |= 1 << route.to
        return varint(mask_there) + pack_fields(adapter.server, theirs, mask_there)
