"""Writing straight-line functions for one prefab's slots, as `dataclasses` does for fields.

The text holds only numbers and names that the runtime makes up. Nothing from a
definition or from the wire is ever part of it.
"""

from typing import Any


def define(source: str, **scope: Any) -> dict[str, Any]:
    """Run function definitions that use the names in `scope`, and return all the names."""
    scope["new"] = tuple.__new__
    exec(compile(source, "<autogen>", "exec"), scope)
    return scope


def part_names(slot: int, length: int) -> str:
    """Return names for the parts of a vector, as in `v2_0, v2_1, v2_2`."""
    return ", ".join(f"v{slot}_{index}" for index in range(length))
