"""Ways to carry a game's datagrams.

`quic/` is the real network. `simulated` is a network in memory, for tests, and `impaired`
makes any transport worse on purpose. Those two share `conditions`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .conditions import Conditions
from .impaired import Impaired, impair
from .simulated import Link

if TYPE_CHECKING:
    from .quic.dialer import connect
    from .quic.listener import Listener, listen
else:
    # Tests and offline games need neither qh3 nor cryptography, and both are slow to load.
    _LOADED_ON_USE = {
        "Listener": "quic.listener",
        "connect": "quic.dialer",
        "listen": "quic.listener",
    }

    def __getattr__(name: str) -> Any:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)


__all__ = ["Conditions", "Impaired", "Link", "Listener", "connect", "impair", "listen"]
