"""A world's entities or connections, by id."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


class Registry(Mapping[int, T]):
    """Shows a game a table of the runtime's, read-only and with each member's facade.

    Members may come and go during an iteration. It skips what is removed on the way, and
    does not reach what is added.
    """

    def __init__(self, by_id: Mapping[int, Any]) -> None:
        self._by_id = by_id

    def __getitem__(self, id: int) -> T:
        facade: T = self._by_id[id].facade
        return facade

    def __iter__(self) -> Iterator[int]:
        return (id for id in list(self._by_id) if id in self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def __repr__(self) -> str:
        return repr(dict(self))
