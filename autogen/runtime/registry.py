"""A world's entities or connections, by id."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")


class Registry(Mapping[int, T]):
    """A read-only mapping whose members may come and go while it is iterated.

    An iteration skips what is removed on the way and does not reach what is added.
    """

    def __init__(self, by_id: Mapping[int, T]) -> None:
        self._by_id = by_id

    def __getitem__(self, id: int) -> T:
        return self._by_id[id]

    def __iter__(self) -> Iterator[int]:
        return (id for id in list(self._by_id) if id in self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def __repr__(self) -> str:
        return repr(dict(self._by_id))
