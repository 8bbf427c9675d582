"""The parts of a world that `autogen.columns` works with."""

from collections.abc import Callable
from typing import NamedTuple

from ..catalog import Catalog
from ..errors import UsageError
from ..prefabs.layout import Layout
from ..server.replication.encoding import SharedEncoder
from ..server.replication.entity import ServerEntity
from ..server.replication.interest import Interest
from ..server.replication.storage import Storage
from ..server.server import Server
from ..simulation.changes import ChangeLog
from ..simulation.clock import Clock
from ..simulation.proximity import ProximityIndex
from ..simulation.state import EntityState


class StorageParts(NamedTuple):
    """Gives a Storage its access to one server."""

    catalog: Catalog
    clock: Clock
    changes: ChangeLog[ServerEntity]
    interest: Interest
    proximity: ProximityIndex
    encoder: SharedEncoder
    history_length: Callable[[Layout], int]
    is_clustered: Callable[[], bool]
    attach: Callable[[Layout, Storage], None]
    """Makes the server keep a prefab's entities there from now on."""


def storage_parts(server: Server) -> StorageParts:
    """Return the parts of a server."""
    loop = server._loop_

    def attach(layout: Layout, storage: Storage) -> None:
        if layout in loop.spawner.storages:
            raise UsageError(f"{layout.prefab!r} already has Columns on this server")
        if layout in loop.spawner.spawned:
            raise UsageError(
                f"make the Columns of {layout.prefab!r} before its first entity"
            )
        loop.spawner.storages[layout] = storage

    return StorageParts(
        loop.catalog,
        loop.clock,
        loop.changes,
        loop.interest,
        loop.proximity,
        loop.encoder,
        loop.history_length,
        lambda: loop.cluster is not None,
        attach,
    )


def drawn_tick(entity: EntityState) -> float:
    """Return the moment at which an entity is drawn in this frame."""
    tick: float = entity.environment.world._loop_.drawing.drawn_tick(entity)
    return tick
