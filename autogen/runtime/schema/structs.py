"""Immutable records: declared structs and components' inputs."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Final, Generic, NoReturn, Self, TypeVar

from ..wire import Reader, TupleOf, WireType
from ..wire.base import wrong_type
from .read_only import explain_read_only


class _Placeholder:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name


DEFAULT: Final[Any] = _Placeholder("DEFAULT")
"""An argument left out, for which the definition's Init stands."""
KEEP: Final[Any] = _Placeholder("KEEP")
"""A field that `replace` leaves as it is."""


class Field:
    """Declares a named, typed value: a struct's field, an input or an RPC's parameter."""

    def __init__(
        self,
        name: str,
        type: WireType[Any],
        *,
        init: object = DEFAULT,
        description: str = "",
        expose_to_script: bool = False,
        former_names: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.type = type
        self.init = type.default if init is DEFAULT else type.checked(init, name)
        self.description = description
        self.expose_to_script = expose_to_script
        self.former_names = tuple(former_names)

    def check(self, value: object, owner: str) -> Any:
        """Return a value in its checked form, or the Init for DEFAULT."""
        if value is DEFAULT:
            return self.init
        return self.type.checked(value, f"{owner}.{self.name}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.type.signature}>"


class Struct:
    """Serves as the base of generated structs and inputs, which check their fields."""

    __slots__ = ("_values_",)
    _fields_: ClassVar[tuple[Field, ...]] = ()
    _values_: tuple[Any, ...]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for field in vars(cls).get("_fields_", ()):
            explain_read_only(cls, field.name, partial(_refuse_write, field.name))

    def _init_(self, *values: object) -> None:
        owner = type(self).__name__
        pairs = zip(self._fields_, values, strict=True)
        self._values_ = tuple([field.check(value, owner) for field, value in pairs])

    def _replace_(self, *values: object) -> Self:
        owner = type(self).__name__
        triples = zip(self._fields_, self._values_, values, strict=True)
        return self._from_checked_(
            tuple(
                [old if new is KEEP else f.check(new, owner) for f, old, new in triples]
            )
        )

    @classmethod
    def _from_checked_(cls, values: tuple[Any, ...]) -> Self:
        instance = object.__new__(cls)
        instance._values_ = values
        return instance

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._values_ == self._values_

    def __hash__(self) -> int:
        return hash(self._values_)

    def __repr__(self) -> str:
        pairs = zip(self._fields_, self._values_, strict=True)
        fields = ", ".join(f"{field.name}={value!r}" for field, value in pairs)
        return f"{type(self).__name__}({fields})"


def fields(*declared: Field) -> tuple[Field, ...]:
    """Return the `_fields_` of a struct."""
    return declared


def struct_class(declared: Iterable[Field]) -> type[Struct]:
    """Return a class for another build's struct. Its fields are not attributes."""

    class Described(Struct):
        __slots__ = ()

    Described._fields_ = tuple(declared)
    return Described


def _refuse_write(name: str, struct: Struct, value: object) -> NoReturn:
    raise AttributeError(
        f"{type(struct).__name__} is immutable: use .replace({name}=...) for a changed copy"
    )


S = TypeVar("S", bound=Struct)


class StructOf(WireType[S], Generic[S]):
    """Sends a struct, which always travels whole."""

    kind = "struct"
    cls: type[S]
    fields: tuple[Field, ...]

    def __init__(self, cls: type[S]) -> None:
        self.cls = cls
        self.fields = fields = cls._fields_
        self._tuple = parts = TupleOf(*[field.type for field in fields])
        self.signature = f"struct<{','.join(f'{f.name}:{f.type}' for f in fields)}>"
        self.default = cls._from_checked_(tuple(field.init for field in fields))
        self.min_size, self.max_size = parts.min_size, parts.max_size
        self.exact, self.blends = parts.exact, parts.blends

    def check(self, value: object) -> S:
        """Return the value as exactly this struct, not a subclass of it."""
        if type(value) is self.cls:
            return value
        if isinstance(value, self.cls):
            return self.cls._from_checked_(value._values_)
        raise wrong_type(f"a {self.cls.__name__}", value)

    def pack(self, value: S) -> bytes:
        """Encode the fields in order."""
        return self._tuple.pack(value._values_)

    def read(self, reader: Reader) -> S:
        """Decode the fields in order."""
        return self.cls._from_checked_(self._tuple.read(reader))

    def blend(self, older: S, newer: S, alpha: float) -> S:
        """Blend field by field."""
        values = self._tuple.blend(older._values_, newer._values_, alpha)
        return self.cls._from_checked_(values)
