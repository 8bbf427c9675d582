"""Runs a game's module for the page: the Python side of `page.js`."""

import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

from autogen.runtime import Cause, Client, Disconnect
from autogen.transport.rooms.names import SEPARATOR, checked_name

_CONTRACT = "start(join_string, canvas), which returns (client, draw)"
_HEADINGS = {
    Cause.FULL: "The server is full",
    Cause.MISMATCH: "This page does not match the server",
    Cause.REFUSED: "The server refused you",
}


class Player:
    """Starts a game, steps it, and tells the page's `screen` how it is doing."""

    def __init__(self, screen: Any) -> None:
        self._screen = screen
        self._client: Client | None = None
        self._draw: Callable[[float], object] = lambda dt: None
        self._has_joined = False

    def start(self, module: str, join_string: str, canvas: object) -> bool:
        """Import the game and call its `start`. Return whether that went well."""
        _, has_room, room = join_string.partition(SEPARATOR)
        try:
            if has_room:
                checked_name(room.rstrip())
        except ValueError as error:  # The player's link is at fault, and not the game.
            self._screen.end("Could not join", str(error))
            return False
        try:
            start = getattr(import_module(module), "start", None)
            match start and start(join_string, canvas):
                case (Client() as client, draw) if callable(draw):
                    self._client, self._draw = client, draw
                case _:
                    raise TypeError(f"{module} must define {_CONTRACT}")
        except (Exception, SystemExit):
            self.crash(traceback.format_exc())
            return False
        client.connected.connect(self._joined)
        client.interrupted.connect(lambda: self._screen.wait("Reconnecting"))
        client.resumed.connect(lambda: self._screen.hide())
        client.disconnected.connect(self._ended)
        self._screen.wait("Connecting")
        return True

    def step(self, dt: float, is_visible: bool) -> bool:
        """Run one frame. Return whether the game goes on."""
        assert self._client
        try:
            self._client.update(dt)
            if is_visible and self._client.is_connected:
                self._draw(dt)
        except (Exception, SystemExit):
            self.crash(traceback.format_exc())
            return False
        return self._client.ended is None

    def leave(self) -> None:
        """Tell the server that the player has gone."""
        if self._client:
            self._client.close()

    def crash(self, report: str) -> None:
        """Show a traceback, and leave the server."""
        self._screen.fail("The game has crashed", report)
        self.leave()

    def _joined(self) -> None:
        self._has_joined = True
        self._screen.hide()

    def _ended(self, why: Disconnect) -> None:
        print(f"disconnected ({why.cause.name}): {why}")
        other = "Disconnected" if self._has_joined else "Could not join"
        self._screen.end(_HEADINGS.get(why.cause, other), why.for_player)
