"""Chooses a client's transport by its join string, and loads only that one.

A browser has no sockets, and neither the QUIC library nor the WebSocket library.
"""

import os
import sys
from time import perf_counter

from autogen.runtime import Transport

from .rooms.joining import RoomClient
from .websocket.urls import WebAddress, is_url, split_room


def connect(
    join_string: str, *, trust: str | os.PathLike[str] | None = None
) -> Transport:
    """Return a transport for a Client. It connects as the client is updated.

    A join string that begins with `ws://` or `wss://` uses a WebSocket, and any other
    uses QUIC. One that ends in `#name` leads to that room of the server.

    Without a fingerprint in the join string, the server's certificate must name the
    host and come from an authority that the system trusts, or one in the PEM file `trust`.

    Raise ValueError if the join string is malformed. All that is learnt later, from a
    name that doesn't resolve to a wrong fingerprint, ends the Client with its cause.
    """
    if not is_url(join_string):
        return _dial_quic(join_string, trust)
    server, room = split_room(join_string)
    transport = _dial_websocket(server, trust)
    return RoomClient(transport, room, perf_counter) if room else transport


if sys.platform == "emscripten":

    def _dial_quic(join_string: str, trust: object) -> Transport:
        raise ValueError(
            f"a browser cannot join {join_string!r}: it needs the server's "
            "web_join_string, which begins with ws:// or wss://"
        )

    def _dial_websocket(server: WebAddress, trust: object) -> Transport:
        from .websocket.browser import dial  # type: ignore

        if trust is not None:
            raise ValueError(
                "trust is not for a browser, which has its own authorities"
            )
        return dial(str(server))

else:

    def _dial_quic(join_string: str, trust: str | os.PathLike[str] | None) -> Transport:
        from .quic.dialer import dial

        return dial(join_string, trust)

    def _dial_websocket(
        server: WebAddress, trust: str | os.PathLike[str] | None
    ) -> Transport:
        from .websocket.dialer import dial

        return dial(server, trust)
