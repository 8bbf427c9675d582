"""A client, as a game sees it. `loop.py` does the work."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from ..catalog import Catalog
from ..events import Event
from ..facades.entity import Entity
from ..facades.prefab import Prefab
from ..facades.world import World
from ..protocol.upstream import TOKEN, checked_version
from ..recording.blocks import File
from ..stats import ConnectionStats, Correction
from ..transport import Disconnect, Transport, require_transport
from .loop import ClientLoop


class Client(World):
    """Plays on a server, and holds what that player sees. It connects as `update` is called.

    `token` goes to the server's accept hook. The tick rate is the server's. With a
    `version`, it can play on a server of another build that has one too. `record` is a
    new file for `Playback`.
    """

    _loop_: ClientLoop

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        transport: Transport,
        *,
        token: str = "",
        context: Any = None,
        timeout: float = 10.0,
        raise_errors: bool = False,
        version: int | None = None,
        record: File | None = None,
    ) -> None:
        if not timeout > 0:
            raise ValueError(
                f"timeout must be a number of seconds above 0, not {timeout!r}"
            )
        require_transport(transport, "connect(join_string)")
        catalog, token = Catalog(prefabs), TOKEN.checked(token, "token")
        version = checked_version("version", version)
        loop = ClientLoop(
            self, catalog, transport, token, version, timeout, raise_errors, record
        )
        super().__init__(loop, context)
        self.connected: Event[()] = loop.connected
        self.disconnected: Event[Disconnect] = loop.disconnected
        """Fires once, also if the connection never came about."""
        self.corrected: Event[Correction] = loop.prediction.reconciler.corrected
        self.stats: ConnectionStats = loop.link.stats

    # These two give way to a member of the same name in a game's subclass.

    @cached_property
    def interrupted(self) -> Event[()]:
        """Fires when a server with `resume_seconds` has gone silent, and is being sought."""
        return self._loop_.reconnector.interrupted

    @cached_property
    def resumed(self) -> Event[()]:
        """Fires when the connection goes on after an interruption."""
        return self._loop_.reconnector.resumed

    @property
    def id(self) -> int | None:
        """This player's connection id, once the server has admitted them."""
        return self._loop_.prediction.stepper.player

    @property
    def is_server(self) -> bool:
        """Always false."""
        return False

    @property
    def is_connected(self) -> bool:
        """Whether the server has admitted this client, and the connection has not ended."""
        return self._loop_.is_admitted and not self._loop_.link.is_closed

    @property
    def ended(self) -> Disconnect | None:
        """How the connection ended or failed, once it has."""
        link = self._loop_.link
        return link.ending if link.is_closed else None

    @property
    def time(self) -> float:
        """The server's time in seconds, as this client estimates it."""
        return self._loop_.sync.time

    @property
    def view_time(self) -> float:
        """The server's time at which other players' entities are being drawn."""
        return self._loop_.sync.view_tick() * self.dt

    @property
    def owned(self) -> tuple[Entity, ...]:
        """This player's entities."""
        return tuple([entity.facade for entity in self._loop_.predictor.owned])

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """The latest wrong predictions, oldest first, each with the values that differed."""
        return tuple(self._loop_.prediction.reconciler.corrections)

    @property
    def paused(self) -> bool:
        """Whether the server has paused the game."""
        return self._loop_.is_paused

    def spawn_predicted(
        self, prefab: Prefab | str, *, init: Callable[[Entity], object] | None = None
    ) -> Entity:
        """Spawn from `process_input` or a predicted RPC, ahead of the server."""
        layout, parts = self._loop_.translator.layout_of(prefab), self._loop_.prediction
        return parts.spawns.spawn(
            layout, init, parts.stepper.running, parts.stepper.acting
        ).facade
