"""One peer's copy of a networked thing."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .component import Attached, Component, Controller, LocalComponent
from .errors import RoleError, UsageError
from .events import Event
from .freezing import Frozen
from .history import values_at
from .layout import SINCE, exists_on
from .ordering import name_of
from .prefab import checked_priority
from .roles import AUTHORITY_BIT, AUTONOMOUS_BIT, Role, role_bits

if TYPE_CHECKING:
    from .prefab import Prefab
    from .world import World

C = TypeVar("C")

OnDisconnect = Literal["despawn", "release"]
"""What becomes of an entity when its owner leaves."""


class Entity:
    """A set of components with one id on every peer. `world.spawn` makes them."""

    __slots__ = (
        "__weakref__",
        "_added",
        "_alive",
        "_always_relevant",
        "_born",
        "_components",
        "_dirty",
        "_events",
        "_history",
        "_layout",
        "_on_disconnect",
        "_owner",
        "_priority",
        "_retired",
        "_roles",
        "_rounded",
        "_sealed",
        "_thawed",
        "_values",
        "_world",
        "id",
        "prefab",
    )

    def __init__(
        self,
        world: World,
        id: int,
        prefab: Prefab,
        owner: int | None,
        roles: int,
        tick: int,
    ) -> None:
        self.id = id
        self.prefab = prefab
        self._world = world
        self._layout = prefab._layout
        self._owner = owner
        self._roles = roles
        self._born = tick
        self._alive = True
        self._added = False
        """Whether it lived to be announced by `entity_added`."""
        self._retired = False
        """True once the last hook has run."""
        self._values: list[Any] = [*self._layout.defaults, 1, tick]
        self._history: deque[Frozen] | None = None
        self._thawed: tuple[list[Any], list[Any], Frozen] | None = None
        """The two past states that were last read, and the later one's frozen form."""
        self._rounded: list[Any] | None = None
        self._dirty = 0
        """The slots written in this tick."""
        self._sealed = False
        """Whether the next write must call `_open`. Initial values need not."""
        self._events: dict[tuple[str, int], Event[*tuple[Any, ...]]] | None = None
        self._components: list[Any] = []
        self._always_relevant = prefab.always_relevant
        self._priority = prefab.priority
        self._on_disconnect: OnDisconnect = "release" if owner is None else "despawn"

    @property
    def world(self) -> World:
        return self._world

    @property
    def owner(self) -> int | None:
        """The connection id of the player who owns it."""
        return self._owner

    @property
    def alive(self) -> bool:
        """False once it is removed from this world. Its last values can still be read."""
        return self._alive

    @property
    def role(self) -> Role:
        """What this copy is. A host's own player is the authority, and autonomous too."""
        return next(role for role in Role if self._roles & role_bits(role))

    @property
    def always_relevant(self) -> bool:
        """Whether clients get it at any distance. Set it on the server."""
        return self._always_relevant

    @always_relevant.setter
    def always_relevant(self, value: bool) -> None:
        self._require_authority("always_relevant")
        self._always_relevant = bool(value)
        self._world._setting_changed(self)

    @property
    def priority(self) -> float:
        """Its weight when a client's byte budget runs short. Set it on the server."""
        return self._priority

    @priority.setter
    def priority(self, value: float) -> None:
        self._require_authority("priority")
        self._priority = checked_priority(value)
        self._world._setting_changed(self)

    @property
    def on_disconnect(self) -> OnDisconnect:
        """By default "despawn" if it was spawned with an owner, and otherwise "release"."""
        return self._on_disconnect

    @on_disconnect.setter
    def on_disconnect(self, value: OnDisconnect) -> None:
        self._require_authority("on_disconnect")
        if value not in ("despawn", "release"):
            raise ValueError(f'on_disconnect is "despawn" or "release", not {value!r}')
        self._on_disconnect = value
        self._world._setting_changed(self)

    def find(self, cls: type[C]) -> C | None:
        """Return the component of a generated or derived class, or None."""
        position = self._layout.position_of(cls)
        found: C | None = None if position is None else self._components[position]
        return found

    def get(self, cls: type[C]) -> C:
        """Return the component of a generated or derived class, which must be there."""
        found = self.find(cls)
        if found is None:
            present = [name_of(type(c)) for c in self._components if c is not None]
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
        world = self._world
        if world._closed:
            world._guard(callback)
        elif not world.is_replaying:
            tick = max(self._values[SINCE], world._known_tick(self))
            world._cues.append((self, tick, callback))

    def __repr__(self) -> str:
        return f"<Entity {self.id} {self.prefab.name!r}>"

    # Building.

    def _bind(self, *, server: bool, client: bool) -> None:
        """Create the components, and the controllers if this role has them."""
        layout = self._layout
        self._components = [None] * len(layout.entries)
        for position, (cls, _, _) in enumerate(layout.entries):
            if issubclass(cls, LocalComponent) and exists_on(
                cls, server=server, client=client
            ):
                self._components[position] = local = object.__new__(cls)
                local._entity_ = self
        for part in layout.parts:
            component = part.cls._create_(self, part)
            component._clock_ = self._world._clock
            component._controller_ = None
            self._components[part.position] = component
        if self._roles & (AUTHORITY_BIT | AUTONOMOUS_BIT):
            self._bind_controllers()

    def _bind_controllers(self) -> None:
        for part in self._layout.parts:
            component: Component = self._components[part.position]
            controller = component._controller_ = part.controller_cls._create_(
                self, part
            )
            controller._component_ = component
            controller._roles_ = self._roles

    def _unbind_controllers(self) -> None:
        for controller in list(self._controllers()):
            controller._roles_ = 0
            controller._component_._controller_ = None

    def _controllers(self) -> Iterator[Controller]:
        return (member for member in self._members() if isinstance(member, Controller))

    def _members(self) -> Iterator[Attached]:
        """Yield each component and then its controller, in activation order."""
        for component in self._components:
            if component is not None:
                yield component
                if (
                    isinstance(component, Component)
                    and component._controller_ is not None
                ):
                    yield component._controller_

    def _seal(self) -> None:
        """End the initial state: later writes are changes."""
        self._dirty = 0
        self._sealed = True

    # Writing.

    def _store(self, slot: int, value: object) -> None:
        if value != self._values[slot]:
            if self._sealed:
                self._open()
            self._dirty |= 1 << slot
            self._values[slot] = value

    def _open(self) -> None:
        """Prepare for a write: keep the past, and join the lists of what has changed."""
        world = self._world
        self._sealed = False
        if not self._dirty:
            self._remember()[SINCE] = world._clock.writing
            world._changed.append(self)
        elif world._proximity:
            # A query has sealed it again, to hear of any further move in this tick.
            world._proximity.moved.append(self)

    def _remember(self) -> list[Any]:
        """Add the values to the history, and return them to be changed."""
        values, history = self._values, self._history
        if history is None:
            length = self._world._history_length(self._layout)
            history = self._history = deque(maxlen=length)
        history.append(self._layout.freeze(values))
        if self._events is not None:
            self._world._notices.note(self, values.copy())
        return values

    def _before(self) -> list[Any]:
        """Return the values as they were before the latest tick that changed them."""
        assert self._history
        return self._layout.thaw(self._history[-1])

    def _round_predictable(self) -> None:
        """Bring this tick's predictable writes to wire precision, as both ends must."""
        values, dirty = self._values, self._dirty
        if values == self._rounded:
            return
        for slot, rounded in self._layout.rounded:
            if dirty >> slot & 1:
                values[slot] = rounded(values[slot])
        self._rounded = values.copy()

    # Reading.

    def _rewound_value(self, slot: int) -> Any:
        clock = self._world._clock
        if clock.rewound is None or (
            clock.viewer is not None and clock.viewer == self._owner
        ):
            return self._values[slot]
        return values_at(self, (slot,), clock.rewound)[0]

    def _visible_value(self, slot: int) -> Any:
        """Return a slot as its component reads it."""
        if self._layout.rewindable >> slot & 1:
            return self._rewound_value(slot)
        return self._values[slot]

    def _event(self, kind: str, index: int) -> Event[*tuple[Any, ...]]:
        if self._events is None:
            self._events = {}
            if self._dirty and self._history:
                self._world._notices.note(self, self._before())
        event = self._events.get((kind, index))
        if event is None:
            event = self._events[kind, index] = Event()
        return event

    def _describe_role(self) -> str:
        return f"the {self.role.value} copy of {self!r}"

    def _gone_error(self, rpc: str) -> RoleError:
        return RoleError(f"{rpc} cannot be called: {self!r} is no longer in this world")

    def _require_authority(self, name: str) -> None:
        if not self._roles & AUTHORITY_BIT:
            raise RoleError(
                f"{name} is set on the server, not on {self._describe_role()}"
            )
