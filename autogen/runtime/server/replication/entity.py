"""An entity on a server, with the ticks at which its values last changed.

Each slot has a *stamp*: the tick of its last change. From the stamps, the server can
say what changed since any tick. So the entity keeps nothing for each client.

A moving entity writes the same slots tick after tick. Such a *steady* mask is not
stamped again each time: the stamp of its slots is understood to be `published`.
"""

from typing import Any, NamedTuple

from ...facades.entity import Entity
from ...limits import CHANGE_WINDOW
from ...prefabs.layout import Layout
from ...prefabs.values import slots_in
from ...protocol.fields import pack_fields, pack_state
from ...protocol.records import MAX_AGE, RunCodec, codec_for, id_width
from ...schema.roles import AUTHORITY_BIT
from ...simulation.drafts import frozen
from ...simulation.state import EntityState, Environment
from ...values import INVALID_ENTITY_ID
from ...wire import MapOf
from .cell import Cell
from .stamps import IndexStamps, KeyStamps

_LARGEST_KEPT = 256


class Changes(NamedTuple):
    """Lists what a record that starts from some tick has to carry."""

    mask: int
    needs: int
    """The tick of the newest change that is left out, or 0."""
    elements: dict[int, list[Any]]
    """The indices or keys that changed, for each container that need not go whole."""


_Memo = tuple[tuple[int, bool], Changes, RunCodec, tuple[bytes, bytes]]


class LastInput(NamedTuple):
    """Holds the inputs that an entity last ran, for the clients that predict it."""

    owner: int
    tick: int
    payload: bytes


class ServerEntity(EntityState):
    """Adds to an entity's state what the server needs to replicate it."""

    __slots__ = (
        "_element_stamps",
        "_memo",
        "_public_state",
        "_stamps",
        "cell",
        "codec",
        "heads",
        "last_input",
        "needs",
        "number",
        "owned_since",
        "parent",
        "published",
        "steady",
    )

    facade: Entity
    # These two describe the latest record that was encoded for all clients.
    codec: RunCodec
    heads: tuple[bytes, bytes]

    def __init__(
        self,
        environment: Environment,
        id: int,
        layout: Layout,
        number: int,
        owner: int | None,
        roles: int,
        cell: Cell,
    ) -> None:
        tick = environment.clock.writing
        super().__init__(environment, id, layout, owner, roles, tick)
        self.facade = Entity(self)
        self.number = number
        """Its prefab's number on the wire."""
        self.cell = cell
        self.parent: int | None = None
        """The parent's id, as it was when interest last placed the entity."""
        self.owned_since = 0
        """The tick of the last change of owner."""
        self.last_input: LastInput | None = None
        self._stamps: dict[int, int] | None = None
        self._element_stamps: dict[int, IndexStamps | KeyStamps] | None = None
        self.steady = 0
        self.published = 0
        """The last tick at which something changed that every client sees."""
        self.needs = 0
        """The tick of the newest change that the shared record leaves out."""
        self._public_state = -1, b""
        """A value of `published`, and what `public_state` gave then."""
        self._memo: _Memo | None = None
        """An audience, and its record of nothing but the steady slots."""

    def obeys(self, player: int) -> bool:
        """Return whether this is the authority, and a player is its owner."""
        return self.owner == player and bool(self.roles & AUTHORITY_BIT)

    def named_parent(self) -> int | None:
        """Return the id that the parent property holds now, if it names an entity."""
        slot = self.layout.parent
        parent: int = INVALID_ENTITY_ID if slot is None else self.values[slot]
        return None if parent == INVALID_ENTITY_ID else parent

    def stamp(self, dirty: int, tick: int) -> Changes | None:
        """Stamp a tick's writes. Return what the shared record carries, if one is due."""
        layout = self.layout
        stamps = self.current_stamps()
        self.steady, self._memo = 0, None
        for slot in slots_in(dirty):
            stamps[slot] = tick
            if layout.containers >> slot & 1:
                self._stamp_elements(slot, tick)
        if not dirty & layout.public:
            return None
        changes = self.changes_since(tick - CHANGE_WINDOW, layout.public)
        self.needs = changes.needs
        if not self.published or changes.mask != self.codec.mask:
            width = id_width(self.id)
            self.codec = codec = codec_for(layout, changes.mask, width, layout.compact)
            self.heads = codec.heads(self.number)
        if changes.mask == dirty & layout.public and not dirty & layout.containers:
            self.steady = dirty
        return changes

    def current_stamps(self) -> dict[int, int]:
        """Return the stamp of each slot that has ever changed."""
        stamps = self._stamps
        if stamps is None:
            stamps = self._stamps = {}
        if self.steady:
            for slot in slots_in(self.steady):
                stamps[slot] = self.published
        return stamps

    def _stamp_elements(self, slot: int, tick: int) -> None:
        assert self.history
        old, new = frozen(self.history.latest()[slot]), self.values[slot]
        if self._element_stamps is None:
            self._element_stamps = {}
        if slot not in self._element_stamps:
            kind = self.layout.properties[slot].container
            assert kind
            self._element_stamps[slot] = (
                KeyStamps(kind)
                if isinstance(kind, MapOf)
                else IndexStamps(kind, len(old))
            )
        self._element_stamps[slot].stamp(old, new, tick)

    def last_change(self, audience: int) -> int:
        """Return the tick at which any slot in `audience` last changed, or 0."""
        stamps = self.current_stamps().items()
        return max((stamp for slot, stamp in stamps if audience >> slot & 1), default=0)

    def changes_since(self, since: int, audience: int) -> Changes:
        """Return which of the slots in `audience` have changed after a tick."""
        mask = needs = 0
        elements = {}
        for slot, stamp in self.current_stamps().items():
            if not audience >> slot & 1:
                continue
            if stamp <= since:
                if stamp > needs:
                    needs = stamp
                continue
            mask |= 1 << slot
            if self._element_stamps and slot in self._element_stamps:
                stamps = self._element_stamps[slot]
                if since < self.owned_since and self._has_secret_keys(slot):
                    continue
                changed, left_out = stamps.changed_since(since)
                if changed is not None:
                    elements[slot], needs = changed, max(needs, left_out)
        return tuple.__new__(Changes, (mask, needs, elements))

    def _has_secret_keys(self, slot: int) -> bool:
        """Return whether a list of removed keys could show an owner what the last one had."""
        is_map = isinstance(self.layout.properties[slot].type, MapOf)
        return is_map and bool(self.layout.hidden >> slot & 1)

    def record(self, codec: RunCodec, changes: Changes, tick: int) -> bytes:
        """Encode some changes as a record."""
        age = min(tick - changes.needs, MAX_AGE) if changes.needs else 0
        if not codec.has_containers:
            return codec.pack(self.id, age, self.values)
        mask, _, elements = changes
        fields = pack_fields(self.layout, self.values, mask, elements, codec.compact)
        return codec.prefix.pack(self.id, age) + fields

    def own_section(
        self, since: int, audience: int, is_owners: bool, tick: int, gap: int
    ) -> bytes:
        """Return a section for one client, which brings its copy from `since` to now.

        `gap` is how many ticks may pass between two records of an entity that keeps moving.
        """
        if tick - since >= MAX_AGE:
            since = 0  # A record's age cannot say that much, so nothing is left out.
        memo, key = self._memo, (audience, is_owners)
        if memo and memo[0] == key and memo[1].needs <= since < self.published:
            _, changes, codec, heads = memo
        else:
            changes = self.changes_since(since, audience)
            compact = 0 if is_owners else self.layout.compact
            codec = codec_for(self.layout, changes.mask, id_width(self.id), compact)
            heads = codec.heads(self.number)
            if self.steady and changes.mask == self.steady & audience:
                self._memo = key, changes, codec, heads
        head = heads[self.published >= tick - gap]
        return head + b"\1" + self.record(codec, changes, tick)

    def public_state(self) -> bytes:
        """Return the whole state for those who only watch.

        Scenery enters some player's view in every tick, so a small state is kept.
        """
        published, state = self._public_state
        if published != self.published or self.dirty:
            state = pack_state(self.layout, self.as_seen(), self.layout.public)
            if len(state) <= _LARGEST_KEPT and not self.dirty:
                self._public_state = self.published, state
        return state

    def as_seen(self) -> list[Any]:
        """Return the values that those who only watch must have: some are rounded further."""
        if not self.layout.compact:
            return self.values
        values = self.values.copy()
        for slot in slots_in(self.layout.compact):
            values[slot] = self.layout.seen_as[slot].round(values[slot])
        return values
