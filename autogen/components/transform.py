"""Where an entity is: position, rotation and scale, in the world or on a parent."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from autogen.components.blending import Blend
from autogen.components.walker import prepare_teleport
from autogen.runtime import (
    INVALID_ENTITY_ID,
    MAX_PARENT_DEPTH,
    Entity,
    Quaternion,
    Spatial,
    Transform,
    UsageError,
    Vector3,
    World,
)
from autogen_stock.multiplayer import (
    NetworkTransformComponentBase,
    NetworkTransformComponentControllerBase,
)

__all__ = ["NetworkTransformComponent", "NetworkTransformComponentController"]

# Long enough for a neighbouring server to send a parent that it has.
_PARENT_WAIT_SECONDS = 5.0


class NetworkTransformComponent(NetworkTransformComponentBase, Spatial):
    """Gives an entity a position, a rotation and a scale.

    `translation`, `rotation` and `scale` are tick values, in the parent's space. The
    `world_` values have the parents applied, and obey rewind as those do. The `render_`
    values are in the world too, and smooth: draw with them.
    """

    position_property = "translation"
    parent_property = "parent_entity_id"
    snap_properties = ("reset_count", "parent_entity_id")
    frame_properties = ("rotation", "scale")
    compact_setting = "compact_updates"

    # These are defaults of the class, since a game's `__init__` need not call this one's.
    _parent_blend: Blend | None = None
    """Only while it is drawn on a parent, or is still blending away from one."""
    _drawn_alone: tuple[int, Vector3, Quaternion | None, int] | None = None
    """Otherwise, the tick, translation, rotation and reset count of the last drawing."""

    @property
    def parent(self) -> Entity | None:
        """The entity that this one moves with, if it has one and this peer has that."""
        return self.world.entities.get(self.parent_entity_id)

    @property
    def is_placed(self) -> bool:
        """False while this peer lacks a parent, so that the `world_` values are local ones."""
        if self.parent_entity_id == INVALID_ENTITY_ID:
            return True
        *_, root = _with_parents(self, _parent_now)
        return root.parent_entity_id == INVALID_ENTITY_ID

    @property
    def world_transform(self) -> Transform:
        """The transform in the world, at this tick or at the rewound one."""
        if self.parent_entity_id == INVALID_ENTITY_ID:
            return Transform(self.translation, self.rotation, self.scale)
        return _composed(
            Transform(each.translation, each.rotation, each.scale)
            for each in _with_parents(self, _parent_now)
        )

    @property
    def world_translation(self) -> Vector3:
        """The position of `world_transform`."""
        if self.parent_entity_id == INVALID_ENTITY_ID:
            return self.translation
        return self.world_transform.translation

    @property
    def world_rotation(self) -> Quaternion:
        """The rotation of `world_transform`."""
        return self.world_transform.rotation

    @property
    def render_transform(self) -> Transform:
        """The transform in the world to draw with in this frame."""
        translation, rotation, scale, parent, resets = self.interpolated(
            "translation", "rotation", "scale", "parent_entity_id", "reset_count"
        )
        if parent == INVALID_ENTITY_ID and self._parent_blend is None:
            self._drawn_alone = self.world.tick, translation, rotation, resets
            return Transform(translation, rotation, scale)
        # A child is drawn on its parent as that is drawn, so it never trails behind.
        chain = list(_with_parents(self, _parent_drawn))
        if _parent_drawn(chain[-1]) == INVALID_ENTITY_ID:
            place = None
            for each in reversed(chain):
                place = each._drawn_on(place)  # noqa: SLF001
            assert place is not None
            return place
        if self.is_placed:
            # Drawing runs a little in the past, and the parent of that time is gone.
            return self._blended(self.world_transform, None, self.reset_count)
        # It is nowhere in the world, so there will be nothing to blend from.
        self._parent_blend = self._drawn_alone = None
        return _composed(
            Transform(*each.interpolated("translation", "rotation", "scale"))
            for each in chain
        )

    @property
    def render_translation(self) -> Vector3:
        """The position of `render_transform`."""
        translation, parent, resets = self.interpolated(
            "translation", "parent_entity_id", "reset_count"
        )
        if parent == INVALID_ENTITY_ID and self._parent_blend is None:
            self._drawn_alone = self.world.tick, translation, None, resets
            return translation  # type: ignore[no-any-return]  # cast() is a call.
        return self.render_transform.translation

    @property
    def render_rotation(self) -> Quaternion:
        """The rotation of `render_transform`."""
        return self.render_transform.rotation

    def detached_values(self) -> Mapping[str, object]:
        """Return `world_transform`, for a child that is loaded without its parent."""
        return self.world_transform._asdict()

    def locate(self) -> Vector3:
        """Return `world_translation`, for interest and for `world.near`."""
        return self.world_translation

    def on_deactivate(self, migrating: bool) -> None:
        """Detach the children, which stay where they are in the world."""
        for child in self.world.service(_ChildIndex).children_of(self.entity):
            with self.world.rewind(None):
                child.detach()

    def _drawn_on(self, parent: Transform | None) -> Transform:
        """Return the place to draw at, given that of the drawn parent if there is one."""
        if parent is None and self._parent_blend is None:
            return self.render_transform
        *local, space, resets = self.interpolated(
            "translation", "rotation", "scale", "parent_entity_id", "reset_count"
        )
        place = Transform(*local) if parent is None else parent * Transform(*local)
        return self._blended(place, space, resets)

    def _blended(self, place: Transform, parent: int | None, resets: int) -> Transform:
        blend = self._parent_blend
        if blend is None:
            blend = self._parent_blend = Blend(self.world)
            if self._drawn_alone:
                tick, translation, rotation, count = self._drawn_alone
                last = Transform(translation, rotation or place.rotation)
                blend.note(last, INVALID_ENTITY_ID, count, tick)
        place = blend.follow(place, parent, resets)
        if parent == INVALID_ENTITY_ID and blend.is_over:
            self._parent_blend = None
            self._drawn_alone = self.world.tick, *place[:2], resets
        return place


class NetworkTransformComponentController(NetworkTransformComponentControllerBase):
    """Moves an entity, and attaches it to a parent."""

    __slots__ = ()

    def __init__(self) -> None:
        # It may have a parent already, if it comes from a save or from another server.
        self._join_parent()
        if self.is_authority and _lacks_parent(self):
            self.world.service(_Orphans).add(self)

    def teleport(
        self, translation: Iterable[float], rotation: Iterable[float] | None = None
    ) -> None:
        """Move without being drawn, or rewound, anywhere in between.

        The place is in the parent's space. A character that stands on a deck leaves it first.
        """
        prepare_teleport(self.entity)
        rotation = self.rotation if rotation is None else rotation
        self._place(translation, rotation, self.scale)
        self.reset_count = (self.reset_count + 1) % 256

    def attach(self, parent: Entity, local: Transform | None = None) -> None:
        """Move with `parent` from now on: at `local` in its space, or from where this is.

        In a player's input or RPC, the parent counts as being where that player saw it.
        If the parent is despawned, this entity stays where it then is.
        """
        target = parent.get(NetworkTransformComponent)
        with self.world.rewind(None):
            chain = list(_with_parents(target, _parent_now))
            if not parent.alive or parent.world is not self.world:
                raise UsageError(f"{parent!r} is not in the world of {self.entity!r}")
            if self.component in chain:
                raise UsageError(f"{self.entity!r} would be its own ancestor")
            below = self.world.service(_ChildIndex).levels_below(self.entity)
            if len(chain) + below > MAX_PARENT_DEPTH:
                raise UsageError(f"parents nest at most {MAX_PARENT_DEPTH} deep")
        if local is None:
            local = self._as_seen(target).inverse() * self._place_in_world()
        self._place(*local)
        self._leave_parent()
        self.parent_entity_id = parent.id
        self._join_parent()

    def detach(self) -> None:
        """Leave the parent, and stay in the same place in the world.

        In a player's input or RPC, the parent counts as being where that player saw it.
        """
        self._place(*self._place_in_world())
        self._leave_parent()
        self.parent_entity_id = INVALID_ENTITY_ID

    def on_deactivate(self, migrating: bool) -> None:
        """Stop counting as a child of the parent."""
        self._leave_parent()

    def _as_seen(self, other: NetworkTransformComponent) -> Transform:
        """Return where another entity is: for the player who is acting, or else now."""
        if self.world.input_view_tick is not None:
            # The runtime's own rewind leaves the player's entities in the present.
            return other.world_transform
        with self.world.rewind(None):
            return other.world_transform

    def _place_in_world(self) -> Transform:
        # Its own values are never rewound, since the game may just have written them.
        local = Transform(self.translation, self.rotation, self.scale)
        entity = self.world.entities.get(self.parent_entity_id)
        parent = entity.find(NetworkTransformComponent) if entity else None
        return local if parent is None else self._as_seen(parent) * local

    def _place(
        self, translation: Iterable[float], rotation: Iterable[float], scale: float
    ) -> None:
        self.translation = translation
        self.rotation = rotation
        self.scale = scale

    def _join_parent(self) -> None:
        if self.is_authority and self.parent_entity_id != INVALID_ENTITY_ID:
            self.world.service(_ChildIndex).add(self)

    def _leave_parent(self) -> None:
        self.world.service(_ChildIndex).remove(self)


class _ChildIndex:
    """Finds a server's children by parent. A parent may be a proxy, with no controller."""

    def __init__(self, world: World) -> None:
        self._parents: dict[NetworkTransformComponentController, int] = {}
        self._children: dict[int, dict[NetworkTransformComponentController, None]] = {}

    def children_of(self, parent: Entity) -> list[NetworkTransformComponentController]:
        """Return the controllers of an entity's children on this server."""
        return [
            child
            for child in self._children.get(parent.id, ())
            if child.entity.alive
            and child.is_authority
            and child.parent_entity_id == parent.id
        ]

    def levels_below(self, parent: Entity, most: int = MAX_PARENT_DEPTH) -> int:
        """Return how many levels of children an entity has, counting up to `most`."""
        children = self.children_of(parent) if most else ()
        depths = (1 + self.levels_below(child.entity, most - 1) for child in children)
        return max(depths, default=0)

    def add(self, child: NetworkTransformComponentController) -> None:
        """List a child under its present parent."""
        self._parents[child] = child.parent_entity_id
        self._children.setdefault(child.parent_entity_id, {})[child] = None

    def remove(self, child: NetworkTransformComponentController) -> None:
        """Take a child off its parent's list, if it is on one."""
        if (parent := self._parents.pop(child, None)) is not None:
            del self._children[parent][child]
            if not self._children[parent]:
                del self._children[parent]


class _Orphans:
    """Detaches children whose parent never comes, as when a patch has removed its prefab."""

    def __init__(self, world: World) -> None:
        self._seconds_left: dict[NetworkTransformComponentController, float] = {}
        world.before_tick.connect(self._count_down)

    def add(self, child: NetworkTransformComponentController) -> None:
        """Start waiting for a child's parent."""
        self._seconds_left[child] = _PARENT_WAIT_SECONDS

    def _count_down(self, dt: float) -> None:
        for child in list(self._seconds_left):
            left = self._seconds_left.pop(child) - dt
            if child.entity.alive and child.is_authority and _lacks_parent(child):
                if left > 0:
                    self._seconds_left[child] = left
                else:
                    child.detach()


def _lacks_parent(child: NetworkTransformComponentController) -> bool:
    if child.parent_entity_id == INVALID_ENTITY_ID:
        return False
    parent = child.world.entities.get(child.parent_entity_id)
    return parent is None or parent.find(NetworkTransformComponent) is None


def _with_parents(
    start: NetworkTransformComponent,
    parent_of: Callable[[NetworkTransformComponent], int],
) -> Iterator[NetworkTransformComponent]:
    """Yield a transform and then its parents, as far as this peer has them."""
    transform: NetworkTransformComponent | None = start
    for _ in range(MAX_PARENT_DEPTH + 1):
        if transform is None:
            return
        yield transform
        parent = start.world.entities.get(parent_of(transform))
        transform = parent.find(NetworkTransformComponent) if parent else None


def _parent_now(transform: NetworkTransformComponent) -> int:
    return transform.parent_entity_id


def _parent_drawn(transform: NetworkTransformComponent) -> int:
    parent: int = transform.interpolated("parent_entity_id")
    return parent


def _composed(chain: Iterable[Transform]) -> Transform:
    result, *parents = chain
    for parent in parents:
        result = parent * result
    return result
