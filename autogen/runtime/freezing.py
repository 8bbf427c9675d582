"""The form in which an entity's past is kept.

A busy server holds a quarter of a million past states. As lists of vectors they made
the garbage collector stop for ten ticks at a time, and as tuples for one. It never looks
at bytes, so a frozen state is its numbers as one string, which loses nothing. Only a
prefab with other values, such as text or containers, needs a tuple around that.
"""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any, NamedTuple

from .codegen import define, part_names
from .wire import Integer, WireType
from .wire.geometry import Coordinates
from .wire.numbers import Boolean, EnumOf, FlagsOf, Real

Frozen = bytes | tuple[Any, ...]

# The tick comes first, so that a search need not thaw what it passes over.
_TEMPLATE = """
def freeze(values):
    {unpacked}span, since = values
    return pack(since, span, {numbers}){others}

def thaw(frozen):
    data{others} = frozen
    since, span, {numbers} = unpack(data)
    return [{built}span, since]

def since(frozen):
    return unpack_tick({data})[0]
"""


class Freezer(NamedTuple):
    freeze: Callable[[list[Any]], Frozen]
    thaw: Callable[[Frozen], list[Any]]
    since: Callable[[Frozen], float]
    """Returns the tick from which a state held."""


def freezer(kinds: Sequence[WireType[Any]]) -> Freezer:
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
        data="frozen[0]" if others else "frozen",
    )
    layout, tick = Struct(codes), Struct("<d")
    functions = define(
        source,
        pack=layout.pack,
        unpack=layout.unpack,
        unpack_tick=tick.unpack_from,
        **classes,
    )
    return Freezer(*[functions[name] for name in Freezer._fields])


def _code_of(kind: WireType[Any]) -> str:
    """Return the `struct` code that holds any of a type's values exactly, if there is one."""
    if isinstance(kind, Integer | EnumOf | FlagsOf):
        return kind.code
    return "d" if isinstance(kind, Real) else "?" if isinstance(kind, Boolean) else ""
