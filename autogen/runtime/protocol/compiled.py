"""Straight-line encoders for the runs that a game sends most.

A record of fixed size needs only one `struct` call, if something spells out which
value goes where. For a position and a rotation in slots 0 and 1 it is, in essence:

    def pack(id, age, values):
        v0_0, v0_1, v0_2 = values[0]
        v1_0, v1_1, v1_2, v1_3 = values[1]
        return pack_struct(id, age, v0_0, v0_1, v0_2, v1_0, v1_1, v1_2, v1_3)
"""

from collections.abc import Callable, Sequence
from math import isfinite
from struct import Struct
from typing import Any, NoReturn

from ..errors import ProtocolError
from ..wire import Integer, WireType
from ..wire.codegen import define, part_names
from ..wire.compact import Compact
from ..wire.geometry import Floats
from ..wire.numbers import Float

_TEMPLATE = """
def pack(id, age, values):
    {loads}
    return pack_struct(id, age, {packed})

def read(reader, count):
    return [
        (id, age, {built})
        for id, age, {names} in iter_unpack(reader.take(count * size))
        if isfinite({floats}) or refuse()
    ]

def store(row, values):
    _, _, {targets} = row
"""


def _refuse() -> NoReturn:
    raise ProtocolError("not a finite number")


def compile_run(
    prefix: str, fields: Sequence[tuple[int, WireType[Any]]]
) -> tuple[Callable[..., Any], Callable[..., Any], Callable[..., Any]]:
    """Return a RunCodec's `pack`, `read` and `store` for records of these slots, all of fixed size."""
    scope: dict[str, Any] = {
        "isfinite": isfinite,
        "refuse": _refuse,
    }
    codes, loads, packed, names, built, floats = prefix, [], [], [], [], []
    for slot, kind in fields:
        name = f"v{slot}"
        if isinstance(kind, Floats):
            parts = part_names(slot, kind.length)
            scope[f"class{slot}"] = kind.cls
            codes += kind.code
            loads.append(f"{parts} = values[{slot}]")
            packed.append(parts)
            names.append(parts)
            floats.append(parts.replace(",", " +"))
            built.append(f"new(class{slot}, ({parts}))")
        elif isinstance(kind, Integer | Float):
            codes += kind.code
            packed.append(f"values[{slot}]")
            names.append(name)
            built.append(name)
            if isinstance(kind, Float):
                floats.append(f"{name} * 0.0")  # A sum of large doubles could overflow.
        elif isinstance(kind, Compact):
            scope[f"pack{slot}"], scope[f"unpack{slot}"] = kind.to_int, kind.from_int
            codes += kind.code
            packed.append(f"pack{slot}(values[{slot}])")
            names.append(name)
            built.append(f"unpack{slot}({name})")
        else:
            scope[f"pack{slot}"], scope[f"unpack{slot}"] = kind.pack, kind.unpack
            codes += f"{kind.max_size}s"
            packed.append(f"pack{slot}(values[{slot}])")
            names.append(name)
            built.append(f"unpack{slot}({name})")
    layout = Struct(codes)
    scope.update(
        pack_struct=layout.pack, iter_unpack=layout.iter_unpack, size=layout.size
    )
    source = _TEMPLATE.format(
        loads="; ".join(loads),
        packed=", ".join(packed),
        names=", ".join(names),
        built=", ".join(built),
        targets=", ".join(f"values[{slot}]" for slot, _ in fields),
        floats=" + ".join(floats) or "0.0",
    )
    functions = define(source, **scope)
    return functions["pack"], functions["read"], functions["store"]
