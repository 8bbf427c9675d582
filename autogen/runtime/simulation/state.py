"""One peer's state of one entity: its values, their past, and its components.

All of an entity's network properties are one list, `values`, which its components share.
Two rules keep replication, rewind and change events in step:

- Nothing changes `values` without calling `begin_write` or `begin_change` first, once the
  entity is active. That saves the past and enters the entity in the tick's log.
- A value in the list never changes. It is replaced, so anyone may keep it. While a
  container is being edited, its value is a `Revision`, which is cheap to replace and
  reads as the tuple or map that it stands for (see `drafts.py`). Call `frozen` on a value
  before you give it to the game.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..errors import RoleError
from ..events import Event
from ..prefabs.layout import SINCE, Layout
from ..rewind.history import History
from ..rewind.packed import PackedHistory
from ..rewind.snapshots import snapshot_codec
from ..schema.roles import CLIENT_BIT, Role, role_bits
from .changes import ChangeLog
from .clock import Clock
from .drafts import Draft
from .replies import PendingReply

OnDisconnect = Literal["despawn", "release"]
"""What becomes of an entity when its owner leaves."""
Recipients = int | Iterable[int] | None
"""The connection ids that an Authority-to-Client call is for. None means everyone."""
AnyEvent = Event[*tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Environment:
    """Gives an entity what it needs from the server or client that it lives on."""

    world: Any
    """The World that the game holds."""
    clock: Clock
    changes: ChangeLog[Any]
    history_length: Callable[[Layout], int]
    send_rpc: Callable[[Any, int, bytes, Recipients, int | None], PendingReply | None]
    """Takes the entity, the RPC's number, its arguments, `to` and `sender`."""
    drawn_values: Callable[[Any, list[int]], list[Any]]
    when_drawn: Callable[[Any, Callable[[], object]], None]
    setting_changed: Callable[[Any], None] = lambda entity: None
    """Hears of a new `always_relevant`, `priority` or `on_disconnect`."""


class EntityState:
    """Holds all that a server and a client both keep for an entity."""

    __slots__ = (
        "_rounded",
        "alive",
        "always_relevant",
        "born",
        "components",
        "dirty",
        "environment",
        "events",
        "facade",
        "history",
        "id",
        "is_retired",
        "layout",
        "logs_next_write",
        "on_disconnect",
        "owner",
        "predicted_by",
        "priority",
        "roles",
        "values",
        "was_announced",
    )

    facade: Any
    """The Entity that the game holds."""

    def __init__(
        self,
        environment: Environment,
        id: int,
        layout: Layout,
        owner: int | None,
        roles: int,
        tick: int,
    ) -> None:
        self.environment = environment
        self.id = id
        self.layout = layout
        self.owner = owner
        self.roles = roles
        self.born = tick
        self.alive = True
        self.was_announced = False
        """Whether it lived to be announced by `entity_added`."""
        self.is_retired = False
        """True once its last hook has run."""
        self.values: list[Any] = [*layout.defaults, 1, tick]
        self.history: History | None = None
        self.dirty = 0
        """The slots written in this tick."""
        self.logs_next_write = False
        """Whether the next write is entered in the change log. Initial values are not."""
        self.events: dict[tuple[str, int], AnyEvent] | None = None
        self.components: list[Any] = []
        """In activation order. A LocalComponent that does not run here is None."""
        self.always_relevant: bool = layout.prefab.always_relevant
        self.priority: float = layout.prefab.priority
        self.on_disconnect: OnDisconnect = "release" if owner is None else "despawn"
        self.predicted_by: Container[int] = ()
        """The players who predict it without owning it, and so see it in the present."""
        self._rounded: list[Any] | None = None

    def __repr__(self) -> str:
        return f"<Entity {self.id} {self.layout.prefab.name!r}>"

    def enter(self) -> None:
        """Begin to live in the world. From here on its writes are changes."""
        self.mark_clean()

    def retire(self) -> None:
        """Note that its last hook has run."""
        self.is_retired = True

    # Writing.

    def store(self, slot: int, value: object) -> None:
        """Write a value that has been checked, and mark it dirty if it differs."""
        if value != self.values[slot]:
            self.begin_write(slot)
            self.values[slot] = value

    def copy_in(self, slot: int, value: object) -> None:
        """Take a value from another copy of the entity, down to the sign of a zero."""
        if not self.layout.properties[slot].type.identical(value, self.values[slot]):
            self.begin_write(slot)
        self.values[slot] = value

    def open_draft(self, slot: int) -> Draft:
        """Return the draft through which a container is edited."""
        kind = self.layout.properties[slot].container
        assert kind
        return self.environment.changes.drafts.open(kind, self.values, slot)

    def begin_write(self, slot: int) -> None:
        """Mark a slot dirty before a write on this peer. The tick's first one saves the past."""
        if not self.logs_next_write:
            self.dirty |= 1 << slot
            return
        self.logs_next_write = False
        environment, history = self.environment, self.history
        if self.dirty:
            environment.changes.unread.append(self)
        elif history is None or self.events is not None:
            self.begin_change()[SINCE] = environment.clock.writing
            environment.changes.changed.setdefault(self)
        else:
            # The same for the usual case, without the cost of a call.
            save, values, changes = history.save, self.values, environment.changes
            save(history, values)
            values[SINCE] = environment.clock.writing
            changes.changed[self] = None
            changes.unread.append(self)
        self.dirty |= 1 << slot

    def begin_update(self, slots: Iterable[int] | None = None) -> None:
        """Prepare for values from another peer, which `on_replicated` will hear of.

        A server names the slots, so that its own writes to the others are left out.
        """
        if self.layout.hooks["on_replicated"]:
            properties = self.layout.properties
            before = self.environment.changes.received.setdefault(self, {})
            for slot in range(len(properties)) if slots is None else slots:
                if self.roles & properties[slot].readers:
                    before.setdefault(slot, self.values[slot])

    def begin_change(self) -> list[Any]:
        """Save the past and log the change. Return the values, to be changed."""
        history, changes, values = self.history, self.environment.changes, self.values
        if history is None:
            history = self.history = self.new_history(values)
        save = history.save  # Python 3.11 calls a local faster than a slot.
        save(history, values)
        if self.events is not None and changes.changed.get(self) is None:
            self.announce_from(values)
        changes.unread.append(self)
        return values

    def announce_from(self, before: list[Any]) -> None:
        """Log the values that this tick's change events are measured from."""
        pack = snapshot_codec(self.layout).pack
        self.environment.changes.changed[self] = pack(before)

    def new_history(self, values: list[Any]) -> History:
        """Return an empty history, in which these values are about to be saved."""
        length = self.environment.history_length(self.layout)
        return PackedHistory(self.layout, length, values)

    def mark_clean(self) -> None:
        """Forget what is dirty, so that the next write starts a new change."""
        self.dirty = 0
        self.logs_next_write = True

    def round_predictable(self) -> None:
        """Bring this tick's predictable writes to wire precision, as both ends must."""
        values, dirty = self.values, self.dirty
        if values == self._rounded:
            return
        for slot, rounded in self.layout.rounded:
            if dirty >> slot & 1:
                values[slot] = rounded(values[slot])
        self._rounded = values.copy()

    # Reading.

    def values_at(self, slots: Sequence[int], tick: float) -> list[Any]:
        """Return some of one component's slots as they were at a tick."""
        values = self.values
        if values[SINCE] <= tick or self.history is None:
            return list(map(values.__getitem__, slots))
        return self.history.values_at(values, slots, tick)

    def rewound_value(self, slot: int) -> Any:
        """Return a slot at the moment to which the world is rewound."""
        rewind, values = self.environment.clock.rewind, self.values
        tick, viewer = rewind.tick, rewind.viewer
        if tick is None or (
            viewer is not None and (viewer == self.owner or viewer in self.predicted_by)
        ):
            return values[slot]
        # A player saw what the wire had rounded, and has predicted with that.
        as_sent = viewer is not None and bool(
            self.layout.rounded_for_viewers >> slot & 1
        )
        if values[SINCE] <= tick or self.history is None:
            value = values[slot]
            return self.layout.seen_as[slot].round(value) if as_sent else value
        return self.history.values_at(values, (slot,), tick, as_sent)[0]

    def visible_value(self, slot: int) -> Any:
        """Return a slot as its component reads it."""
        if self.layout.rewindable >> slot & 1:
            return self.rewound_value(slot)
        return self.values[slot]

    def event(self, kind: str, index: int) -> AnyEvent:
        """Return a slot's "changed", "resized" or "removed" event, or an RPC's "received"."""
        if self.events is None:
            self.events = {}
            # A first listener hears of this tick's writes.
            if self.dirty and self.history:
                self.announce_from(self.history.latest())
        event = self.events.get((kind, index))
        if event is None:
            event = self.events[kind, index] = Event()
        return event

    def members(self) -> Iterator[Any]:
        """Yield each component and then its controller, in activation order."""
        for component in self.components:
            if component is not None:
                yield component
                # A client's controller for another's entity only steps it.
                if component._controller_ is not None and not self.roles & CLIENT_BIT:
                    yield component._controller_

    def controllers(self) -> Iterator[Any]:
        """Yield the controllers that this copy has, in activation order."""
        for component in self.components:
            if component is not None and component._controller_ is not None:
                yield component._controller_

    # Roles.

    @property
    def role(self) -> Role:
        """The first of this copy's roles."""
        if self.roles & CLIENT_BIT:
            return Role.CLIENT
        return next(role for role in Role if self.roles & role_bits(role))

    def describe_role(self) -> str:
        """Name this copy for an error message."""
        return f"the {self.role.value} copy of {self!r}"

    def gone_error(self, rpc: str) -> RoleError:
        """Return the error for an RPC that is called after the entity's removal."""
        return RoleError(f"{rpc} cannot be called: {self!r} is no longer in this world")
