"""A client's end in a browser, on the browser's own WebSocket. It loads only in Pyodide.

The browser calls back between frames. What it brings waits here for the next `poll`, so
the game still hears of everything inside `update`.
"""

from collections import deque
from typing import Any

import js
from pyodide.ffi import JsException, create_proxy, to_js

from autogen.runtime import (
    MAX_DATAGRAM,
    Cause,
    Closed,
    Disconnect,
    Opened,
    Received,
    Transport,
)

from .closing import SUBPROTOCOL, read_close, write_close
from .urls import split_room

_SERVER = 0
_EVENTS = "open", "message", "close"
_MAX_WAITING = 1024
"""Datagrams that wait for a game that is not being updated. The oldest are dropped."""
_MAX_BUFFERED_BYTES = 8 << 10
"""While more is unsent, datagrams are dropped. The runtime resends what still matters."""


def dial(url: str) -> Transport:
    """Return a transport to the server at a URL that names no room."""
    return BrowserSocket(url)


class BrowserSocket:
    """Implements Transport for a client."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._incoming: deque[tuple[bytes, float]] = deque(maxlen=_MAX_WAITING)
        """Each with its arrival, in the page's milliseconds."""
        self._outgoing: list[bytes] = []
        self._dropped: list[bytes] = []
        """By the last `flush`. If `disconnect` comes next, these were the last calls."""
        self._opened: Opened | None = None
        self._closed: Closed | None = None
        """These two wait for the next poll."""
        self._has_opened = False
        self._reason = ""
        self._socket: Any = None
        try:
            self._socket = js.WebSocket.new(url, SUBPROTOCOL)
        except JsException as error:
            # As when a page from https:// asks for ws://.
            why = f"the browser refuses to connect to {url}: {error.message}"
            self._closed = Closed(_SERVER, Disconnect(Cause.UNREACHABLE, why))
            return
        self._socket.binaryType = "arraybuffer"
        self._listener = create_proxy(self._hear)
        for name in _EVENTS:
            self._socket.addEventListener(name, self._listener)

    def redial(self, join_string: str) -> Transport:
        """Return a new transport: for "" to the same server, or else to another URL."""
        return dial(str(split_room(join_string)[0]) if join_string else self._url)

    def poll(self) -> list[Opened | Received | Closed]:
        """Return what has opened, arrived or closed since the last call."""
        now = js.performance.now()
        events = [
            self._opened,
            *(
                Received(_SERVER, datagram, max(now - arrived, 0) / 1000)
                for datagram, arrived in self._incoming
            ),
            self._closed,
        ]
        self._forget_events()
        return [event for event in events if event is not None]

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram for the next `flush`. Before connecting, it is dropped."""
        if self._is_open():
            self._outgoing.append(datagram)

    def flush(self) -> None:
        """Send what is queued, or drop it if the socket is backed up."""
        batch, self._outgoing = self._outgoing, []
        self._dropped = []
        if batch and self._is_open():
            if self._socket.bufferedAmount > _MAX_BUFFERED_BYTES:
                self._dropped = batch
            else:
                self._transmit(batch)

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """Send what is queued, and tell the server why the connection ends."""
        if self._is_open():
            self._transmit(self._dropped + self._outgoing)
        self._dropped, self._outgoing = [], []
        self._hang_up(disconnect)
        self._forget_events()

    def close(self) -> None:
        """End the connection, with the cause CLOSED."""
        self.disconnect(_SERVER, Disconnect(Cause.CLOSED))

    def _transmit(self, datagrams: list[bytes]) -> None:
        for datagram in datagrams:
            self._socket.send(to_js(datagram))

    def _is_open(self) -> bool:
        return self._socket is not None and self._socket.readyState == self._socket.OPEN

    def _forget_events(self) -> None:
        self._opened = self._closed = None
        self._incoming.clear()

    def _hear(self, event: Any) -> None:
        kind = event.type
        if kind == "open":
            self._opened, self._has_opened = Opened(_SERVER, self._url), True
        elif kind == "close" and self._has_opened:
            self._end(read_close(event.code, self._reason))
        elif kind == "close":
            # A browser tells a page nothing more, so that it cannot explore a network.
            why = (
                f"cannot connect to {self._url}: no server is there, or its "
                "certificate is not trusted"
            )
            self._end(Disconnect(Cause.UNREACHABLE, why))
        elif isinstance(data := event.data, str):
            self._reason = data
        elif data.byteLength <= MAX_DATAGRAM:
            self._incoming.append((data.to_bytes(), event.timeStamp))
        else:
            self._end(Disconnect(Cause.PROTOCOL, "the server sent too large a message"))

    def _end(self, disconnect: Disconnect) -> None:
        self._closed = Closed(_SERVER, disconnect)
        self._hang_up(disconnect)

    def _hang_up(self, disconnect: Disconnect) -> None:
        if self._socket is None:
            return
        reason, code = write_close(disconnect)
        if self._is_open():
            self._socket.send(reason)
        for name in _EVENTS:
            self._socket.removeEventListener(name, self._listener)
        self._socket.close(code)
        self._socket = None
        self._listener.destroy()
