"""Writing straight-line functions for one prefab's slots, as `dataclasses` does for fields.

The text holds only numbers and names that the runtime makes up. Nothing from a
definition or from the wire is ever part of it.
"""

import linecache
import weakref
from itertools import count
from typing import Any

_numbers = count(1)


def define(source: str, **scope: Any) -> dict[str, Any]:
    """Run function definitions that use the names in `scope`, and return all the names.

    One must be called `pack`. While it exists, tracebacks and debuggers show the source.
    """
    name = f"<autogen codec {next(_numbers)}>"
    scope["new"] = tuple.__new__
    exec(compile(source, name, "exec"), scope)
    # Without a time of change, linecache never looks for a file.
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    weakref.finalize(scope["pack"], linecache.cache.pop, name, None).atexit = False
    return scope


def part_names(slot: int, length: int) -> str:
    """Return names for the parts of a vector, as in `v2_0, v2_1, v2_2`."""
    return ", ".join(f"v{slot}_{index}" for index in range(length))
