"""Proves that a client receives at its address, before the server spends anything on it.

Every new client is sent a Retry with a token (RFC 9000, section 8.1.2), which the server
does not store. So a packet with a forged source address costs no memory and no
signature, and its answer is never larger than the packet.
"""

import hmac
import os
import struct

from autogen.runtime.limits import HANDSHAKE_SECONDS

from .addresses import SocketAddress

_MAC_SIZE = 16
_EXPIRY = struct.Struct("!d")
# Long enough for a client to repeat itself a few times to a busy server.
_LIFETIME = 4 * HANDSHAKE_SECONDS


class RetryTokens:
    """Issues and checks Retry tokens with an HMAC.

    qh3's own tokens never expire, and cost an RSA operation to check.
    """

    def __init__(self, now: float) -> None:
        self._key = os.urandom(32)
        # Tokens are not encrypted. Count from here, to hide the machine's uptime.
        self._epoch = now

    def issue(
        self, address: SocketAddress, original_id: bytes, new_id: bytes, now: float
    ) -> bytes:
        """Return a token that is valid for one address and one new id, for a short time."""
        body = _EXPIRY.pack(now - self._epoch + _LIFETIME) + original_id
        return self._mac(address, new_id, body) + body

    def redeem(
        self, token: bytes, address: SocketAddress, new_id: bytes, now: float
    ) -> bytes | None:
        """Return the connection id that the client first used, if the token is good."""
        mac, body = token[:_MAC_SIZE], token[_MAC_SIZE:]
        if not hmac.compare_digest(mac, self._mac(address, new_id, body)):
            return None
        (expiry,) = _EXPIRY.unpack_from(body)
        return body[_EXPIRY.size :] if now - self._epoch <= expiry else None

    def _mac(self, address: SocketAddress, new_id: bytes, body: bytes) -> bytes:
        context = f"{address[0]} {address[1]} {new_id.hex()} ".encode()
        return hmac.digest(self._key, context + body, "sha256")[:_MAC_SIZE]
