"""Opens a server's ports: UDP for QUIC, and if asked, TCP for WebSockets beside it."""

from __future__ import annotations

import ipaddress
import os
import socket
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from autogen.runtime import Disconnect

from .quic import udp
from .quic.addresses import JoinString, is_numeric, parse_address
from .quic.certificates import Credentials, choose_credentials
from .quic.listener import Listener
from .quic.qh3_adapter import Configuration, Events, configure, read_certificate
from .quic.trust import find_fault
from .websocket import tcp
from .websocket.admission import Admission
from .websocket.stream import server_context
from .websocket.urls import WebAddress, is_loopback

if TYPE_CHECKING:
    from .websocket.listener import WebListener

_FIRST_WEB_PEER = 1 << 48
"""QUIC numbers its peers from 1, and never gets this far."""


def listen(
    port: int = 0,
    *,
    host: str = "127.0.0.1",
    public_address: str | None = None,
    identity: str | os.PathLike[str] | None = None,
    certificate: str | os.PathLike[str] | None = None,
    key: str | os.PathLike[str] | None = None,
    websocket_port: int | None = None,
    websocket_url: str | None = None,
    origins: str | Iterable[str] | None = None,
    proxies: str | Iterable[str] = (),
) -> Listener:
    """Open a UDP port for a Server. Port 0 picks a free one.

    `host` is the IP address to listen on: "0.0.0.0" or "::" lets other machines in.
    `public_address` is the "host" or "host:port" to put in the join string instead.

    The certificate is self-signed and new for each run. `identity` names a file to keep
    it in; `certificate` and `key` name the PEM files of your own.

    `websocket_port` also opens a TCP port, for browsers. It has TLS if the certificate
    is from an authority. `origins` are the sites whose pages may connect, by default
    those of the player's own machine. Behind a reverse proxy, give its public URL as
    `websocket_url`, and its IP addresses or networks as `proxies`.

    Raise OSError if a port or a file cannot be had, and ValueError for a bad value.
    """
    admission = Admission(origins, proxies)
    url = None if websocket_url is None else _parse_websocket_url(websocket_url)
    if websocket_port is None and (url or origins is not None or admission.has_proxies):
        raise ValueError("websocket_url, origins and proxies need a websocket_port")
    public_host = public_port = None
    if public_address is not None:
        public_host, public_port = _parse_public_address(public_address)
    credentials = choose_credentials(identity, certificate, key)
    fingerprint: str | None = credentials.fingerprint
    if public_host is not None and not credentials.is_self_signed:
        # A certificate authority vouches for the name. Without a fingerprint, the join
        # string stays valid when the certificate is renewed.
        fingerprint = None
        if fault := _find_fault(credentials, public_host):
            raise ValueError(
                f"no client could join: the certificate in {certificate or identity} "
                f"{fault}"
            )
    configuration = configure(is_client=False)
    configuration.load_cert_chain(credentials.chain_pem, credentials.key_pem)

    with ExitStack() as on_error:
        bound = on_error.enter_context(udp.bind(host, port))
        host, port = bound.getsockname()[:2]
        public_host = public_host or udp.reachable_host(bound)
        join_string = str(JoinString(public_host, public_port or port, fingerprint))
        if websocket_port is None:
            on_error.pop_all()
            return Listener(bound, configuration, join_string)

        from .websocket.listener import WebListener

        tls = None
        if not credentials.is_self_signed:
            tls = server_context(certificate or identity or "", key)
        elif not (url or (is_loopback(host) and is_loopback(public_host))):
            raise ValueError(_unencrypted(public_host, websocket_port))
        accepting = on_error.enter_context(tcp.bind(host, websocket_port))
        if admission.has_proxies and url is None:
            raise ValueError("proxies need websocket_url, the URL that players use")
        url = url or WebAddress(bool(tls), public_host, accepting.getsockname()[1])
        if not admission.has_proxies:
            _check_direct_url(url, credentials)
        web = WebListener(accepting, str(url), tls, admission, _FIRST_WEB_PEER)
        on_error.pop_all()
        return _DualListener(bound, configuration, join_string, web)


class _DualListener(Listener):
    """Adds a WebSocket listener's peers to QUIC's."""

    def __init__(
        self,
        bound: socket.socket,
        configuration: Configuration,
        join_string: str,
        web: WebListener,
    ) -> None:
        super().__init__(bound, configuration, join_string)
        self._web = web

    @cached_property
    def web_join_string(self) -> str:
        return self._web.url

    def poll(self) -> Events:
        return super().poll() + self._web.poll()

    def send(self, peer: int, datagram: bytes) -> None:
        if peer < _FIRST_WEB_PEER:
            super().send(peer, datagram)
        else:
            self._web.send(peer, datagram)

    def flush(self) -> None:
        super().flush()
        self._web.flush()

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        if peer < _FIRST_WEB_PEER:
            super().disconnect(peer, disconnect)
        else:
            self._web.disconnect(peer, disconnect)

    def close(self) -> None:
        super().close()
        self._web.close()


def _parse_public_address(text: str) -> tuple[str, int | None]:
    if not isinstance(text, str):
        raise TypeError(f'public_address is text, "host" or "host:port", not {text!r}')
    try:
        host, port = parse_address(text)
        if is_numeric(host) and ipaddress.ip_address(host).is_unspecified:
            raise ValueError("players cannot reach that. To listen on it, pass host=")
    except ValueError as error:
        raise ValueError(f"public_address {text!r}: {error}") from None
    return host, port


def _parse_websocket_url(text: str) -> WebAddress:
    if not isinstance(text, str):
        raise TypeError(f'websocket_url is text, such as "wss://host", not {text!r}')
    try:
        return WebAddress.parse(text)
    except ValueError as error:
        raise ValueError(f"websocket_url {text!r}: {error}") from None


def _find_fault(credentials: Credentials, host: str) -> str | None:
    return find_fault(read_certificate(credentials.certificate_der), host)


def _check_direct_url(url: WebAddress, credentials: Credentials) -> None:
    """Raise ValueError if a URL cannot lead to this port with no proxy between."""
    if credentials.is_self_signed:
        if url.is_secure:
            raise ValueError(
                f"{url} needs TLS: give a certificate from an authority, or the "
                "addresses of the proxy that has one as proxies="
            )
    elif not url.is_secure:
        raise ValueError(f"the port has TLS, so {url} must begin with wss://")
    elif fault := _find_fault(credentials, url.host):
        raise ValueError(
            f"no browser could join {url}: the certificate {fault}. The host comes "
            "from websocket_url or public_address"
        )


def _unencrypted(host: str, port: int) -> str:
    return (
        "other machines would reach websocket_port without encryption, as a browser "
        "accepts no self-signed certificate. Give a certificate from an authority, or "
        "a TLS proxy's websocket_url and proxies. To play unencrypted on a network "
        "that you trust, choose a port and say so: "
        f'websocket_url="{WebAddress(False, host, port or 8080)}"'
    )
