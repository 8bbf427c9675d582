"""Which pages may connect, and whose word counts for a player's address."""

import ipaddress
import re
from collections.abc import Iterable

from ..quic.addresses import format_address, parse_address
from .urls import is_loopback

_ORIGIN = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<address>[^/?#]*)/?")
_USUAL_PORTS = {"http": 80, "https": 443}
_ANY = "*"
_OPAQUE = "null"
"""What a browser sends for a local file, or for a frame in a sandbox."""

_Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Admission:
    """Holds the `origins` and `proxies` of `listen`. Raises ValueError for a bad one."""

    def __init__(
        self, origins: str | Iterable[str] | None, proxies: str | Iterable[str]
    ) -> None:
        self._origins = None
        if origins is not None:
            self._origins = set(map(_checked_origin, _texts("origins", origins)))
        try:
            self._proxies = list(map(ipaddress.ip_network, _texts("proxies", proxies)))
        except ValueError as error:
            raise ValueError(
                f'proxies are IP addresses, or networks such as "10.0.0.0/8": {error}'
            ) from None
        self.has_proxies = bool(self._proxies)

    def allows_origin(self, origin: str) -> bool:
        """Return whether a page from this origin may connect."""
        origin = origin.lower()
        if self._origins is not None:
            return _ANY in self._origins or origin in self._origins
        try:
            return is_loopback(_split_origin(origin)[1])
        except ValueError:
            return False

    def allows_host(self, host: str) -> bool:
        """Return whether an IP address may connect. Nobody may go round the proxies."""
        return not self._proxies or self._is_proxy(_read_address(host))

    def player_host(self, host: str, forwarded_for: Iterable[str]) -> str:
        """Return a player's IP address, given the peer's and its X-Forwarded-For headers.

        Each proxy appends the address that it saw. So the last that is not a proxy's is
        the player's, and those before it are only what the player claims.
        """
        address = _read_address(host)
        claims = ",".join(forwarded_for).split(",")
        while claims and self._is_proxy(address):
            try:
                address = _read_address(claims.pop().strip())
            except ValueError:
                break
        return str(address)

    def _is_proxy(self, address: _Address) -> bool:
        return any(address in network for network in self._proxies)


def _texts(name: str, given: str | Iterable[str]) -> list[str]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    texts: list[object] = list(given) if is_many else [given]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"{name} is a text or a list of texts, not {given!r}")
    return [str(text).strip() for text in texts]


def _checked_origin(text: str) -> str:
    """Return an origin as a browser writes it."""
    if text in (_ANY, _OPAQUE):
        return text
    try:
        scheme, host, port = _split_origin(text.lower())
    except ValueError as error:
        raise ValueError(f"{text!r} is not an origin: {error}") from None
    address = format_address((host, port))
    if port in (None, _USUAL_PORTS.get(scheme)):
        address = address.rpartition(":")[0]
    return f"{scheme}://{address}"


def _split_origin(text: str) -> tuple[str, str, int | None]:
    match = _ORIGIN.fullmatch(text)
    if match is None or match["scheme"] in ("ws", "wss"):
        raise ValueError(
            'give the site of the page with no path, such as "https://example.com"'
        )
    return match["scheme"], *parse_address(match["address"])


def _read_address(text: str) -> _Address:
    """Read an IP address. Some proxies add a port."""
    if text.startswith("[") or text.count(":") == 1:
        text = parse_address(text)[0]
    address = ipaddress.ip_address(text.partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address
