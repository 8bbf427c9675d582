"""The subprotocol's name, and how it says why a connection ends.

One binary message is one datagram. To end a connection, a side sends its reason as one
text message, and then a close frame whose code gives the cause. The frame's own reason
would hold only 123 bytes.
"""

from typing import Final

from autogen.runtime import Cause, Disconnect
from autogen.runtime.limits import MAX_REASON_LENGTH

SUBPROTOCOL: Final = "autogen.1"
FIRST_CLOSE_CODE: Final = 4000
"""RFC 6455 leaves the codes from here on to applications."""
LOST_CODE: Final = 1006
"""Stands for the code of a connection that ended with no close frame."""
LOST: Final = Disconnect(Cause.TIMED_OUT, "the connection was lost")
"""It has the cause of a QUIC peer that vanishes, so that a session can be resumed."""

_CAUSES = {FIRST_CLOSE_CODE + cause.value: cause for cause in Cause}
_NORMAL_CODES = 1000, 1005
# A page that is closed or reloaded, or a proxy that restarts or loses the server.
_INTERRUPTED_CODES = 1001, LOST_CODE, 1011, 1012, 1013, 1014


def write_close(disconnect: Disconnect) -> tuple[str, int]:
    """Return the text message and the close code that tell a peer of an ending."""
    reason = disconnect.reason[:MAX_REASON_LENGTH].encode(errors="replace").decode()
    return reason, FIRST_CLOSE_CODE + disconnect.cause.value


def read_close(code: int, reason: str) -> Disconnect:
    """Return the ending that a close code and the last text message stand for."""
    if code in _CAUSES:
        return Disconnect(_CAUSES[code], reason[:MAX_REASON_LENGTH])
    if code in _NORMAL_CODES:
        return Disconnect(Cause.CLOSED)
    if code in _INTERRUPTED_CODES:
        return LOST
    return Disconnect(Cause.PROTOCOL, f"the WebSocket was closed with the code {code}")
