"""What a server and a client have in common, as a game sees it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Self, TypeVar, TypeVarTuple

from ..errors import RoleError
from ..events import Event
from ..limits import REWIND_TICKS
from ..simulation.lifecycle import Removal
from ..simulation.loop import Loop
from ..simulation.state import OnDisconnect
from ..values import Vector3
from .entity import Entity
from .prefab import Prefab
from .registry import Registry

Args = TypeVarTuple("Args")
T = TypeVar("T")


class World(ABC):
    """Holds entities and runs their ticks. It is a Server, a Client or a Playback."""

    def __init__(self, loop: Loop[Any], context: Any) -> None:
        self.context = context
        """The game's own object for this peer: its keyboard, its physics space."""
        self.entities: Mapping[int, Entity] = Registry(loop.entities.by_id)
        """The entities that this peer has, by id."""
        self.entity_added: Event[Entity] = loop.lifecycle.entity_added
        self.entity_removed: Event[Entity, Removal] = loop.lifecycle.entity_removed
        self.owner_changed: Event[Entity, int | None] = loop.owner_changed
        """Gets the entity and its previous owner."""
        self.before_tick: Event[float] = loop.before_tick
        self.after_tick: Event[float] = loop.after_tick
        self.after_update: Event[float] = loop.after_update
        """Once for each `update`, that is, each frame. Gets the frame's seconds."""
        self.error: Event[Exception] = loop.dispatcher.error
        """Gets what a game's handler raised. With nothing connected, it is logged."""
        self._loop_ = (
            loop  # Games subclass worlds, and may have a `_loop` of their own.
        )
        self._services: dict[Callable[[World], Any], Any] = {}

    @property
    @abstractmethod
    def id(self) -> int | None:
        """The connection id of the player on this machine, if there is one."""

    @property
    def tick(self) -> int:
        """The tick being run, or between ticks the last one finished."""
        return self._loop_.clock.tick

    @property
    def dt(self) -> float:
        """Seconds in a tick."""
        return self._loop_.clock.dt

    @property
    @abstractmethod
    def time(self) -> float:
        """The server's time in seconds: smooth, never going back, the same on every peer."""

    @property
    @abstractmethod
    def view_time(self) -> float:
        """The server's time at which other players' entities are being drawn."""

    @property
    @abstractmethod
    def owned(self) -> tuple[Entity, ...]:
        """The entities of the player on this machine."""

    @property
    @abstractmethod
    def is_server(self) -> bool:
        """Whether this is a Server, with or without a player of its own."""

    @property
    def is_replaying(self) -> bool:
        """Whether inputs are being run again after a correction. Skip effects if so."""
        return self._loop_.clock.replaying

    @property
    def input_time(self) -> float | None:
        """The controllers' `input_time` while a step runs, for code that has no controller.

        A step is a player's input or RPC, `on_missing_input` or `on_unowned_step`. At any
        other time it is None.
        """
        clock = self._loop_.clock
        return None if clock.input_tick is None else clock.input_tick * clock.dt

    @property
    def input_view_tick(self) -> float | None:
        """The tick at which the player was seeing others, while their input or RPC runs.

        The world is rewound to it. It is None at any other time, and for a host or a bot.
        """
        return self._loop_.clock.input_view_tick

    def update(self, dt: float) -> None:
        """Let `dt` seconds pass, and run the ticks that fall due. Call it every frame."""
        self._loop_.update(dt)

    def spawn(
        self,
        prefab: Prefab | str,
        *,
        owner: int | None = None,
        init: Callable[[Entity], object] | None = None,
        on_disconnect: OnDisconnect | None = None,
    ) -> Entity:
        """Create an entity, on the server. `init` sets its values before activation."""
        raise RoleError("only the server spawns: ask it with an RPC")

    def spawn_predicted(
        self, prefab: Prefab | str, *, init: Callable[[Entity], object] | None = None
    ) -> Entity:
        """Spawn from `process_input` or a predicted RPC, at once on the owner too.

        On the server it is `spawn`. The server's entity adopts the owner's, as the same object.
        """
        return self.spawn(prefab, init=init)

    def despawn(self, entity: Entity) -> None:
        """Remove an entity everywhere, on the server. A second call does nothing."""
        raise RoleError("only the server despawns: ask it with an RPC")

    def set_owner(self, entity: Entity, owner: int | None) -> None:
        """Give an entity to a connection or to nobody, on the server."""
        raise RoleError("only the server changes owners: ask it with an RPC")

    def hand_over_to(self, entity: Entity, other: Entity) -> None:
        """Hand `entity` over to the server that has authority over `other`, if another has."""
        raise RoleError("only a server hands entities over")

    def each(self, cls: type[T] | Callable[..., T]) -> Iterator[T]:
        """Yield every component of a class. Spawning and despawning meanwhile is safe."""
        return self._loop_.entities.components(cls)

    def near(self, point: Iterable[float], radius: float) -> list[Entity]:
        """Return the entities within `radius` of a point, nearest first. It obeys rewind."""
        centre = _checked_centre("near", point, radius)
        return [entity.facade for entity in self._loop_.proximity.near(centre, radius)]

    def rewind(self, tick: float | None) -> AbstractContextManager[None]:
        """Make components read rewindable values as they were at `tick`, in a `with`.

        A fraction blends two ticks, and None returns to the present. Controllers
        always read and write the present.
        """
        clock = self._loop_.clock
        if tick is not None and not clock.tick - REWIND_TICKS <= tick <= clock.writing:
            raise ValueError(
                f"cannot rewind to tick {tick}: this is tick {clock.tick}, "
                f"and history reaches back {REWIND_TICKS}"
            )
        # A client's own entities are predicted, so their past is not the server's.
        return clock.rewind.at(tick, None if self.is_server else self.id)

    def sync_rewind(self, point: Iterable[float], radius: float) -> None:
        """Call `on_rewind_begin` on the entities that were within `radius` of a point.

        Each is begun once in a rewound scope, and gets `on_rewind_end` when that ends.
        Outside any rewind it does nothing, so a playing host can run the same code.
        """
        centre = _checked_centre("sync_rewind", point, radius)
        self._loop_.rewind_sync.sync(centre, radius)

    def service(self, factory: Callable[[World], T]) -> T:
        """Return this world's one `factory(world)`, made on first use.

        Components share per-world state through it, and so need no globals.
        """
        if factory not in self._services:
            self._services[factory] = factory(self)
        found: T = self._services[factory]
        return found

    def emit(self, event: Event[*Args], *args: *Args) -> None:
        """Fire an event as the runtime does: in the present, surviving exceptions."""
        self._loop_.dispatcher.emit(event, *args)

    def close(self) -> None:
        """Disconnect, deactivate every entity and release the transport."""
        self._loop_.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _checked_centre(function: str, point: Iterable[float], radius: float) -> Vector3:
    centre = Vector3(*point)
    if not (radius >= 0 and math.isfinite(centre.length())):
        raise ValueError(
            f"{function}() needs a finite point and a radius, not {centre} and {radius}"
        )
    return centre
