"""Where to draw every entity, as one array.

Most entities are *plain*: not predicted, on no parent, and with no jump to hide. Their last
few states are copied into an array as they arrive, and a frame blends them all at once,
as `History.values_at` blends one. Any other is asked for its `render_transform`.
"""

from operator import attrgetter
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import (
    INVALID_ENTITY_ID,
    Entity,
    Quaternion,
    Transform,
    Vector3,
    World,
)
from autogen.runtime.internal import (
    CLIENT_BIT,
    SINCE,
    SPAN,
    EntityState,
    drawn_tick,
    state_of,
)

from .forms import Array

_STATES = 16
"""Kept for each entity. One whose drawn moment is older than those is asked."""
_STATE = Struct("12d")
_PLACE, _SINCE, _SPAN, _RESETS = range(4)
_POSE = slice(4, None)
_NAMES = "translation", "rotation", "scale", "parent_entity_id", "reset_count"


def drawn_transforms(world: World) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """Return the ids of a world's entities that have a transform, and where to draw each.

    A row is the entity's `render_transform`: x, y and z, the rotation's x, y, z and w,
    and the scale. Both arrays are new, and keep their order until an entity comes or goes.
    """
    return world.service(_Drawer).draw()


class _Track:
    """Says how far one entity's states have been copied."""

    __slots__ = ("count", "entity", "history", "row", "since", "slots", "transform")

    def __init__(self, transform: NetworkTransformComponent, row: int) -> None:
        self.transform = transform
        self.entity: EntityState = state_of(transform.entity)
        self.row = row
        layout = self.entity.layout
        assert layout.spatial is not None
        self.slots = tuple(map(layout.spatial.slot, _NAMES))
        self.history: object = None
        self.since = -1
        """The tick of the newest that has been copied, or -1 if the entity is not plain."""
        self.count = 0


class _Drawer:
    """Keeps one world's recent states between frames."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._tracks: list[_Track] = []
        self._ids: Array = np.zeros(0, np.uint64)
        self._states: Array = np.zeros((0, _STATES, _STATE.size // 8))
        self._ticks: Array = np.zeros((0, _STATES))
        """The tick of each of those states, or infinity where there is none."""
        self._drawn: Array = np.zeros((0, 9))
        """Each pose that the last frame blended, and its count of teleports, or else -1."""
        self._drawn_at = 0
        self._is_listed = False
        world.entity_added.connect(self._unlist)
        world.entity_removed.connect(self._unlist)

    def _unlist(self, entity: Entity, *reason: object) -> None:
        if entity.find(NetworkTransformComponent):
            self._is_listed = False

    def draw(self) -> tuple[Array, Array]:
        """Return the ids and the transforms for this frame."""
        if not self._is_listed:
            self._list()
        plain = self._copy_new_states()
        if plain is None:
            self._drawn[:] = -1
        else:
            self._drawn = self._blend(drawn_tick(plain))
        self._drawn_at, poses = self._world.tick, self._drawn[:, :8].copy()
        for row in np.flatnonzero(self._drawn[:, 8] < 0).tolist():
            track = self._tracks[row]
            translation, rotation, scale = track.transform.render_transform
            poses[row] = *translation, *rotation, scale
            self._ids[row] = track.entity.id  # A predicted spawn gets a new one.
        return self._ids.copy(), poses

    def _list(self) -> None:
        """Make a row for each entity. Those that had one keep their states."""
        old = {track.transform: track for track in self._tracks}
        tracks = [
            old.get(transform) or _Track(transform, -1)
            for transform in self._world.each(NetworkTransformComponent)
        ]
        rows = np.array(list(map(attrgetter("row"), tracks)), int)
        self._states = _rearranged(self._states, rows, 0)
        self._ticks = _rearranged(self._ticks, rows, np.inf)
        self._drawn = _rearranged(self._drawn, rows, -1)
        for row, track in enumerate(tracks):
            track.row = row
        self._tracks = tracks
        self._ids = np.array([track.entity.id for track in tracks], np.uint64)
        self._is_listed = True

    def _copy_new_states(self) -> EntityState | None:
        """Bring the array up to date. Return any one plain entity."""
        packed: list[bytes] = []
        plain, pack = None, _STATE.pack
        for track in self._tracks:
            entity: Any = track.entity
            values, last = entity.values, track.since
            since = values[SINCE]
            if last < 0 or entity.history is not track.history or since < last:
                if not self._begin(track, packed):
                    continue
            elif entity.roles != CLIENT_BIT or entity.fades:
                self._stop(track)
                continue
            elif since != last:
                t, r, s, parent, resets = track.slots
                if values[parent] != INVALID_ENTITY_ID or since > last + 1:
                    self._copy_since(track, packed)
                    continue
                # The usual case, written out: the next tick's state has come.
                track.since, track.count = since, (count := track.count) + 1
                place = track.row * _STATES + count % _STATES
                (x, y, z), (a, b, c, d) = values[t], values[r]
                packed.append(
                    pack(
                        place,
                        since,
                        values[SPAN],
                        values[resets],
                        x,
                        y,
                        z,
                        a,
                        b,
                        c,
                        d,
                        values[s],
                    )
                )
            plain = entity
        if packed:
            new = np.frombuffer(b"".join(packed)).reshape(len(packed), -1)
            places = new[:, _PLACE].astype(int)
            self._states.reshape(-1, new.shape[1])[places] = new
            self._ticks.reshape(-1)[places] = new[:, _SINCE]
        return plain or next((t.entity for t in self._tracks if t.since >= 0), None)

    def _begin(self, track: _Track, packed: list[bytes]) -> bool:
        """Start copying an entity's states, if it is plain. Return whether it is."""
        self._stop(track)
        entity: Any = track.entity
        if entity.roles != CLIENT_BIT or entity.fades:
            return False
        if not track.transform._hand_over_drawing_():
            return False
        track.history = entity.history
        self._copy_since(track, packed)
        return track.since >= 0

    def _copy_since(self, track: _Track, packed: list[bytes]) -> None:
        """Copy every state that is missing and may yet be drawn."""
        entity, (t, r, s, parent, resets) = track.entity, track.slots
        oldest = max(track.since, drawn_tick(entity))
        states = [entity.values]
        if entity.history and entity.values[SINCE] > oldest:
            for each in entity.history.states_back_to(oldest):
                # A recording's keyframe can state a tick twice. The later one holds.
                if track.since < each[SINCE] < states[-1][SINCE]:
                    states.append(each)
        if len(states) > _STATES or any(e[parent] != INVALID_ENTITY_ID for e in states):
            self._stop(track)
            return
        for values in reversed(states):
            place = track.row * _STATES + track.count % _STATES
            head = place, values[SINCE], values[SPAN], values[resets]
            packed.append(_STATE.pack(*head, *values[t], *values[r], values[s]))
            track.count += 1
        track.since = entity.values[SINCE]

    def _stop(self, track: _Track) -> None:
        if track.since < 0:
            return
        track.since, self._ticks[track.row] = -1, np.inf
        *pose, scale, resets = self._drawn[track.row].tolist()
        if resets >= 0:
            place = Transform(Vector3(*pose[:3]), Quaternion(*pose[3:]), scale)
            track.transform._take_back_drawing_(self._drawn_at, place, int(resets))

    def _blend(self, tick: float) -> Array:
        """Return the rows of `_drawn` for a tick. Not all entities' states reach back so far."""
        ticks = self._ticks
        starts = np.arange(len(ticks)) * _STATES
        first = np.where(ticks <= tick, ticks, -np.inf).argmax(axis=1)
        since, second = ticks.take(starts + first), starts + (first + 1) % _STATES
        until = ticks.take(second)
        states = self._states.reshape(-1, self._states.shape[2])
        older = states.take(starts + first, axis=0).T.copy()
        newer = states.take(second, axis=0).T.copy()
        alpha = 1 - (newer[_SINCE] - tick) / np.maximum(newer[_SPAN], 1)
        has_next = (tick < until) & (until < np.inf)
        alpha *= has_next & (alpha > 0) & (older[_RESETS] == newer[_RESETS])
        start, end = older[_POSE], newer[_POSE]
        poses = start + (end - start) * alpha
        poses[3:7] = _slerp(start[3:7], end[3:7], alpha)
        return np.vstack([poses, np.where(since <= tick, older[_RESETS], -1)]).T


def _rearranged(array: Array, rows: Array, fill: float) -> Array:
    """Return some rows of an array, with a filled one for each -1."""
    result = np.full((len(rows), *array.shape[1:]), fill, float)
    result[rows >= 0] = array[rows[rows >= 0]]
    return result


def _slerp(start: Array, end: Array, alpha: Array) -> Array:
    """Do what `Quaternion.slerp` does, for rotations in columns. Equal ones stay as they are."""
    cosine = (start * end).sum(axis=0)
    is_wide = abs(cosine) < 0.9995
    angle = np.arccos(np.where(is_wide, abs(cosine), 0))
    a = np.where(is_wide, np.sin((1 - alpha) * angle), 1 - alpha)
    b = np.where(is_wide, np.sin(alpha * angle), alpha)
    blended = start * a + end * np.where(cosine < 0, -b, b)
    length = np.sqrt((blended * blended).sum(axis=0))
    blended[3, length == 0] = length[length == 0] = 1
    is_turning = (alpha > 0) & (start != end).any(axis=0)
    return np.where(is_turning, blended / length, start)
