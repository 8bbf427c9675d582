"""The integers that stand for names: enums and flags.

`OneOf` and `AnyOf` need only a table of names, so they also serve for another build's
types, which have no class here.
"""

import operator
from collections.abc import Mapping, Sequence
from enum import Enum, IntEnum, IntFlag
from functools import reduce
from typing import TypeVar

from ..errors import ProtocolError
from .base import WireType, wrong_type
from .numbers import Integer, as_int
from .reader import Reader

N = TypeVar("N", bound=int)
E = TypeVar("E", bound=IntEnum)
F = TypeVar("F", bound=IntFlag)

FormerNames = Mapping[str, Sequence[str]]
"""For each value that was renamed, its earlier names."""


class Choices(WireType[N]):
    """Sends a number from a table of names, in as few bytes as the table needs."""

    choices: Mapping[str, N]

    def __init__(
        self, choices: Mapping[str, N], former_names: FormerNames, low: int, high: int
    ) -> None:
        self.choices = choices
        self.former_names = former_names
        self._storage = _narrowest(low, high)
        self.code = self._storage.code
        spelled = ",".join(f"{name}={int(n)}" for name, n in sorted(choices.items()))
        self.signature = f"{self.kind}<{spelled}>"
        self.min_size = self.max_size = self._storage.max_size

    def pack(self, value: N) -> bytes:
        """Encode the number."""
        return self._storage.pack(value)


class OneOf(Choices[N]):
    """Sends one of the numbers in its table."""

    kind = "enum"

    def __init__(self, choices: Mapping[str, N], former_names: FormerNames) -> None:
        self._members = {int(member): member for member in choices.values()}
        super().__init__(choices, former_names, min(self._members), max(self._members))
        self.default = next(iter(choices.values()))

    def check(self, value: object) -> N:
        """Return a number that is in the table."""
        if (number := as_int(value)) not in self._members:
            raise ValueError(f"{number} is not a value of the enum")
        return self._members[number]

    def read(self, reader: Reader) -> N:
        """Decode a number, which must be in the table."""
        try:
            return self._members[self._storage.read(reader)]
        except KeyError:
            raise ProtocolError("not a value of the enum") from None


class EnumOf(OneOf[E]):
    """Sends a member of an IntEnum."""

    cls: type[E]

    def __init__(self, cls: type[E]) -> None:
        super().__init__(cls.__members__, getattr(cls, "__former_names__", {}))
        self.cls = cls

    def check(self, value: object) -> E:
        """Return a member, given itself or its number."""
        if isinstance(value, self.cls):
            return value
        return self.cls(_as_member_value(value, self.cls))


class AnyOf(Choices[N]):
    """Sends any combination of the bits in its table, as an instance of `cls`."""

    kind = "flags"
    cls: type[N]

    def __init__(
        self, choices: Mapping[str, N], former_names: FormerNames, cls: type[N]
    ) -> None:
        self.cls = cls
        self.known: int = reduce(operator.or_, map(int, choices.values()), 0)
        super().__init__(choices, former_names, 0, self.known)
        self.default = cls(0)

    def check(self, value: object) -> N:
        """Return flags, given themselves or their number."""
        own = isinstance(value, self.cls)
        number = as_int(value) if own else _as_member_value(value, self.cls)
        if number & ~self.known:
            raise ValueError(f"{number:#x} has bits that {self.cls.__name__} lacks")
        return self.cls(number)

    def read(self, reader: Reader) -> N:
        """Decode a number, which must have no unknown bit."""
        number = self._storage.read(reader)
        if number & ~self.known:
            raise ProtocolError("not a value of the flags")
        return self.cls(number)


class FlagsOf(AnyOf[F]):
    """Sends any combination of an IntFlag's members."""

    def __init__(self, cls: type[F]) -> None:
        super().__init__(cls.__members__, getattr(cls, "__former_names__", {}), cls)


def _narrowest(low: int, high: int) -> Integer:
    for bits in (8, 16, 32, 64):
        storage = Integer(bits, signed=low < 0)
        if storage.low <= low and high <= storage.high:
            return storage
    raise ValueError(f"no 64-bit integer holds both {low} and {high}")


def _as_member_value(value: object, cls: type) -> int:
    if isinstance(value, Enum) or not hasattr(value, "__index__"):
        raise wrong_type(f"a {cls.__name__}", value)
    return as_int(value)
