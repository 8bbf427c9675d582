"""How type checkers see the accessors of generated classes.

At run time every accessor is a plain `property`, which is the fastest kind of
attribute that runs code. These classes only give it its types.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Never,
    Self,
    TypeVar,
    TypeVarTuple,
    overload,
)

from ..events import Event

Read_co = TypeVar("Read_co", covariant=True)
Write_contra = TypeVar("Write_contra", contravariant=True)
Args = TypeVarTuple("Args")


class Writable(Generic[Read_co, Write_contra]):
    """Types an attribute that reads as the first type and is assigned the second."""

    if TYPE_CHECKING:

        @overload
        def __get__(self, instance: None, owner: type, /) -> Self: ...
        @overload
        def __get__(self, instance: object, owner: type, /) -> Read_co: ...
        def __get__(self, instance: object, owner: type, /) -> Any: ...
        def __set__(self, instance: object, value: Write_contra, /) -> None: ...


class ReadOnly(Writable[Read_co, Never]):
    """Types an attribute that cannot be assigned."""


class Signal(ReadOnly[Event[*Args]], Generic[*Args]):
    """Types an attribute that holds an event with these arguments."""


def accessor(
    read: Callable[[Any], Any],
    write: Callable[[Any, Any], None] | None = None,
    doc: str = "",
) -> Any:
    """Return a property, which takes its type from the annotation it is assigned to."""
    return property(read, write, doc=doc or None)
