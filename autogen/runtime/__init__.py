"""Entities that replicate, predict and rewind. It needs only the standard library."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import AutogenError, ConnectError, PrefabError, RoleError, UsageError
from .events import Event
from .limits import MAX_DATAGRAM, MAX_PARENT_DEPTH
from .schema.roles import Role
from .transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .values import INVALID_ENTITY_ID, Quaternion, Transform, Vector2, Vector3, Vector4

if TYPE_CHECKING:
    from .client.client import Client
    from .facades.component import Component, Configured, Controller, LocalComponent
    from .facades.entity import Entity
    from .facades.prefab import Prefab
    from .facades.references import EntityReference
    from .facades.world import World
    from .prefabs.mixins import Spatial, Validated
    from .schema.definition import Definition
    from .server.network.traffic import Traffic
    from .server.players.connection import Connection
    from .server.server import Server
    from .simulation.lifecycle import Removal
    from .stats import ConnectionStats, Correction
else:
    # The compiler imports the wire types from this package on every run. It needs none
    # of these, which would add about 30 ms to its start-up.
    _LOADED_ON_USE = {
        "Client": "client.client",
        "Component": "facades.component",
        "Configured": "facades.component",
        "Connection": "server.players.connection",
        "ConnectionStats": "stats",
        "Controller": "facades.component",
        "Correction": "stats",
        "Definition": "schema.definition",
        "Entity": "facades.entity",
        "EntityReference": "facades.references",
        "LocalComponent": "facades.component",
        "Prefab": "facades.prefab",
        "Removal": "simulation.lifecycle",
        "Server": "server.server",
        "Spatial": "prefabs.mixins",
        "Traffic": "server.network.traffic",
        "Validated": "prefabs.mixins",
        "World": "facades.world",
    }

    def __getattr__(name: str) -> Any:
        if name[:1] == "v" and name[1:].isdecimal() and name != "v1":
            raise ImportError(
                f"this generated code needs runtime interface {name}, which this "
                "autogen lacks: upgrade autogen, or run `autogen generate` again"
            )
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_LOADED_ON_USE[name]}")
        value = globals()[name] = getattr(module, name)
        return value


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
    "LocalComponent",
    "Opened",
    "Prefab",
    "PrefabError",
    "Quaternion",
    "Received",
    "Removal",
    "Role",
    "RoleError",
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
    "World",
]
