"""The form in which an entity's past is kept.

A busy server holds a quarter of a million past states. The garbage collector would take
ten ticks to visit them as lists of vectors, and one tick as tuples. It never looks at
bytes, so a snapshot is the entity's numbers packed into bytes, at full precision. Only a
prefab with other values, such as text or containers, needs a tuple around those.
"""

from collections.abc import Callable, Sequence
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

# The tick comes first, so that a search need not unpack what it passes over.
_TEMPLATE = """
def pack(values):
    {unpacked}span, since = values
    return pack_struct(since, span, {numbers}){others}

def unpack(snapshot):
    data{others} = snapshot
    since, span, {numbers} = unpack_struct(data)
    return [{built}span, since]

def since(snapshot):
    return unpack_tick({data})[0]
"""


class SnapshotCodec(NamedTuple):
    """Turns one prefab's lists of values into snapshots and back."""

    pack: Callable[[list[Any]], Snapshot]
    unpack: Callable[[Snapshot], list[Any]]
    since: Callable[[Snapshot], float]
    """Returns the tick from which a state held."""


_CODECS: WeakKeyDictionary[Layout, SnapshotCodec] = WeakKeyDictionary()


def snapshot_codec(layout: Layout) -> SnapshotCodec:
    """Return a prefab's codec, which is compiled on first use."""
    codec = _CODECS.get(layout)
    if codec is None:
        codec = _CODECS[layout] = compile_codec([p.type for p in layout.properties])
    return codec


def compile_codec(kinds: Sequence[WireType[Any]]) -> SnapshotCodec:
    """Return the functions for lists of values whose slots have these types."""
    classes: dict[str, type] = {}
    codes = "<dd"
    unpacked = numbers = others = built = ""
    for slot, kind in enumerate(kinds):
        if isinstance(kind, Coordinates):
            classes[f"class{slot}"] = kind.cls
            parts = part_names(slot, kind.length)
            codes += "d" * kind.length
            unpacked += f"({parts}), "
            numbers += f"{parts}, "
            built += f"new(class{slot}, ({parts})), "
            continue
        unpacked += f"v{slot}, "
        if isinstance(kind, EnumOf | FlagsOf):
            classes[f"class{slot}"] = kind.cls
            built += f"class{slot}(v{slot}), "
        else:
            built += f"v{slot}, "
        if code := _code_of(kind):
            codes += code
            numbers += f"v{slot}, "
        else:
            others += f", v{slot}"
    source = _TEMPLATE.format(
        unpacked=unpacked,
        numbers=numbers,
        others=others,
        built=built,
        data="snapshot[0]" if others else "snapshot",
    )
    layout, tick = Struct(codes), Struct("<d")
    functions = define(
        source,
        pack_struct=layout.pack,
        unpack_struct=layout.unpack,
        unpack_tick=tick.unpack_from,
        **classes,
    )
    return SnapshotCodec(*[functions[name] for name in SnapshotCodec._fields])


def _code_of(kind: WireType[Any]) -> str:
    """Return the `struct` code that holds any of a type's values exactly, if there is one."""
    if isinstance(kind, Integer | EnumOf | FlagsOf):
        return kind.code
    return "d" if isinstance(kind, Real) else "?" if isinstance(kind, Boolean) else ""
