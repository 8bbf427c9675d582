"""What both systems offer a game."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Component, Controller, Event, RoleError, Transform
from autogen_stock.deformation import PackedImpact, Refusal

from . import meshes
from .impacts import Impact, checked_amount, checked_vector, pack, unpack
from .lattice import Lattice
from .material import Material
from .referee import Referee
from .stats import DeformationStats, count_verdict
from .upkeep import Upkeep

if TYPE_CHECKING:
    from autogen.runtime import v1 as rt

    _Mixin = Component
    _ControllerMixin = Controller
else:
    _Mixin = _ControllerMixin = object


class Deformable(_Mixin):
    """A body that dents. `entity.find(Deformable)` finds either kind."""

    _drawn: Lattice
    _material: Material

    if TYPE_CHECKING:  # Both generated classes have these.
        controller: rt.ReadOnly[DeformableController]
        generation: rt.ReadOnly[int]
        generation_changed: rt.Signal[int]

    def __init__(self) -> None:
        self.impacted: Event[Impact] = Event()
        """Fires once on every machine for each new impact: play sounds and sparks."""
        self.stats = DeformationStats()
        self._revision = 0
        self._upkeep = self.world.service(Upkeep)

    @property
    def is_source(self) -> bool:
        """Whether this machine judges the body's hits."""
        raise NotImplementedError

    @property
    def revision(self) -> int:
        """Changes when the drawn damage does. A mesh need only be deformed again then."""
        return self._revision

    @property
    def lattice(self) -> NDArray[np.int8]:
        """A copy of the drawn nodes, indexed by X, Y, Z and then one of four channels.

        The first three are the offset, where 127 is `max_depth`. The last is the
        scratch, from 0 to 127.
        """
        return np.moveaxis(self._drawn.nodes, 0, -1).astype(np.int8, order="C")

    def hit(
        self,
        point: Iterable[float],
        direction: Iterable[float],
        speed: float,
        *,
        in_world: bool = False,
    ) -> bool:
        """Tell of a collision that pushes the surface at `point` along `direction`.

        Every machine may call it, and only the source acts. Return whether it did.
        Both vectors are in the body's space, or with `in_world` in the world's.
        """
        hit = self._pack_hit(point, direction, speed, in_world)
        return hit is not None and self._is_judging() and self._judge(hit)

    def deform(self, vertices: ArrayLike) -> NDArray[np.floating]:
        """Return a dented copy of an undamaged mesh's (n, 3) vertices, in the body's space."""
        return meshes.deform(self._drawn, vertices)

    def stats_line(self) -> str:
        """Return this copy's state and counters, for a console."""
        raise NotImplementedError

    # For the two systems.

    def _judge(self, impact: PackedImpact) -> bool:
        """Act on an impact as its source: record it, or report it."""
        raise NotImplementedError

    def _record(self, impact: PackedImpact) -> None:
        """Add an impact to the true damage."""
        raise NotImplementedError

    def _record_own(self, impact: PackedImpact) -> bool:
        """Record an impact that needs no referee, unless it misses the body."""
        self.stats.hits += 1
        if not self._drawn.grid.contains(impact.point, self._material.reach(impact)):
            count_verdict(self.stats, Refusal.OUTSIDE)
            return False
        self._record(impact)
        return True

    def _is_judging(self) -> bool:
        # A collision that is met again in a replay has been reported already.
        return (
            self.entity.alive
            and self.is_source
            and not (self.is_autonomous and self.controller.is_replaying)
        )

    def _announce(self, impact: PackedImpact) -> None:
        if self.impacted.callbacks:
            self.world.emit(self.impacted, unpack(impact))

    def _pack_hit(
        self,
        point: Iterable[float],
        direction: Iterable[float],
        speed: float,
        in_world: bool,
    ) -> PackedImpact | None:
        """Return None for a hit that is too gentle to dent."""
        at = checked_vector("point", point)
        push = checked_vector("direction", direction)
        speed = checked_amount("speed", speed)
        # A resting contact has neither speed nor direction.
        if not self._material.dents(speed):
            return None
        if not any(push):
            raise ValueError("a hit's direction must not be zero")
        if in_world:
            inverse = self._from_world()
            at, push = inverse.apply(at), inverse.rotation.rotate(push)
        return pack(at, push, speed)

    def _from_world(self) -> Transform:
        with self.world.rewind(None):
            return self.entity.get(NetworkTransformComponent).world_transform.inverse()


class DeformableController(_ControllerMixin):
    """What the server can do to either kind of body."""

    _referee: Referee

    if TYPE_CHECKING:
        component: rt.ReadOnly[Deformable]

    def allow_impact(self, sender: int, impact: Impact) -> bool:
        """The game's veto, asked on the server about a report that passed every check."""
        return True

    def apply_hit(
        self,
        point: Iterable[float],
        direction: Iterable[float],
        speed: float,
        *,
        in_world: bool = False,
    ) -> bool:
        """Dent on the server, whoever the source is: an explosion, a bullet.

        Return whether it acted, as `hit` does.
        """
        require_authority(self, "apply_hit")
        body = self.component
        hit = body._pack_hit(point, direction, speed, in_world)
        return hit is not None and self.entity.alive and body._record_own(hit)

    def note_speed(self, speed: float) -> None:
        """Count a speed that the transform does not show towards the recent peak."""
        require_authority(self, "note_speed")
        self._referee.speedometer.note(checked_amount("speed", speed))

    def repair(self) -> None:
        """Clear all damage, on every machine."""
        raise NotImplementedError


def require_authority(controller: Controller, action: str) -> None:
    if not controller.is_authority:
        raise RoleError(
            f"{action}() runs on the server, not on the owner's copy of "
            f"{controller.entity!r}: ask for it with an RPC"
        )
