"""Saving a server's entities, and loading them.

A load decodes, converts and checks everything before it touches the world. So it is all
or nothing.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ..catalog import Catalog
from ..descriptions.conversion import same
from ..descriptions.reader import read_description
from ..prefabs.values import slots_in
from ..saves.entity_ids import id_replacer
from ..saves.file import ENTITY, SavedEntity, pack_save, read_save
from ..saves.state import pack_values
from ..saves.upgrade import Converters, Plan, Upgrade
from ..schema.roles import AUTHORITY_BIT
from ..simulation.clock import Clock
from ..wire import varint
from .replication.entity import ServerEntity
from .spawner import Spawner


class Loaded(NamedTuple):
    """Says what `server.load` has done."""

    ids: Mapping[int, int]
    """Each entity's new id, by the id that it had when it was saved."""
    dropped: tuple[str, ...]
    """What the save held and this build has no place for, in words."""


class Saver:
    """Turns a server's entities into bytes, and bytes into new entities."""

    def __init__(
        self,
        catalog: Catalog,
        entities: Mapping[int, ServerEntity],
        clock: Clock,
        spawner: Spawner,
    ) -> None:
        self._catalog = catalog
        self._entities = entities
        self._clock = clock
        self._spawner = spawner
        # A game that saves each player apart meets the same few descriptions again and again.
        self._read_description = lru_cache(16)(read_description)
        self._describe = lru_cache(16)(catalog.describe)

    def save(self, chosen: Collection[ServerEntity] | None) -> bytes:
        """Encode some entities with their children, or all that this server decides for."""
        entities = [
            e for e in self._entities.values() if e.alive and e.roles & AUTHORITY_BIT
        ]
        if chosen is not None:
            entities = _with_children(chosen, entities)
        layouts = sorted(
            {entity.layout for entity in entities}, key=lambda each: each.name
        )
        prefabs = {
            layout: (number, slots_in(layout.mask(lambda prop: prop.saved)))
            for number, layout in enumerate(layouts)
        }
        with self._clock.rewind.at(None):
            records = [_pack(entity, *prefabs[entity.layout]) for entity in entities]
        return pack_save(self._describe(tuple(layouts)), self._clock.time, records)

    def load(
        self, data: bytes, owners: Mapping[int, int], converters: Converters
    ) -> Loaded:
        """Spawn the entities of a save."""
        save = read_save(data, self._read_description)
        upgrade = Upgrade(save.description, self._catalog, converters)
        loadable = {each.id for each in save.entities if each.layout in upgrade.plans}
        kept = []
        for saved in save.entities:
            stored = saved.values if saved.parent in loadable else saved.detached
            if (values := upgrade.values(saved.layout, stored)) is not None:
                kept.append((saved, values))
        new_ids = self._spawner.take_ids(len(kept))
        ids = {saved.id: id for (saved, _), id in zip(kept, new_ids, strict=True)}
        if self._clock.tick == 0:
            self._clock.set_time(save.time)
        loaders = {stored: _Loader(plan, ids) for stored, plan in upgrade.plans.items()}
        entities = []
        for saved, values in kept:
            loader = loaders[saved.layout]
            owner = owners.get(saved.owner) if saved.owner else None
            entity = self._spawner.create(ids[saved.id], loader.layout, owner)
            entities.append((entity, loader.fill(entity, saved, values)))
        offset = self._clock.time - save.time
        # Rounding alone must not move the times that components keep.
        self._spawner.spawn_loaded(entities, offset if abs(offset) > 1e-6 else 0.0)
        return Loaded(ids, upgrade.dropped)


class _Loader:
    """Gives the new entities of one prefab what was saved."""

    def __init__(self, plan: Plan, ids: Mapping[int, int]) -> None:
        self.layout = layout = plan.layout
        self._mask = sum(1 << slot for _, slot, _ in plan.steps)
        self._replacers = [
            (slot, replace)
            for slot in slots_in(self._mask)
            if (replace := id_replacer(layout.properties[slot].type, ids)) is not same
        ]

    def fill(self, entity: ServerEntity, saved: SavedEntity, values: list[Any]) -> int:
        """Set an entity's values and settings. Return the slots that came from the save."""
        for slot, replace in self._replacers:
            values[slot] = replace(values[slot])
        for slot, value in enumerate(values):
            entity.values[slot] = value
        entity.always_relevant, entity.priority = saved.always_relevant, saved.priority
        entity.on_disconnect = "release" if saved.stays_on_disconnect else "despawn"
        return self._mask


def _with_children(
    chosen: Iterable[ServerEntity], entities: Sequence[ServerEntity]
) -> list[ServerEntity]:
    """Return the chosen entities and all below them, in the order of `entities`."""
    children: dict[int | None, list[ServerEntity]] = {}
    for entity in entities:
        children.setdefault(entity.named_parent(), []).append(entity)
    found = list(chosen)
    for entity in found:
        found += children.pop(entity.id, ())
    wanted = set(found)
    return [entity for entity in entities if entity in wanted]


def _pack(entity: ServerEntity, number: int, slots: Sequence[int]) -> bytes:
    layout, parent = entity.layout, entity.named_parent()
    stays = entity.on_disconnect == "release"
    head = ENTITY.pack(
        entity.id,
        number,
        entity.owner or 0,
        entity.always_relevant,
        entity.priority,
        stays,
    )
    record = head + pack_values(layout, entity.values, slots)
    if not parent:
        return record + varint(0)
    return record + varint(parent) + pack_values(layout, _detached(entity), slots)


def _detached(child: ServerEntity) -> list[Any]:
    """Return the values that keep a child where it is, if it loses its parent."""
    layout, values = child.layout, child.values.copy()
    assert layout.spatial
    spatial = child.components[layout.spatial.position]
    for name, value in spatial.detached_values().items():
        slot = layout.spatial.slot(name)
        # A quantised position may not reach that far, and then stays as it is.
        with suppress(ValueError):
            values[slot] = layout.properties[slot].type.check(value)
    return values
