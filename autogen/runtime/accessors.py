"""The properties that generated classes are made of.

These are the most often run lines of the library. So the usual ones are templates that
`placement.py` compiles, and they check the usual types inline: only the rest pay for a
call.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from .containers import ArrayView, ContainerView, ReadOnlyView, VectorView
from .descriptors import accessor
from .errors import ReadOnlyError, RoleError
from .roles import Role
from .wire import Integer
from .wire.geometry import Coordinates, PackedQuaternion
from .wire.numbers import Real

if TYPE_CHECKING:
    from .component import Controller, Member
    from .definition import Definition
    from .members import Property

_READ = """
def access(self):
    return self._values_[{find_slot}]
"""
_READ_REWOUND = """
def access(self):
    if self._clock_.rewound is None:
        return self._values_[{find_slot}]
    return self._entity_._rewound_value({find_slot})
"""
# The body of Entity._store, because calling it would cost a third more.
_STORE = """
    values = self._values_
    if value != values[{find_slot}]:
        entity = self._entity_
        if entity._sealed:
            entity._open()
        entity._dirty |= 1 << {slot}
        values[{slot}] = value
"""
_WRITE_ANY = """
def access(self, value):
    value = admitted(self, value)
""" + _STORE
_WRITE_NUMBER = """
def access(self, value):
    if not (
        type(value) is usual and low <= value and value <= high
        and self._roles_ & writers
    ):
        value = admitted(self, value)
""" + _STORE
_WRITE_VECTOR = """
def access(self, value):
    if type(value) is usual and self._roles_ & writers:
        for part in value:
            if not (type(part) is float and low <= part and part <= high):
                value = admitted(self, value)
                break
    else:
        value = admitted(self, value)
""" + _STORE


def component_property(definition: Definition, index: int) -> Any:
    prop = definition.properties[index]

    def refuse(self: Member, value: object) -> NoReturn:
        raise ReadOnlyError.of(definition.name, prop.name)

    template = _READ_REWOUND if prop.rewindable else _READ
    read = definition._placement.getter(template, index)
    getter = _within_audience(read, definition, prop)
    if prop.container:
        getter = _as_view(getter, ReadOnlyView, index)
    return accessor(getter, refuse, prop.description)


def controller_property(definition: Definition, index: int) -> Any:
    prop = definition.properties[index]
    read = definition._placement.getter(_READ, index)
    getter = _within_audience(read, definition, prop)
    if prop.container:
        view = VectorView if prop.container.resizable else ArrayView
        getter = _as_view(getter, view, index)
    return accessor(getter, _writer(definition, index), prop.description)


def _within_audience(
    read: Callable[[Any], Any], definition: Definition, prop: Property
) -> Callable[[Any], Any]:
    if prop.replicate_to is Role.CLIENT:
        return read
    readers = prop.readers

    def guarded(self: Member) -> Any:
        if not self._entity_._roles & readers:
            raise RoleError(
                f"{definition.name}.{prop.name} goes from {prop.replicate_from.value} "
                f"to {prop.replicate_to.value}, so it cannot be read on "
                f"{self._entity_._describe_role()}"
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


def _writer(definition: Definition, index: int) -> Callable[[Any, Any], None]:
    prop = definition.properties[index]
    label = f"{definition.name}.{prop.name}"
    kind, writers = prop.type, prop.writers

    def admitted(self: Controller, value: object) -> Any:
        if not self._roles_ & writers:
            self._refuse_write_(index)
        return kind.checked(value, label)

    if isinstance(kind, Real | Integer):
        template, usual = _WRITE_NUMBER, type(kind.default)
    elif isinstance(kind, Coordinates) and not isinstance(kind, PackedQuaternion):
        template, usual = _WRITE_VECTOR, kind.cls
    else:
        return definition._placement.accessor(_WRITE_ANY, index, admitted=admitted)
    return definition._placement.accessor(
        template,
        index,
        usual=usual,
        low=kind.low,
        high=kind.high,
        writers=writers,
        admitted=admitted,
    )


def archetype(definition: Definition, index: int) -> Any:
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
    def read(self: Member) -> Any:
        start = self._part_.rpc_base if kind == "received" else self._base_
        return self._entity_._event(kind, start + index)

    return accessor(read)


def related(index: int) -> Any:
    def read(self: Member) -> Any:
        position = self._part_.related[index]
        return None if position is None else self._entity_._components[position]

    return accessor(read)


def related_controller(index: int) -> Any:
    def read(self: Member) -> Any:
        position = self._part_.related[index]
        if position is None:
            return None
        component: Any = self._entity_._components[position]
        return component.controller

    return accessor(read)
