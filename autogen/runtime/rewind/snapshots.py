"""Packing an entity's values into bytes, at full precision.

A busy server holds a quarter of a million past states. The garbage collector would take
ten ticks to visit them as lists of vectors. It never looks inside bytes, so a *snapshot*
is the entity's numbers as bytes. Its other values, such as text or containers, are kept
beside those, as they are.
"""

from collections.abc import Callable, Iterable, Sequence
from struct import Struct
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..prefabs.layout import Layout
from ..wire import Integer, WireType
from ..wire.choices import EnumOf, FlagsOf
from ..wire.codegen import define, part_names
from ..wire.geometry import Coordinates
from ..wire.numbers import Boolean, Real

Snapshot = bytes | tuple[Any, ...]

_TEMPLATE = """
def pack(values):
    {names}span, since = values
    {splits}
    return pack_struct(since, span, {numbers}){others}

def unpack(snapshot):
    data{others} = snapshot
    since, span, {numbers} = unpack_struct(data)
    return [{built}span, since]
"""


class Fragments:
    """Spells out, as pieces of Python, how some slots go into a `struct` and come back.

    Slot 2 is called `v2`, and the parts of a vector there are `v2_0`, `v2_1` and so on.
    """

    def __init__(self, kinds: Iterable[tuple[int, WireType[Any]]]) -> None:
        self.codes = ""
        self.splits: list[str] = []
        """Statements that take the vectors apart."""
        self.numbers: list[str] = []
        """What goes into the struct."""
        self.others: list[str] = []
        """The names of the values that no struct can hold."""
        self.built: dict[int, str] = {}
        """For each slot, the expression that makes its value again."""
        self.classes: dict[str, type] = {}
        for slot, kind in kinds:
            self._add(slot, kind)

    def _add(self, slot: int, kind: WireType[Any]) -> None:
        name = self.built[slot] = f"v{slot}"
        if isinstance(kind, Coordinates):
            parts = part_names(slot, kind.length)
            self.classes[f"class{slot}"] = kind.cls
            self.codes += "d" * kind.length
            self.splits.append(f"{parts} = {name}")
            self.numbers.append(parts)
            self.built[slot] = f"new(class{slot}, ({parts}))"
        elif code := exact_code(kind):
            self.codes += code
            self.numbers.append(name)
            if isinstance(kind, EnumOf | FlagsOf):
                self.classes[f"class{slot}"] = kind.cls
                self.built[slot] = f"class{slot}({name})"
        else:
            self.others.append(name)


def exact_code(kind: WireType[Any]) -> str:
    """Return the `struct` code that holds any of a type's values exactly, if there is one."""
    if isinstance(kind, Integer | EnumOf | FlagsOf):
        return kind.code
    return "d" if isinstance(kind, Real) else "?" if isinstance(kind, Boolean) else ""


def listed(names: Iterable[str]) -> str:
    """Return names with a comma after each, which is a valid tuple even for one."""
    return "".join(f"{name}, " for name in names)


class SnapshotCodec(NamedTuple):
    """Turns one prefab's lists of values into snapshots that stand alone, and back."""

    pack: Callable[[list[Any]], Snapshot]
    unpack: Callable[[Snapshot], list[Any]]


_CODECS: WeakKeyDictionary[Layout, SnapshotCodec] = WeakKeyDictionary()


def snapshot_codec(layout: Layout) -> SnapshotCodec:
    """Return a prefab's codec, which is compiled on first use."""
    codec = _CODECS.get(layout)
    if codec is None:
        codec = _CODECS[layout] = compile_codec([p.type for p in layout.properties])
    return codec


def compile_codec(kinds: Sequence[WireType[Any]]) -> SnapshotCodec:
    """Return the functions for lists of values whose slots have these types."""
    fragments = Fragments(enumerate(kinds))
    source = _TEMPLATE.format(
        names=listed(f"v{slot}" for slot in range(len(kinds))),
        splits="; ".join(fragments.splits),
        numbers=listed(fragments.numbers),
        others="".join(f", {name}" for name in fragments.others),
        built=listed(fragments.built.values()),
    )
    layout = Struct("<dd" + fragments.codes)
    functions = define(
        source,
        pack_struct=layout.pack,
        unpack_struct=layout.unpack,
        **fragments.classes,
    )
    return SnapshotCodec(functions["pack"], functions["unpack"])
