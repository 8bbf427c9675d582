"""What both systems offer a game."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Component, Controller, Event, RoleError, Transform
from autogen_stock.deformation import PackedImpact

from .impacts import Impact, checked_amount, checked_vector, pack, unpack
from .lattice import Lattice
from .material import Material
from .stats import DeformationStats
from .upkeep import Upkeep

if TYPE_CHECKING:
    _Mixin = Component
else:
    _Mixin = object


class Deformable(_Mixin):
    """A body that dents. `entity.find(Deformable)` finds either kind."""

    _drawn: Lattice
    _material: Material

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
        return self._drawn.deform(vertices)

    # For the two systems.

    def _judge(self, impact: PackedImpact) -> bool:
        raise NotImplementedError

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
        at, push = checked_vector("point", point), checked_vector(
            "direction", direction
        )
        if not any(push):
            raise ValueError("a hit's direction must not be zero")
        if in_world:
            inverse = self._from_world()
            at, push = inverse.apply(at), inverse.rotation.rotate(push)
        hit = pack(at, push, checked_amount("speed", speed))
        return hit if self._material.depth(hit) else None

    def _from_world(self) -> Transform:
        with self.world.rewind(None):
            return self.entity.get(NetworkTransformComponent).world_transform.inverse()


def require_authority(controller: Controller, action: str) -> None:
    if not controller.is_authority:
        raise RoleError(
            f"{action}() runs on the server, not on the owner's copy of "
            f"{controller.entity!r}: ask for it with an RPC"
        )
