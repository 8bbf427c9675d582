"""An entity, as a game sees it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from ..errors import RoleError, UsageError
from ..schema.roles import AUTHORITY_BIT, AUTONOMOUS_BIT, Role
from ..simulation.state import EntityState, OnDisconnect
from .prefab import Prefab, checked_priority

if TYPE_CHECKING:
    from .world import World

C = TypeVar("C")


class Entity:
    """Groups components under one id that every peer shares. `world.spawn` makes them."""

    __slots__ = ("__weakref__", "_state", "id", "prefab")

    def __init__(self, state: EntityState) -> None:
        self.id: int = state.id
        """The same on every peer, and never reused. A predicted spawn gets it when adopted."""
        self.prefab: Prefab = state.layout.prefab
        """What it was spawned from."""
        self._state = state

    @property
    def world(self) -> World:
        """The server or client that this copy lives in."""
        world: World = self._state.environment.world
        return world

    @property
    def owner(self) -> int | None:
        """The connection id of the player who owns it."""
        return self._state.owner

    @property
    def alive(self) -> bool:
        """False once it is removed from this world. Its last values can still be read."""
        return self._state.alive

    @property
    def role(self) -> Role:
        """What this copy is. A host's own player is the authority, and autonomous too."""
        return self._state.role

    @property
    def has_controllers(self) -> bool:
        """Whether it is simulated here: by the authority, its owner, or a client near it."""
        return bool(self._state.roles & (AUTHORITY_BIT | AUTONOMOUS_BIT))

    @property
    def always_relevant(self) -> bool:
        """Whether clients get it at any distance. Set it on the server."""
        return self._state.always_relevant

    @always_relevant.setter
    def always_relevant(self, value: bool) -> None:
        self._set("always_relevant", bool, value)

    @property
    def priority(self) -> float:
        """Its weight when a client's byte budget runs short. Set it on the server."""
        return self._state.priority

    @priority.setter
    def priority(self, value: float) -> None:
        self._set("priority", checked_priority, value)

    @property
    def on_disconnect(self) -> OnDisconnect:
        """What becomes of it when its owner leaves. Set it on the server.

        By default "despawn" if it was spawned with an owner, and otherwise "release".
        """
        return self._state.on_disconnect

    @on_disconnect.setter
    def on_disconnect(self, value: OnDisconnect) -> None:
        self._set("on_disconnect", _checked_on_disconnect, value)

    # mypy refuses an abstract class or a protocol as a `type`, but not as a callable.
    def find(self, cls: type[C] | Callable[..., C]) -> C | None:
        """Return the component of a generated or derived class, or None."""
        state = self._state
        position = state.layout.position_of(cls)
        found: C | None = None if position is None else state.components[position]
        return found

    def get(self, cls: type[C] | Callable[..., C]) -> C:
        """Return the component of a generated or derived class, which must be there."""
        found = self.find(cls)
        if found is None:
            pairs = zip(self._state.layout.entries, self._state.components, strict=True)
            present = [entry.name for entry, each in pairs if each is not None]
            raise UsageError(
                f"{self!r} has no {cls.__name__} here; it has {', '.join(present) or 'nothing'}. "
                "find() returns None for a component that may be absent"
            )
        return found

    def when_drawn(self, callback: Callable[[], object]) -> None:
        """Call `callback` once, when drawing catches up with what has happened so far.

        Drawing runs a little in the past, so an effect that is shown at once from a
        handler or a removal comes too early. It works on a removed entity too.
        """
        if not callable(callback):
            raise TypeError(f"when_drawn() takes a function, not {callback!r}")
        self._state.environment.when_drawn(self._state, callback)

    def __repr__(self) -> str:
        return repr(self._state)

    def _set(self, name: str, check: Callable[[C], C], value: C) -> None:
        state = self._state
        if not state.roles & AUTHORITY_BIT:
            raise RoleError(
                f"{name} is set on the server, not on {state.describe_role()}"
            )
        setattr(state, name, check(value))
        state.environment.setting_changed(state)


def _checked_on_disconnect(value: OnDisconnect) -> OnDisconnect:
    if value not in ("despawn", "release"):
        raise ValueError(f'on_disconnect is "despawn" or "release", not {value!r}')
    return value


def state_of(entity: Entity) -> EntityState:
    """Return the state behind an entity that a game has passed in."""
    return entity._state  # noqa: SLF001
