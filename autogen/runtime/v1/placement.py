"""Compiling a component's accessors for where its values lie.

An entity's values are one list, in which each component starts at its `_base_`. Most
components have the same base in every prefab of a game, so their slots can be constants
in the code. That takes a sixth off a read or a write. When a prefab brings a second
base, the accessors go back to adding it. Nothing but their speed changes.

Each accessor also gets a code object of its own. The interpreter tunes code to the
classes that it meets, and could not do so for code that all components share.
"""

import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any


class Placement:
    """Compiles one component's accessors, and again when a prefab moves its values."""

    def __init__(self) -> None:
        self._bases: set[int] = set()
        self._accessors: list[tuple[FunctionType, str, int]] = []

    def accessor(self, template: str, index: int, **scope: Any) -> Callable[..., Any]:
        """Return the function `access` of a template, for the property at `index`.

        The template says `{find_slot}` where it first needs the slot, and then `{slot}`.
        """
        function = FunctionType(self._code(template, index), scope)
        self._accessors.append((function, template, index))
        return function

    def getter(self, template: str, index: int) -> Callable[..., Any]:
        """Return an accessor that reads, made so that the interpreter can inline it.

        From 3.13 on, it only inlines a function that a `def` made and whose code was
        never replaced. That is worth more than a constant slot.
        """
        if sys.version_info < (3, 13):
            return self.accessor(template, index)
        return _fresh(template.format(find_slot=f"self._base_ + {index}"))

    def add(self, base: int) -> None:
        """Note a prefab's base for the component, before it has any entity."""
        if base not in self._bases and len(self._bases) < 2:
            self._bases.add(base)
            for function, template, index in self._accessors:
                function.__code__ = self._code(template, index)

    def _code(self, template: str, index: int) -> CodeType:
        if len(self._bases) == 1:
            find_slot = slot = str(min(self._bases) + index)
        elif "{slot}" in template:
            find_slot, slot = f"slot := self._base_ + {index}", "slot"
        else:
            find_slot = slot = f"self._base_ + {index}"
        return _fresh(template.format(find_slot=find_slot, slot=slot)).__code__


def _fresh(source: str) -> FunctionType:
    """Return the function `access` of a source, with a code object of its own."""
    module = _compiled(source)
    own = [c.replace() if isinstance(c, CodeType) else c for c in module.co_consts]
    scope: dict[str, FunctionType] = {}
    exec(module.replace(co_consts=tuple(own)), scope)
    return scope["access"]


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<autogen>", "exec")
