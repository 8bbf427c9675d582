"""A WebSocket's join string, which is a URL. Nothing here looks a name up."""

from __future__ import annotations

import ipaddress
import re
from typing import NamedTuple

from ..quic.addresses import format_address, is_numeric, parse_address
from ..rooms.names import SEPARATOR, checked_name

_URL = re.compile(r"(?P<scheme>[a-z]+)://(?P<address>[^/?]*)(?P<path>.*)", re.I | re.S)
_NEEDS_ESCAPE = re.compile(r"[^!-~]|#")


class WebAddress(NamedTuple):
    """Names a server's WebSocket, as `ws://host:port/path` or with `wss://`."""

    is_secure: bool
    host: str
    port: int
    path: str = ""
    """With its query. It means something only to a proxy."""

    def __str__(self) -> str:
        address = format_address((self.host, self.port))
        scheme, usual_port = ("wss", ":443") if self.is_secure else ("ws", ":80")
        return f"{scheme}://{address.removesuffix(usual_port)}{self.path}"

    @classmethod
    def parse(cls, text: str) -> WebAddress:
        """Read a URL that names no room. Raise ValueError if it is malformed."""
        match = _URL.fullmatch(text.strip())
        if match is None or match["scheme"].lower() not in ("ws", "wss"):
            raise ValueError("it must begin with ws:// or wss://")
        if "@" in match["address"]:
            raise ValueError("it cannot have a user or a password")
        if found := _NEEDS_ESCAPE.search(match["path"]):
            raise ValueError(f"its path cannot have the character {found[0]!r}")
        is_secure = match["scheme"].lower() == "wss"
        host, port = parse_address(match["address"])
        return cls(is_secure, host, port or (443 if is_secure else 80), match["path"])


def is_url(join_string: object) -> bool:
    """Return whether a join string begins with a scheme, which QUIC's never does."""
    return isinstance(join_string, str) and bool(_URL.match(join_string.lstrip()))


def split_room(join_string: str) -> tuple[WebAddress, str | None]:
    """Return a join string's server and its room. Raise ValueError, with advice."""
    url, has_room, room = join_string.strip().partition(SEPARATOR)
    try:
        server = WebAddress.parse(url)
    except ValueError as error:
        raise ValueError(
            f"{join_string!r} is not a join string: {error}. Copy the whole of the "
            "server's join_string or web_join_string"
        ) from None
    return server, checked_name(room) if has_room else None


def is_loopback(host: str) -> bool:
    """Return whether a host name or an IP address can only mean this machine."""
    if is_numeric(host):
        return ipaddress.ip_address(host).is_loopback
    return f".{host.lower()}".endswith(".localhost")
