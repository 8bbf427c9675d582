"""A list of callbacks."""

from collections.abc import Callable
from typing import Generic, TypeVarTuple

Args = TypeVarTuple("Args")


class Event(Generic[*Args]):
    """Calls what is connected to it, in the order of connecting."""

    __slots__ = ("callbacks",)

    def __init__(self) -> None:
        self.callbacks: tuple[Callable[[*Args], object], ...] = ()
        """What is connected. It is replaced, so a callback may connect or disconnect others."""

    def connect(self, callback: Callable[[*Args], object]) -> Callable[[*Args], object]:
        """Add a callback and return it, so that this works as a decorator."""
        if not callable(callback):
            raise TypeError(f"connect() takes a function, not {callback!r}")
        self.callbacks += (callback,)
        return callback

    def disconnect(self, callback: Callable[[*Args], object]) -> None:
        """Remove a callback, if it is connected."""
        self.callbacks = tuple(other for other in self.callbacks if other != callback)

    def emit(self, *args: *Args) -> None:
        """Call every callback. `world.emit` does so and survives their exceptions."""
        for callback in self.callbacks:
            callback(*args)
