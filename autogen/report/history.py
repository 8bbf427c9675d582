"""Collects every value, RPC and correction, in *chunks* of ticks. `page/chunk.js` reads one.

A chunk stands alone: it starts with all the values that hold at its first tick. It has a
*life* for each entity, and a life has a *column* of changes for each property.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from autogen.runtime.descriptions.description import Description
from autogen.runtime.prefabs.values import slots_in
from autogen.runtime.recording.scene import RecordedEntity
from autogen.runtime.recording.ticks import Called, RecordedCorrection
from autogen.runtime.simulation.lifecycle import Removal

from .blobs import pack_blob
from .limits import MAX_CHUNK_SIZE, TooLargeError
from .values import Form, as_text, form_of

# A chunk of this many changes inflates within a few frames.
CHUNK_CHANGES = 150_000
# But in a large world at rest, the starting values must not be most of the page.
_CHANGES_FOR_EACH_STARTING_VALUE = 4
_CHARACTERS_IN_A_CHANGE = 16
_CARRIED = 0
"""The stamp of a value that is no news. A change's stamp is its tick's index + 1."""


class _Life:
    """Holds one entity's columns: one for each slot, then its owner, then `is_predicted`."""

    __slots__ = ("born", "columns", "died", "forms", "id", "latest", "prefab")

    def __init__(
        self, entity: RecordedEntity, prefab: int, forms: list[Form | None]
    ) -> None:
        self.id, self.prefab, self.forms = entity.id, prefab, forms
        self.born: int | None = None
        self.died: int | None = None
        self.latest = list(entity.values)
        self.columns: list[tuple[list[int], list[Any]]] = [([], []) for _ in forms]
        """Stamps, and their values."""


class History:
    """Listens to a scene, and gives what it has heard as chunks. It may raise TooLargeError."""

    def __init__(self, description: Description) -> None:
        self.index = 0
        """The report's tick that is being heard."""
        self.adoptions: list[tuple[int, str, str]] = []
        """Of all chunks: when a predicted spawn got the server's id, and its two ids."""
        self._numbers = {each: n for n, each in enumerate(description.layouts)}
        self._forms = {
            each: [*(form_of(p.type) for p in each.properties), None, None]
            for each in description.layouts
        }
        self._living: dict[RecordedEntity, _Life] = {}
        self._lives: list[_Life] = []
        self._calls: list[object] = []
        self._corrections: list[object] = []
        self._first = self._size = self._starting_size = 0

    @property
    def is_full(self) -> bool:
        """Whether it is time to `take` a chunk."""
        least = _CHANGES_FOR_EACH_STARTING_VALUE * self._starting_size
        enough = self._starting_size + max(CHUNK_CHANGES, least)
        return self._size >= min(enough, MAX_CHUNK_SIZE * 3 // 4)

    def start(self, index: int, entities: Iterable[RecordedEntity]) -> None:
        """Begin a chunk at a tick, with the entities that exist before it."""
        self._living, self._lives, self._calls, self._corrections = {}, [], [], []
        self._first, self._size = index, 0
        for entity in entities:
            self._begin(entity, news=0)
        self._starting_size = self._size

    def take(self) -> bytes:
        """Return the chunk as a blob."""
        lives = []
        texts: list[object] = []
        stamps: list[int] = []
        floats: defaultdict[Form, list[Any]] = defaultdict(list)
        for life in self._lives:
            counts = [len(each) for each, _ in life.columns]
            lives.append((str(life.id), life.prefab, life.born, life.died, counts))
            for form, (when, values) in zip(life.forms, life.columns, strict=True):
                stamps += when
                (floats[form] if form else texts).extend(values)
        tables = {"stamps": np.array(stamps, np.uint32).reshape(-1, 1)}
        for form, values in floats.items():
            flat = values if form.parts == 1 else chain.from_iterable(values)
            numbers = np.fromiter(flat, form.dtype, len(values) * form.parts)
            tables[form.name] = numbers.reshape(-1, form.parts)
        facts = {"calls": self._calls, "corrections": self._corrections}
        return pack_blob({"lives": lives, "texts": texts, **facts}, tables)

    def changed(self, entity: RecordedEntity, slots: Sequence[int] | None) -> None:
        """Hear of new values."""
        life, values, stamp = self._living.get(entity), entity.values, self.index + 1
        if life is None:
            layout = entity.layout
            news = layout.not_default(values, range(len(values)))
            self._begin(entity, news).born = self.index
            return
        if slots is None:
            slots = range(len(values))
            self._note_role(entity, life, stamp)
        # A server repeats a value until it is acknowledged, and that is no change.
        self._note(entity, life, _differing(entity, life.latest, slots), stamp)

    def removed(self, entity: RecordedEntity, reason: Removal | None = None) -> None:
        """Hear that an entity has gone."""
        self._living.pop(entity).died = self.index

    def renumbered(self, entity: RecordedEntity) -> None:
        """Hear that a predicted spawn has the server's id."""
        before = self._living[entity]
        self.removed(entity)
        self.adoptions.append((self.index, str(before.id), str(entity.id)))
        changed = _differing(entity, before.latest, range(len(entity.values)))
        self._begin(entity, sum(1 << slot for slot in changed)).born = self.index

    def called(self, entity: RecordedEntity, called: Called) -> None:
        """Hear of an RPC."""
        id, layout, number, args, _ = called.call
        texts = list(map(as_text, layout.rpcs[number].arguments.parts, args))
        to = None if called.to is None else list(map(str, called.to))
        prefab = self._numbers[layout]
        self._calls.append((self.index, str(id), prefab, number, texts, to))
        self._count(4, sum(map(len, texts)))

    def corrected(self, correction: RecordedCorrection) -> None:
        """Hear of a wrong prediction."""
        id, layout, replayed, cause, differences = correction
        pairs = []
        for slot, *values in differences:
            kind = layout.properties[slot].type
            texts = [as_text(kind, each, exact=True) for each in values]
            pairs.append((slot, *texts))
            self._count(4, sum(map(len, texts)))
        prefab = self._numbers[layout]
        self._corrections.append((self.index, str(id), prefab, replayed, cause, pairs))

    def _begin(self, entity: RecordedEntity, news: int) -> _Life:
        layout = entity.layout
        life = _Life(entity, self._numbers[layout], self._forms[layout])
        self._living[entity] = life
        self._lives.append(life)
        others = (1 << len(entity.values)) - 1 & ~news
        self._note(entity, life, slots_in(news), self.index + 1)
        self._note(entity, life, slots_in(others), _CARRIED)
        self._note_role(entity, life, _CARRIED)
        return life

    def _note(
        self, entity: RecordedEntity, life: _Life, slots: Sequence[int], stamp: int
    ) -> None:
        self._size += len(slots)
        for slot in slots:
            value = life.latest[slot] = entity.values[slot]
            if not life.forms[slot]:
                value = as_text(entity.layout.properties[slot].type, value)
                self._count(0, len(value))
            stamps, values = life.columns[slot]
            stamps.append(stamp)
            values.append(value)

    def _note_role(self, entity: RecordedEntity, life: _Life, stamp: int) -> None:
        role = entity.owner and str(entity.owner), entity.is_predicted
        for (stamps, values), value in zip(life.columns[-2:], role, strict=True):
            if values[-1:] != [value]:
                stamps.append(stamp)
                values.append(value)
                self._count(1)

    def _count(self, values: int, characters: int = 0) -> None:
        self._size += values + characters // _CHARACTERS_IN_A_CHANGE
        if self._size > MAX_CHUNK_SIZE:
            raise TooLargeError(self._first)


def _differing(
    entity: RecordedEntity, before: list[Any], slots: Iterable[int]
) -> list[int]:
    properties, values = entity.layout.properties, entity.values
    return [
        slot
        for slot in slots
        if not properties[slot].type.identical(before[slot], values[slot])
    ]
