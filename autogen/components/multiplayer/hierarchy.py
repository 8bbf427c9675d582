"""Entities that share the owner of a root above them, so that one player controls them all.

Each member looks up its own chain of parents in each tick. Nothing else is kept, so a
member that is loaded, or that comes from another server, needs no repair.
"""

from typing import TYPE_CHECKING, cast

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import INVALID_ENTITY_ID, MAX_PARENT_DEPTH, Entity
from autogen_stock.multiplayer import (
    NetworkHierarchyChildComponentBase,
    NetworkHierarchyChildComponentControllerBase,
    NetworkHierarchyRootComponentBase,
    NetworkHierarchyRootComponentControllerBase,
)

if TYPE_CHECKING:
    # So that a client, such as a page, need not load the server.
    from autogen.runtime import Server

_NOBODY = 0
"""No connection has this id."""


class NetworkHierarchyRootComponent(NetworkHierarchyRootComponentBase):
    """Shares its entity's owner with the members that are attached below it."""


class NetworkHierarchyChildComponent(NetworkHierarchyChildComponentBase):
    """Gives its entity the owner of the root that it is attached below."""


class NetworkHierarchyRootComponentController(
    NetworkHierarchyRootComponentControllerBase
):
    """Makes a root act as a child while it is below another root."""

    def on_tick(self, dt: float) -> None:
        """Join, follow or leave a hierarchy."""
        _follow_root(self)


class NetworkHierarchyChildComponentController(
    NetworkHierarchyChildComponentControllerBase
):
    """Keeps the entity's owner the same as its root's."""

    def on_tick(self, dt: float) -> None:
        """Join, follow or leave a hierarchy."""
        _follow_root(self)


def _follow_root(
    member: (
        NetworkHierarchyRootComponentController
        | NetworkHierarchyChildComponentController
    ),
) -> None:
    entity, server = member.entity, cast("Server", member.world)
    if not (member.is_authority and server.is_server):
        return
    root = _root_above(entity)
    was_member = member.hierarchy_root != INVALID_ENTITY_ID
    if root is None:
        if was_member:
            former = member.former_owner
            member.hierarchy_root, member.former_owner = INVALID_ENTITY_ID, _NOBODY
            server.set_owner(entity, former if former in server.connections else None)
        return
    if not was_member:
        member.former_owner = _NOBODY if entity.owner is None else entity.owner
    if member.hierarchy_root != root.entity.id:
        member.hierarchy_root = root.entity.id
    if root.is_authority and root.hierarchy_root != INVALID_ENTITY_ID:
        # It has just left a hierarchy itself, and still has that one's owner.
        root.controller.on_tick(server.dt)
    owner = root.entity.owner
    # In a cluster, the root's player may not have reached this server yet.
    if entity.alive and (owner is None or owner in server.connections):
        server.set_owner(entity, owner)


def _root_above(entity: Entity) -> NetworkHierarchyRootComponent | None:
    """Return the topmost root in the unbroken chain of members above an entity."""
    top = None
    for _ in range(MAX_PARENT_DEPTH):
        transform = entity.find(NetworkTransformComponent)
        if transform is None or (parent := transform.parent) is None:
            break
        entity = parent
        if root := entity.find(NetworkHierarchyRootComponent):
            top = root
        elif entity.find(NetworkHierarchyChildComponent) is None:
            break
    return top
