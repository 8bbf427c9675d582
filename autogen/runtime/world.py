"""What a server and a client have in common: entities, hooks and the tick's middle."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from enum import Enum
from typing import TYPE_CHECKING, Any, Self, TypeVar, TypeVarTuple

from .catalog import Catalog
from .clock import Clock
from .component import Recipients
from .entity import Entity, OnDisconnect
from .errors import RoleError, UsageError
from .events import Event
from .history import values_at
from .layout import Layout
from .limits import REWIND_TICKS
from .notices import Notices
from .prefab import Prefab
from .proximity import Proximity
from .references import EntityReference
from .registry import Registry
from .roles import Role
from .values import Vector3

if TYPE_CHECKING:
    from logging import Logger

Args = TypeVarTuple("Args")
T = TypeVar("T")


class Removal(Enum):
    """Why an entity left a world. The values travel, so they never change."""

    DESPAWNED = 0
    OUT_OF_INTEREST = 1
    """It lives on, but too far away or filtered out."""
    DISCONNECTED = 2
    """This world has closed or lost its server."""


class World(ABC):
    """A Server or a Client, as components see it."""

    def __init__(
        self, prefabs: Iterable[Prefab], clock: Clock, context: Any, raise_errors: bool
    ) -> None:
        self.context = context
        """The game's own object for this peer: its keyboard, its physics space."""
        self.entity_added: Event[Entity] = Event()
        self.entity_removed: Event[Entity, Removal] = Event()
        self.owner_changed: Event[Entity, int | None] = Event()
        """Gets the entity and its previous owner."""
        self.before_tick: Event[float] = Event()
        self.after_tick: Event[float] = Event()
        self.after_update: Event[float] = Event()
        """Once for each `update`, that is, each frame. Gets the frame's seconds."""
        self.error: Event[Exception] = Event()
        """Gets what a game's handler raised. With nothing connected, it is logged."""

        self._catalog = Catalog(prefabs)
        self._clock = clock
        self._player: int | None = None
        self._by_id: dict[int, Any] = {}
        self._by_layout: dict[Layout, dict[Entity, None]] = {}
        self._tickers: dict[Entity, list[Callable[[float], None]]] = {}
        self._changed: list[Any] = []
        """The entities written to in this tick."""
        self._notices = Notices(self.emit)
        self._cues: list[tuple[Entity, int, Callable[[], object]]] = []
        """What waits for an entity to be drawn at a tick."""
        self._proximity: Proximity | None = None
        self._references: dict[int, list[EntityReference]] = {}
        self._services: dict[Callable[[World], Any], Any] = {}
        self._raise_errors = raise_errors
        self._unraised: list[Exception] = []
        self._busy = 0
        self._closed = False
        self.entities: Mapping[int, Entity] = Registry(self._by_id)

    @property
    def id(self) -> int | None:
        """The connection id of the player on this machine, if there is one."""
        return self._player

    @property
    def tick(self) -> int:
        """The tick being run, or between ticks the last one finished."""
        return self._clock.tick

    @property
    def dt(self) -> float:
        """Seconds in a tick."""
        return self._clock.dt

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
        return self._clock.replaying

    def update(self, dt: float) -> None:
        """Let `dt` seconds pass, and run the ticks that fall due. Call it every frame."""
        if not 0 <= dt < math.inf:
            raise ValueError(
                f"update() takes the seconds since the last call, not {dt!r}"
            )
        if self._busy:
            raise UsageError("update() cannot be called from a handler")
        if not self._closed:
            with self._operation():
                self._clock.now += dt
                self._advance(dt)
                if self._cues:
                    self._run_cues()
                self.emit(self.after_update, dt)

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

    def despawn(self, entity: Entity) -> None:
        """Remove an entity everywhere, on the server. A second call does nothing."""
        raise RoleError("only the server despawns: ask it with an RPC")

    def set_owner(self, entity: Entity, owner: int | None) -> None:
        """Give an entity to a connection or to nobody, on the server."""
        raise RoleError("only the server changes owners: ask it with an RPC")

    def hand_over_to(self, entity: Entity, other: Entity) -> None:
        """Hand `entity` over to the server that has authority over `other`, if another has."""
        raise RoleError("only a server hands entities over")

    def each(self, cls: type[T]) -> Iterator[T]:
        """Yield every component of a class. Spawning and despawning meanwhile is safe."""
        found = [
            (entity, entity._components[position])
            for layout, entities in self._by_layout.items()
            if (position := layout.position_of(cls)) is not None
            for entity in entities
        ]
        return (c for entity, c in found if entity._alive and c is not None)

    def near(self, point: Iterable[float], radius: float) -> list[Entity]:
        """Return the entities within `radius` of a point, nearest first. It obeys rewind."""
        centre = Vector3(*point)
        if not (radius >= 0 and math.isfinite(centre.length())):
            raise ValueError(
                f"near() needs a finite point and a radius, not {centre} and {radius}"
            )
        if self._proximity is None:
            self._proximity = Proximity(self)
        return self._proximity.near(centre, radius)

    def rewind(self, tick: float | None) -> AbstractContextManager[None]:
        """Make components read rewindable values as they were at `tick`, in a `with`.

        A fraction blends two ticks, and None returns to the present. Controllers
        always read and write the present.
        """
        clock = self._clock
        if tick is not None and not clock.tick - REWIND_TICKS <= tick <= clock.writing:
            raise ValueError(
                f"cannot rewind to tick {tick}: this is tick {clock.tick}, "
                f"and history reaches back {REWIND_TICKS}"
            )
        # A client's own entities are predicted, so their past is not the server's.
        return self._seen_at(tick, None if self.is_server else self._player)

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
        if event.callbacks:
            with self._seen_at(None, None):
                for callback in event.callbacks:
                    self._guard(callback, *args)

    def close(self) -> None:
        """Disconnect, deactivate every entity and release the transport."""
        if not self._closed:
            self._closed = True
            with self._operation():
                self._shut_down()
                self._run_cues()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # What each kind of world supplies.

    @abstractmethod
    def _advance(self, dt: float) -> None: ...

    @abstractmethod
    def _shut_down(self) -> None: ...

    @abstractmethod
    def _call(
        self, entity: Any, number: int, payload: bytes, to: Recipients
    ) -> None: ...

    @abstractmethod
    def _history_length(self, layout: Layout) -> int: ...

    def _setting_changed(self, entity: Any) -> None:
        raise NotImplementedError

    # Drawing.

    def _known_tick(self, entity: Entity) -> int:
        """Return the latest tick of which this world has news, on the entity's clock."""
        return self._clock.tick

    def _drawn_tick(self, entity: Entity) -> float:
        return self._clock.tick - 1 + self._clock.fraction

    def _drawn_values(self, entity: Entity, slots: list[int]) -> list[Any]:
        return values_at(entity, slots, self._drawn_tick(entity))

    def _run_cues(self) -> None:
        cues, self._cues = self._cues, []
        for cue in cues:
            entity, tick, callback = cue
            if self._closed or self._drawn_tick(entity) >= tick:
                self._guard(callback)
            else:
                self._cues.append(cue)

    # Running a game's code.

    def _guard(
        self, function: Callable[..., object], *args: Any, **keywords: Any
    ) -> None:
        try:
            function(*args, **keywords)
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        handled = False
        for callback in self.error.callbacks:
            try:
                callback(error)
                handled = True
            except Exception as second:
                logger().error("an error handler raised", exc_info=second)
        if self._raise_errors:
            self._unraised = self._unraised or [error]
        elif not handled:
            logger().error("a handler raised", exc_info=error)

    @contextmanager
    def _operation(self) -> Iterator[None]:
        """Run something whole and in the present, and only then raise a handler's error."""
        self._busy += 1
        try:
            with self._seen_at(None, None):
                yield
        finally:
            self._busy -= 1
        if self._unraised and not self._busy:
            raise self._unraised.pop()

    @contextmanager
    def _seen_at(self, tick: float | None, viewer: int | None) -> Iterator[None]:
        clock = self._clock
        outer = clock.rewound, clock.viewer
        clock.rewound, clock.viewer = tick, viewer
        try:
            yield
        finally:
            clock.rewound, clock.viewer = outer

    def _simulate(self) -> None:
        dt = self._clock.dt
        self.emit(self.before_tick, dt)
        for entity, hooks in list(self._tickers.items()):
            for hook in hooks:
                if entity._alive:
                    try:
                        hook(dt)
                    except Exception as error:
                        self._report(error)
        self.emit(self.after_tick, dt)

    def _handle(
        self, entity: Entity, number: int, sender: int | None, args: tuple[Any, ...]
    ) -> None:
        rpc, part, _ = entity._layout.procedures[number]
        target = entity._components[part.position]
        if rpc.handle_on is not Role.CLIENT:
            target = target._controller_
        self._guard(getattr(target, rpc.handler_name), sender, *args)
        if entity._events and (event := entity._events.get(("received", number))):
            self.emit(event, *args)

    def _create_inputs(self, entity: Entity) -> tuple[Any, ...]:
        """Ask each controller for its input. One that fails gives the default."""
        inputs = []
        for part, kind in zip(
            entity._layout.input_parts, entity._layout.inputs.parts, strict=True
        ):
            controller = entity._components[part.position]._controller_
            try:
                made = controller.create_input(self._clock.dt)
                inputs.append(
                    kind.checked(made, f"{type(controller).__name__}.create_input")
                )
            except Exception as error:
                self._report(error)
                inputs.append(kind.default)
        return tuple(inputs)

    def _process_inputs(self, entity: Entity, inputs: tuple[Any, ...]) -> None:
        for part, input in zip(entity._layout.input_parts, inputs, strict=True):
            if entity._alive:
                try:
                    entity._components[part.position]._controller_.process_input(
                        input, self._clock.dt
                    )
                except Exception as error:
                    self._report(error)
        entity._round_predictable()


def logger() -> Logger:
    import logging  # Loaded late: it is slow to import, and a good run never needs it.

    return logging.getLogger("autogen")
