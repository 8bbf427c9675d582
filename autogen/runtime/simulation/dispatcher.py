"""Running a game's code, so that an exception in it never leaves a tick half done."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVarTuple

from ..events import Event
from ..rewind.scope import Outer, RewindScope

if TYPE_CHECKING:
    from logging import Logger

Args = TypeVarTuple("Args")


class Dispatcher:
    """Calls one world's hooks and event handlers, and reports what they raise."""

    def __init__(self, rewind: RewindScope, raise_errors: bool) -> None:
        self.error: Event[Exception] = Event()
        self.depth = 0
        """How many operations are under way, one inside another."""
        self.is_closed = False
        """Any handler may close the world, so check this after calling one."""
        self._rewind = rewind
        self._outer: list[Outer] = []
        self._raise_errors = raise_errors
        self._unraised: list[Exception] = []

    def call(
        self, function: Callable[..., object], *args: Any, **keywords: Any
    ) -> None:
        """Call a game's function, and report its exception instead of raising it."""
        try:
            function(*args, **keywords)
        except Exception as error:
            self.report(error)

    def emit(self, event: Event[*Args], *args: *Args) -> None:
        """Call each of an event's handlers, in the present."""
        if callbacks := event.callbacks:
            outer = self._rewind.enter(None, None)  # `at` would treble an event's cost.
            try:
                for callback in callbacks:
                    self.call(callback, *args)
            finally:
                self._rewind.leave(outer)

    def report(self, error: Exception) -> None:
        """Pass an error to the `error` event, and keep it to raise or else log it."""
        handled = False
        for callback in self.error.callbacks:
            try:
                callback(error)
                handled = True
            except Exception as second:
                logger().error("an error handler raised", exc_info=second)
        if self._raise_errors:
            self._unraised = self._unraised or [error]
        elif not handled:
            logger().error("a handler raised", exc_info=error)

    def operation(self) -> AbstractContextManager[None, None]:
        """Run something whole and in the present, and only then raise a handler's error."""
        # Every frame of every world is one, and generators would double an idle frame.
        return self

    def __enter__(self) -> None:
        self.depth += 1
        self._outer.append(self._rewind.enter(None, None))

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            self._rewind.leave(self._outer.pop())
        finally:
            self.depth -= 1
        if self._unraised and not self.depth and error_type is None:
            raise self._unraised.pop()


def logger() -> Logger:
    """Return the library's logger."""
    import logging  # It adds about 5 ms to start-up, and a good run never logs.

    return logging.getLogger("autogen")
