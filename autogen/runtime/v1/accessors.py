"""The properties that generated classes are made of.

No lines of the library run more often. So the common getters and setters are templates
that `placement.py` compiles. A setter checks a number or a vector inline, and calls
`checked` only for other types and for values that may be wrong.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from ..errors import ReadOnlyError, RoleError
from ..facades.component import Controller, Member
from ..facades.containers import ArrayView, ContainerView, ReadOnlyView, VectorView
from ..schema.definition import Definition
from ..schema.descriptors import accessor
from ..schema.members import Property
from ..schema.roles import Role
from ..wire import Integer
from ..wire.geometry import Coordinates, PackedQuaternion
from ..wire.numbers import Real
from .placement import Placement

_READ = """
def access(self):
    return self._values_[{find_slot}]
"""
_READ_REWOUND = """
def access(self):
    if self._rewind_.tick is None:
        return self._values_[{find_slot}]
    return self._entity_.rewound_value({find_slot})
"""
# The body of EntityState.store, because calling it would cost a third more.
_STORE = """
    values = self._values_
    if value != values[{find_slot}]:
        entity = self._entity_
        if entity.logs_next_write:
            entity.begin_write()
        entity.dirty |= 1 << {slot}
        values[{slot}] = value
"""
_WRITE_ANY = """
def access(self, value):
    value = checked(self, value)
""" + _STORE
_WRITE_NUMBER = """
def access(self, value):
    if not (
        type(value) is usual and low <= value and value <= high
        and self._roles_ & writers
    ):
        value = checked(self, value)
""" + _STORE
_WRITE_VECTOR = """
def access(self, value):
    if type(value) is usual and self._roles_ & writers:
        for part in value:
            if not (type(part) is float and low <= part and part <= high):
                value = checked(self, value)
                break
    else:
        value = checked(self, value)
""" + _STORE


def component_property(definition: Definition, index: int, placement: Placement) -> Any:
    """Return a network property for the component: read-only, and obeying rewind."""
    prop = definition.properties[index]

    def refuse(self: Member, value: object) -> NoReturn:
        raise ReadOnlyError.of(definition.name, prop.name)

    template = _READ_REWOUND if prop.rewindable else _READ
    read = placement.getter(template, index)
    getter = _within_audience(read, definition, prop)
    if prop.container:
        getter = _as_view(getter, ReadOnlyView, index)
    return accessor(getter, refuse, prop.description)


def controller_property(
    definition: Definition, index: int, placement: Placement
) -> Any:
    """Return a network property for the controller: writable, and in the present."""
    prop = definition.properties[index]
    read = placement.getter(_READ, index)
    getter = _within_audience(read, definition, prop)
    if prop.container:
        view = VectorView if prop.container.resizable else ArrayView
        getter = _as_view(getter, view, index)
    return accessor(getter, _writer(definition, index, placement), prop.description)


def _within_audience(
    read: Callable[[Any], Any], definition: Definition, prop: Property
) -> Callable[[Any], Any]:
    if prop.replicate_to is Role.CLIENT:
        return read
    readers = prop.readers

    def guarded(self: Member) -> Any:
        if not self._entity_.roles & readers:
            raise RoleError(
                f"{definition.name}.{prop.name} goes from {prop.replicate_from.value} "
                f"to {prop.replicate_to.value}, so it cannot be read on "
                f"{self._entity_.describe_role()}"
            )
        return read(self)

    return guarded


def _as_view(
    read: Callable[[Any], Any], view: type[ContainerView[Any]], index: int
) -> Callable[[Any], Any]:
    def read_view(self: Member) -> Any:
        read(self)  # A read outside the audience fails here, not at the first element.
        return view(self, index, read)

    return read_view


def _writer(
    definition: Definition, index: int, placement: Placement
) -> Callable[[Any, Any], None]:
    prop = definition.properties[index]
    label = f"{definition.name}.{prop.name}"
    kind, writers = prop.type, prop.writers

    def checked(self: Controller, value: object) -> Any:
        if not self._roles_ & writers:
            self._refuse_write_(index)
        return kind.checked(value, label)

    if isinstance(kind, Real | Integer):
        template, usual = _WRITE_NUMBER, type(kind.default)
    elif isinstance(kind, Coordinates) and not isinstance(kind, PackedQuaternion):
        template, usual = _WRITE_VECTOR, kind.cls
    else:
        return placement.accessor(_WRITE_ANY, index, checked=checked)
    return placement.accessor(
        template,
        index,
        usual=usual,
        low=kind.low,
        high=kind.high,
        writers=writers,
        checked=checked,
    )


def archetype(definition: Definition, index: int) -> Any:
    """Return a read-only property that gives the prefab's setting."""
    member = definition.archetypes[index]

    def read(self: Member) -> Any:
        return self._part_.archetypes[index]

    def refuse(self: Member, value: object) -> NoReturn:
        raise AttributeError(
            f"{definition.name}.{member.name} is fixed for a prefab: "
            f"set it with {definition.name}.configure({member.name}=...)"
        )

    return accessor(read, refuse, member.description)


def event(kind: str, index: int) -> Any:
    """Return a property that gives one of the entity's events."""

    def read(self: Member) -> Any:
        start = self._part_.rpc_base if kind == "received" else self._base_
        return self._entity_.event(kind, start + index)

    return accessor(read)


def related(index: int) -> Any:
    """Return a property that gives the component which a relation names."""

    def read(self: Member) -> Any:
        position = self._part_.related[index]
        return None if position is None else self._entity_.components[position]

    return accessor(read)


def related_controller(index: int) -> Any:
    """Return a property that gives the controller which a relation names."""

    def read(self: Member) -> Any:
        position = self._part_.related[index]
        if position is None:
            return None
        component: Any = self._entity_.components[position]
        return component.controller

    return accessor(read)
