"""An entity's past as one ring of bytes, which the garbage collector need not visit.

Most of an entity's slots never change. So a ring holds only those that have *varied* so
far, and the others once, as *constants*. When a constant changes, a wider ring begins.
The old one is not converted, which would stall a tick in which thousands do that. It is
read behind the new one, until that has enough states of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from struct import Struct, error
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..prefabs.layout import SINCE, Layout
from ..prefabs.values import slots_in
from ..wire import DOUBLE
from ..wire.codegen import define
from .history import History
from .snapshots import Fragments, listed

_MOST_CODECS = 32
"""For one prefab. Compiling takes time, so any further ring holds every slot."""

# The tick comes first, so that a search need not unpack what it passes over.
_TEMPLATE = """
def pack(history, values):
    {names}since = values
    constants = history.constants
    if {a_constant_has_changed}:
        return history.widen(values)
    {splits}
    at = history.end
    try:
        pack_into(history.data, at, since, {numbers})
    except error:  # The bytes end here, or the tick needs more of them.
        return history.make_room(values)
    history.end = at + {size}
    {keep_others}

def unpack(history, at):
    since, {numbers} = unpack_from(history.data, at)
    constants = history.constants
    {take_others}
    return [{built}since]
"""


class _Codec(NamedTuple):
    varied: int
    """A mask of slots. The two bits above them stand for the span, and for a large tick."""
    size: int
    others: int
    """How many of a state's values are kept beside the bytes."""
    pack: Callable[[PackedHistory, list[Any]], None]
    unpack: Callable[[PackedHistory, int], list[Any]]
    tick_at: Callable[[bytearray, int], tuple[Any, ...]]


class PackedHistory(History):
    """Keeps one entity's latest states. It is made at the first change."""

    __slots__ = (
        "_codec",
        "_earlier",
        "_laps",
        "_length",
        "constants",
        "data",
        "end",
        "others",
    )

    def __init__(self, layout: Layout, length: int, values: list[Any]) -> None:
        super().__init__(layout)
        self._length = length
        self._earlier: PackedHistory | None = None
        self._begin_ring(0, values)

    def _begin_ring(self, varied: int, values: list[Any]) -> None:
        self._codec = codec = _codec_for(self.layout, varied)
        self.save = codec.pack  # type: ignore[assignment]
        self.constants = values[:SINCE]
        for slot in slots_in(codec.varied & (1 << len(self.constants)) - 1):
            self.constants[slot] = None
        self.data = bytearray(codec.size)
        self.others: list[Any] = [None] * codec.others
        self.end = self._laps = 0
        """Where the next state goes, and how often that has gone back to the start."""

    def widen(self, values: list[Any], also: int = 0) -> None:
        """Save values that this ring cannot hold, as the first in a wider one."""
        varied = self._codec.varied | also
        for slot, constant in enumerate(self.constants):
            varied |= (constant is not values[slot]) << slot
        if self._laps:
            self._unroll()
        states = [values]
        if self.end == self._codec.size:  # As at every entity's second change.
            states.insert(0, self.state(0))
        elif self.end:
            self._earlier = copy(self)
        self._begin_ring(varied, values)
        for state in states:
            self.save(self, state)

    def _unroll(self) -> None:
        """Put the states in order, without the one that was about to be overwritten."""
        size, count = self._codec.size, self._codec.others
        kept = self.end // size * count
        self.others = self.others[kept + count :] + self.others[:kept]
        self.data = self.data[self.end + size :] + self.data[: self.end]
        self.end, self._laps = len(self.data), 0

    def make_room(self, values: list[Any]) -> None:
        """Save values for which the ring must first grow, or go back to its start."""
        codec, data = self._codec, self.data
        room = self._length - len(data) // codec.size
        if self.end < len(data):
            large_tick = 1 << len(self.constants)
            assert not codec.varied & large_tick, "a value that was not checked"
            self.widen(values, large_tick)
            return
        if room:
            more = min(len(data) // codec.size, room)
            self.data = data + bytes(more * codec.size)  # `+=` would allocate too much.
            self.others = self.others + [None] * (more * codec.others)
        else:
            self.end, self._laps, self._earlier = 0, self._laps + 1, None
        self.save(self, values)

    def replace_latest(self, values: list[Any]) -> None:
        """Rewrite the values from before the latest change."""
        self.end -= self._codec.size
        self.forget_reads()
        self.save(self, values)

    def ticks(self) -> Iterator[float]:
        """Yield the tick from which each state held, newest first."""
        size, tick_at, data = self._codec.size, self._codec.tick_at, self.data
        for at in range(self.end - size, -1, -size):
            yield tick_at(data, at)[0]
        if self._laps:
            for at in range(len(data) - size, self.end - 1, -size):
                yield tick_at(data, at)[0]
        if self._earlier:
            yield from self._earlier.ticks()

    def find(self, tick: float) -> tuple[int, float] | None:
        """Return the age and the tick of a state. Drawing asks this for every entity."""
        _, size, _, _, _, tick_at = self._codec
        age, at = 0, self.end - size
        while at >= 0:
            (since,) = tick_at(self.data, at)
            if since <= tick:
                return age, since
            age, at = age + 1, at - size
        return super().find(tick)

    def state(self, age: int) -> list[Any]:
        """Return the values of one state."""
        codec = self._codec
        at = self.end - (age + 1) * codec.size
        if at >= 0:
            return codec.unpack(self, at)
        held = len(self.data) if self._laps else self.end
        if at >= self.end - held:
            return codec.unpack(self, at % len(self.data))
        assert self._earlier is not None
        return self._earlier.state(age - held // codec.size)


_CODECS: WeakKeyDictionary[Layout, dict[int, _Codec]] = WeakKeyDictionary()


def _codec_for(layout: Layout, varied: int) -> _Codec:
    codecs = _CODECS.setdefault(layout, {})
    if varied not in codecs and len(codecs) >= _MOST_CODECS:
        varied = (4 << len(layout.properties)) - 1
    if varied not in codecs:
        codecs[varied] = _compile(layout, varied)
    return codecs[varied]


def _compile(layout: Layout, varied: int) -> _Codec:
    kinds = [*[prop.type for prop in layout.properties], DOUBLE]  # The span is last.
    slots = range(len(kinds))
    fragments = Fragments((slot, kinds[slot]) for slot in slots if varied >> slot & 1)
    tick = Struct("<d" if varied >> len(kinds) else "<I")
    state, count = Struct(tick.format + fragments.codes), len(fragments.others)
    changes = [f"v{s} is not constants[{s}]" for s in slots if not varied >> s & 1]
    others, first = listed(fragments.others), f"at // {state.size} * {count}"
    beside = f"history.others[{first} : {first} + {count}]"
    source = _TEMPLATE.format(
        names=listed(f"v{slot}" for slot in slots),
        a_constant_has_changed=" or ".join(changes) or "False",
        splits="; ".join(fragments.splits),
        numbers=listed(fragments.numbers),
        size=state.size,
        keep_others=f"{beside} = {others}" if others else "",
        take_others=f"{others} = {beside}" if others else "",
        built=listed(fragments.built.get(s, f"constants[{s}]") for s in slots),
    )
    functions = define(
        source,
        pack_into=state.pack_into,
        unpack_from=state.unpack_from,
        error=error,
        **fragments.classes,
    )
    pack, unpack = functions["pack"], functions["unpack"]
    return _Codec(varied, state.size, count, pack, unpack, tick.unpack_from)
