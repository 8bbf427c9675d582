"""Live views of Array and Vector properties, and what they share with those of Maps.

A view holds no elements. It reads the property each time, and edits it through a draft
(`simulation/drafts.py`). So it cannot keep elements that are replaced, and
`simulation/set_aside.py` notices a game that expects it to.
"""

import operator
import sys
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from itertools import islice
from typing import Any, Generic, NoReturn, Self, SupportsIndex, TypeVar, overload

from ..errors import ReadOnlyError
from ..simulation.drafts import Draft, frozen, readable
from ..simulation.set_aside import Place, next_moment
from ..wire import MAX_VALUE_BYTES
from ..wire.base import Live, contents

Read = TypeVar("Read")
Write = TypeVar("Write")

SHORT_LENGTH = 64
"""An edit copies a sequence that is shorter than this, which is quicker than a draft."""
_END = slice(sys.maxsize, None)


class View(Live):
    """Reads one container property of a component or a controller."""

    __slots__ = ("_displaced_", "_index_", "_member_", "_taken_")

    def __init__(self, member: Any, index: int) -> None:
        self._member_ = member
        self._index_ = index
        self._taken_ = next_moment()
        # A prefab's sample has no entity.
        entity = getattr(member, "_entity_", None)
        self._displaced_ = entity and entity.environment.changes.set_aside.displaced
        # A role that may not read it fails here, not at the first element.
        member._read_(index)

    def _stored_(self) -> Any:
        """Return the value as it is stored. No later edit changes that."""
        return self._member_._read_(self._index_)

    def _place_(self) -> Place:
        entity = getattr(self._member_, "_entity_", None)
        return entity, self._member_._base_ + self._index_

    def _meant_(self, target: Place | None = None) -> Any:
        """Return what this view gives as a value, perhaps to the container `target`."""
        value, place = self._stored_(), self._place_()
        entity, slot = place
        if entity is None or value is not entity.values[slot]:  # It reads the past.
            return value
        last = entity.environment.changes.set_aside.last.get(place)
        if target and last and last.source and last.moment > self._taken_:
            if last.source == target and value == target[0].values[target[1]]:
                return last.old  # The second half of a swap.
            self._refuse_as_value_()
        if (
            self._displaced_
            and self._displaced_.get((entity.id, slot), 0) > self._taken_
        ):
            self._refuse_as_value_()
        return value

    def _refuse_as_value_(self) -> NoReturn:
        definition, copy = self._member_.definition, type(self.copy()).__name__
        raise ValueError(
            f"{definition.name}.{definition.properties[self._index_].name} was replaced "
            f"after this view of it was taken. To set its elements aside, take {copy}(view) "
            "before that. For its present ones, read the property again"
        )

    def copy(self) -> Any:
        """Return the present elements as a list, or the entries as a dict."""
        raise NotImplementedError

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy()  # The elements are immutable.

    def _contents_(self) -> Any:
        return frozen(self._meant_())

    def _refuse_(self, *edit: object) -> NoReturn:
        definition = self._member_.definition
        name = definition.properties[self._index_].name
        raise ReadOnlyError.of(definition.name, name)

    def __len__(self) -> int:
        return len(self._member_._read_(self._index_))

    def __contains__(self, item: object) -> bool:
        return item in self._member_._read_(self._index_)


class EditableView(View):
    """Edits a container on the controller. An edit that is refused changes nothing."""

    __slots__ = ()

    def _describe_(self) -> tuple[Any, str]:
        """Return the container's wire type, and its name for a message."""
        definition = self._member_.definition
        prop = definition.properties[self._index_]
        return prop.container, f"{definition.name}.{prop.name}"

    def _require_writer_(self) -> None:
        controller = self._member_
        prop = controller.definition.properties[self._index_]
        if not controller._roles_ & prop.writers:
            controller._refuse_write_(prop.name)

    def _clear_(self) -> None:
        self._require_writer_()
        entity, slot = self._place_()
        entity.store(slot, self._describe_()[0].default)

    def _edit_(
        self, edits: Sequence[tuple[Any, Any]], old: Sequence[Any], new: Sequence[Any]
    ) -> None:
        """Make edits to the draft, which take out the elements `old` and put in `new`."""
        self._require_writer_()
        if old == new:
            return
        kind, label = self._describe_()
        length = len(self) - len(old) + len(new)
        try:
            kind.check_length(length)
        except ValueError as error:
            raise ValueError(f"{label}: {error}") from None
        entity, slot = self._place_()
        draft = entity.open_draft(slot)
        if kind.max_size > MAX_VALUE_BYTES:
            if draft.size is None:
                draft.size = self._size_of_(self._elements_(draft))
            size = draft.size - self._size_of_(old) + self._size_of_(new)
            if len(kind.pack_length(length)) + size > MAX_VALUE_BYTES:
                raise ValueError(f"{label}: takes more than {MAX_VALUE_BYTES:,} bytes")
            draft.size = size
        entity.begin_write(slot)
        for where, what in edits:
            entity.values[slot] = draft.edit(where, what)

    def _elements_(self, draft: Draft) -> Iterable[Any]:
        """Return a draft's elements, in the form that `_size_of_` takes."""
        raise NotImplementedError

    def _size_of_(self, elements: Iterable[Any]) -> int:
        """Return the bytes that some elements take on the wire."""
        raise NotImplementedError


def assign(controller: Any, index: int, value: object) -> None:
    """Replace the whole of an Array, a Vector or a Map. Its setter calls this."""
    prop = controller.definition.properties[index]
    if not controller._roles_ & prop.writers:
        controller._refuse_write_(prop.name)
    place = entity, slot = controller._entity_, controller._base_ + index
    source = None
    if isinstance(value, View):
        source, value = value._place_(), value._meant_(place)
        # `items += more` ends by assigning the view to its own property.
        if source == place and value is entity.values[slot]:
            return
        value = frozen(value)
    new = controller.definition.checks[prop.name](value)
    if new != entity.values[slot]:
        entity.environment.changes.set_aside.note(place, source)
    entity.store(slot, new)


class SequenceView(View, Sequence[Read]):
    """Reads an Array or a Vector. It equals a list or tuple of its elements."""

    __slots__ = ()

    @overload
    def __getitem__(self, index: int) -> Read: ...
    @overload
    def __getitem__(self, index: slice) -> list[Read]: ...
    def __getitem__(self, index: int | slice) -> Read | list[Read]:
        items: Sequence[Read] = self._member_._read_(self._index_)
        return list(items[index]) if isinstance(index, slice) else items[index]

    def __iter__(self) -> Iterator[Read]:
        items: Sequence[Read] = self._member_._read_(self._index_)
        return iter(items)

    def copy(self) -> list[Read]:
        """Return the present elements as a list."""
        return list(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, SequenceView | list | tuple):
            items = readable(self._stored_())
            return len(items) == len(other) and tuple(items) == tuple(other)
        return NotImplemented

    def __repr__(self) -> str:
        return repr(list(self))


class ReadOnlyView(SequenceView[Read]):
    """Reads a sequence on the component, and tells a writer to use the controller."""

    __slots__ = ()

    __setitem__ = __delitem__ = __iadd__ = View._refuse_
    append = clear = extend = insert = pop = remove = reverse = property(View._refuse_)


class ArrayView(SequenceView[Read], EditableView, Generic[Read, Write]):
    """Reads an Array on the controller, and lets its elements be assigned."""

    __slots__ = ()

    @overload
    def __setitem__(self, index: int, value: Write) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[Write]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        if isinstance(index, slice):
            self._splice(index, self._checked_all(value))
        else:
            element = self._checked(value)
            self._splice(self._slice_at(index), [element])

    def _checked(self, value: object) -> Any:
        return self._member_.definition.element_checks[self._index_](value)

    def _checked_all(self, values: Iterable[object]) -> list[Any]:
        one_too_many = self._describe_()[0].count + 1
        return list(map(self._checked, islice(contents(values), one_too_many)))

    def _slice_at(self, index: SupportsIndex) -> slice:
        position = operator.index(index)
        length = len(self._member_._read_(self._index_))
        if not -length <= position < length:
            raise IndexError("list assignment index out of range")
        return slice(position % length, position % length + 1)

    def _splice(self, where: slice, new: list[Any]) -> None:
        """Replace some elements with checked ones, as `items[where] = new` does."""
        controller, index = self._member_, self._index_
        prop, slot = controller.definition.properties[index], controller._base_ + index
        stored, kind = controller._values_[slot], prop.container
        if type(stored) is tuple and len(stored) < SHORT_LENGTH:
            items = list(stored)
            items[where] = new
            fits = len(items) == kind.count or (
                kind.resizable and len(items) < kind.count
            )
            if (
                fits
                and kind.max_size <= MAX_VALUE_BYTES
                and controller._roles_ & prop.writers
            ):
                controller._entity_.store(slot, tuple(items))
                return
        old = list(stored[where])
        if where.step not in (None, 1) and len(old) != len(new):
            raise ValueError(
                f"attempt to assign sequence of size {len(new)} "
                f"to extended slice of size {len(old)}"
            )
        self._edit_([(where, new)], old, new)

    def _elements_(self, draft: Draft) -> Iterable[Any]:
        return draft.in_order()

    def _size_of_(self, elements: Iterable[Any]) -> int:
        return sum(map(len, map(self._describe_()[0].element.pack, elements)))


class VectorView(ArrayView[Read, Write], MutableSequence[Read]):  # type: ignore[misc]
    """Edits a Vector on the controller, as a list with a greatest length."""

    __slots__ = ()

    def __delitem__(self, index: int | slice) -> None:
        if not isinstance(index, slice):
            self._splice(self._slice_at(index), [])
        elif index.step in (None, 1):
            self._splice(index, [])
        else:
            items = list(self)
            del items[index]
            self._splice(slice(None), items)

    def insert(self, index: int, value: Read | Write) -> None:
        """Insert an element before `index`."""
        position = operator.index(index)
        self._splice(slice(position, position), [self._checked(value)])

    def append(self, value: Read | Write) -> None:
        """Add an element at the end."""
        self._splice(_END, [self._checked(value)])

    def extend(self, values: Iterable[Read | Write]) -> None:
        """Add elements at the end: all of them, or none."""
        self._splice(_END, self._checked_all(values))

    def __iadd__(self, values: Iterable[Read | Write]) -> Self:
        self.extend(values)
        return self

    def clear(self) -> None:
        """Remove every element."""
        self._clear_()

    def reverse(self) -> None:
        """Reverse the elements' order."""
        self._splice(slice(None), self[::-1])
