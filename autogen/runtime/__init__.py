"""Entities that replicate, predict and rewind. It needs only the standard library."""

from typing import TYPE_CHECKING, Any

from . import lazy
from .errors import (
    AutogenError,
    ConnectError,
    PrefabError,
    ReplyError,
    RoleError,
    SaveError,
    UsageError,
)
from .events import Event
from .limits import MAX_DATAGRAM, MAX_PARENT_DEPTH
from .schema.roles import Role
from .transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .values import INVALID_ENTITY_ID, Quaternion, Transform, Vector2, Vector3, Vector4
from .wire import WireType

if lazy.BUNDLING:
    # `v2` loads it by name, and cannot show the import itself: `v1` is the higher layer.
    from . import v1  # noqa: F401

if TYPE_CHECKING or lazy.BUNDLING:
    from .client.client import Client
    from .facades.component import Component, Configured, Controller, LocalComponent
    from .facades.entity import Entity
    from .facades.prefab import Prefab
    from .facades.references import EntityReference
    from .facades.world import World
    from .playback.playback import Playback
    from .prefabs.hook_mixins import PredictionHooks, ReplicationHooks, RewindHooks
    from .prefabs.mixins import Loadable, Spatial, Validated
    from .schema.definition import Definition
    from .server.network.traffic import Traffic
    from .server.players.connection import Connection
    from .server.saving import Loaded
    from .server.server import Server
    from .simulation.lifecycle import Removal
    from .simulation.replies import Reply
    from .stats import ConnectionStats, Correction
else:
    # The compiler imports the wire types from this package on every run. It needs none
    # of these, which would add about 30 ms to its start-up.
    _load, __dir__ = lazy.lazy_exports(
        __name__,
        {
            ".client.client": ["Client"],
            ".facades.component": [
                "Component",
                "Configured",
                "Controller",
                "LocalComponent",
            ],
            ".facades.entity": ["Entity"],
            ".facades.prefab": ["Prefab"],
            ".facades.references": ["EntityReference"],
            ".facades.world": ["World"],
            ".playback.playback": ["Playback"],
            ".prefabs.hook_mixins": [
                "PredictionHooks",
                "ReplicationHooks",
                "RewindHooks",
            ],
            ".prefabs.mixins": ["Loadable", "Spatial", "Validated"],
            ".schema.definition": ["Definition"],
            ".server.network.traffic": ["Traffic"],
            ".server.players.connection": ["Connection"],
            ".server.saving": ["Loaded"],
            ".server.server": ["Server"],
            ".simulation.lifecycle": ["Removal"],
            ".simulation.replies": ["Reply"],
            ".stats": ["ConnectionStats", "Correction"],
        },
    )

    def __getattr__(name: str) -> Any:
        if name[:1] == "v" and name[1:].isdecimal() and name not in ("v1", "v2"):
            raise ImportError(
                f"this generated code needs runtime interface {name}, which this "
                "autogen lacks: upgrade autogen, or run `autogen generate` again"
            )
        return _load(name)


__all__ = [
    "INVALID_ENTITY_ID",
    "MAX_DATAGRAM",
    "MAX_PARENT_DEPTH",
    "AutogenError",
    "Cause",
    "Client",
    "Closed",
    "Component",
    "Configured",
    "ConnectError",
    "Connection",
    "ConnectionStats",
    "Controller",
    "Correction",
    "Definition",
    "Disconnect",
    "Entity",
    "EntityReference",
    "Event",
    "Loadable",
    "Loaded",
    "LocalComponent",
    "Opened",
    "Playback",
    "PredictionHooks",
    "Prefab",
    "PrefabError",
    "Quaternion",
    "Received",
    "Removal",
    "ReplicationHooks",
    "Reply",
    "ReplyError",
    "RewindHooks",
    "Role",
    "RoleError",
    "SaveError",
    "Server",
    "Spatial",
    "Traffic",
    "Transform",
    "Transport",
    "UsageError",
    "Validated",
    "Vector2",
    "Vector3",
    "Vector4",
    "WireType",
    "World",
]
