"""Live views of Array and Vector properties.

The value itself is a tuple, and every edit stores a new one. So history, prediction
and events treat a container like any other value.
"""

from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from itertools import islice
from typing import Any, Generic, NoReturn, Self, TypeVar, overload

from ..errors import ReadOnlyError
from ..wire import SequenceOf

Read = TypeVar("Read")
Write = TypeVar("Write")


class ContainerView(Sequence[Read]):
    """Reads a container's live value. It equals a list or tuple of its elements."""

    __slots__ = ("_index", "_member")

    def __init__(self, member: Any, index: int) -> None:
        self._member = member
        self._index = index
        # A role that may not read it fails here, not at the first element.
        member._read_(index)

    def _items(self) -> tuple[Read, ...]:
        items: tuple[Read, ...] = self._member._read_(self._index)
        return items

    @overload
    def __getitem__(self, index: int) -> Read: ...
    @overload
    def __getitem__(self, index: slice) -> list[Read]: ...
    def __getitem__(self, index: int | slice) -> Read | list[Read]:
        if isinstance(index, slice):
            return list(self._items()[index])
        return self._items()[index]

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[Read]:
        return iter(self._items())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ContainerView | list | tuple):
            return self._items() == tuple(other)
        return NotImplemented

    def __repr__(self) -> str:
        return repr(list(self._items()))


class ReadOnlyView(ContainerView[Read]):
    """Reads a container on the component, and tells a writer to use the controller."""

    __slots__ = ()

    def _refuse(self, *edit: object) -> NoReturn:
        definition = self._member.definition
        raise ReadOnlyError.of(definition.name, definition.properties[self._index].name)

    __setitem__ = __delitem__ = __iadd__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = property(_refuse)


class ArrayView(ContainerView[Read], Generic[Read, Write]):
    """Reads an Array on the controller, and lets its elements be assigned."""

    __slots__ = ()

    @overload
    def __setitem__(self, index: int, value: Write) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[Write]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        items = list(self._items())
        if isinstance(index, slice):
            items[index] = self._checked_all(value)
        else:
            items[index] = self._checked(value)
        self._store(items)

    def _describe(self) -> tuple[SequenceOf[Any], str]:
        definition = self._member.definition
        prop = definition.properties[self._index]
        return prop.container, f"{definition.name}.{prop.name}"

    def _checked(self, value: object) -> Any:
        container, label = self._describe()
        return container.element.checked(value, label)

    def _checked_all(self, values: Iterable[object]) -> list[Any]:
        one_too_many = self._describe()[0].count + 1
        return [self._checked(value) for value in islice(values, one_too_many)]

    def _store(self, items: list[Read]) -> None:
        controller = self._member
        prop = controller.definition.properties[self._index]
        if not controller._roles_ & prop.writers:
            controller._refuse_write_(prop.name)
        container, label = self._describe()
        try:
            container.check_length(len(items))
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
        value = tuple(items)
        container.check_size(value, label)
        controller._entity_.store(controller._base_ + self._index, value)


class VectorView(ArrayView[Read, Write], MutableSequence[Read]):  # type: ignore[misc]
    """Edits a Vector on the controller, as a list with a greatest length.

    An edit that is refused changes nothing.
    """

    __slots__ = ()

    def __delitem__(self, index: int | slice) -> None:
        items = list(self._items())
        del items[index]
        self._store(items)

    def insert(self, index: int, value: Read | Write) -> None:
        """Insert an element before `index`."""
        items = list(self._items())
        items.insert(index, self._checked(value))
        self._store(items)

    def append(self, value: Read | Write) -> None:
        """Add an element at the end."""
        self._store([*self._items(), self._checked(value)])

    def extend(self, values: Iterable[Read | Write]) -> None:
        """Add elements at the end: all of them, or none."""
        self._store([*self._items(), *self._checked_all(values)])

    def __iadd__(self, values: Iterable[Read | Write]) -> Self:
        self.extend(values)
        return self

    def clear(self) -> None:
        """Remove every element."""
        self._store([])

    def reverse(self) -> None:
        """Reverse the elements' order."""
        self._store(list(reversed(self._items())))
