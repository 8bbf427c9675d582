"""Ways to carry a game's datagrams.

`quic/` and `websocket/` are the real network, and `listening` and `connecting` choose
between them. `simulated` is a network in memory, for tests, and `impaired` makes any
transport worse on purpose. Those two share `conditions`. `rooms/` puts many servers on
any one of them.
"""

from typing import TYPE_CHECKING

from autogen.runtime import lazy

from .conditions import Conditions
from .impaired import Impaired, impair
from .simulated import Link

if TYPE_CHECKING or lazy.BUNDLING:
    from .connecting import connect
    from .listening import listen
    from .quic.listener import Listener
    from .rooms.router import Rooms
else:
    # Tests and offline games need neither qh3 nor cryptography, and both are slow to load.
    __getattr__, __dir__ = lazy.lazy_exports(
        __name__,
        {
            ".connecting": ["connect"],
            ".listening": ["listen"],
            ".quic.listener": ["Listener"],
            ".rooms.router": ["Rooms"],
        },
    )


__all__ = [
    "Conditions",
    "Impaired",
    "Link",
    "Listener",
    "Rooms",
    "connect",
    "impair",
    "listen",
]
