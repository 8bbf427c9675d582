"""Entities that replicate, predict and rewind. It needs only the standard library."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .component import Component, Configured, Controller, LocalComponent, Validated
from .definition import Definition
from .errors import AutogenError, ConnectError, PrefabError, RoleError, UsageError
from .events import Event
from .limits import MAX_DATAGRAM, MAX_PARENT_DEPTH
from .roles import Role
from .spatial import Spatial
from .transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .values import INVALID_ENTITY_ID, Quaternion, Transform, Vector2, Vector3, Vector4

if TYPE_CHECKING:
    from .client.client import Client
    from .entity import Entity
    from .prefab import Prefab
    from .references import EntityReference
    from .server.connection import Connection
    from .server.server import Server
    from .server.traffic import Traffic
    from .stats import ConnectionStats, Correction
    from .world import Removal, World
else:
    # The compiler imports the wire types from here on every run, and needs none of these.
    _LOADED_ON_USE = {
        "Client": "client.client",
        "Connection": "server.connection",
        "ConnectionStats": "stats",
        "Correction": "stats",
        "Entity": "entity",
        "EntityReference": "references",
        "Prefab": "prefab",
        "Removal": "world",
        "Server": "server.server",
        "Traffic": "server.traffic",
        "World": "world",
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
