"""All that the cluster, columns, metrics, `Rooms` and `Session` may use beyond the public runtime.

It is not for games, and may change in any release. import-linter keeps them from
importing any other inner module, except `wire` for their own formats.

A cluster gets a server's `ServerParts` from `parts_of`, and gives it `ClusterHooks` in
return. It reads entities and players freely, and changes them only through
`EntityMigration` and `PlayerMigration`. It drives the links and views of those whom the
server's own loop leaves out: other servers, and players who are on their way.
"""

from ..catalog import Catalog
from ..client.replicas.replica import Replica
from ..descriptions.comparison import pairs
from ..descriptions.conversion import conversion
from ..descriptions.description import Description
from ..descriptions.matching import match
from ..descriptions.reader import DataReader, read_description
from ..errors import ProtocolError
from ..facades.entity import state_of
from ..limits import CHANGE_WINDOW, MAX_FRAME_SECONDS, REPLY_SECONDS
from ..prefabs.layout import SINCE, SPAN, Layout
from ..prefabs.ordering import activation_order
from ..prefabs.values import ValueLayout, slots_in
from ..protocol.directions import Directions
from ..protocol.downstream import (
    MAX_ROSTER_ADDRESSES,
    SEARCH_LEASES,
    Lost,
    Peer,
    Roster,
)
from ..protocol.fields import read_state
from ..protocol.records import MAX_AGE, RunCodec, codec_for, id_width
from ..protocol.upstream import Progress
from ..recording.blocks import File
from ..rewind.history import History
from ..rewind.scope import RewindScope
from ..rewind.snapshots import Snapshot, snapshot_codec
from ..saves.file import FORMAT_VERSION
from ..saves.state import pack_values, read_values
from ..saves.upgrade import Converters, Upgrade, checked_converters
from ..schema.members import Constraint, Relation
from ..schema.roles import AUTHORITY_BIT, CLIENT_BIT
from ..schema.structs import Field, StructOf, struct_class
from ..server.connections import SHUT_DOWN
from ..server.network.link import Link
from ..server.players.connection import Player
from ..server.players.remote_client import RemoteClient
from ..server.replication.calls import Caller, IncomingCall, OutgoingCall
from ..server.replication.cell import Cell
from ..server.replication.entity import Changes, ServerEntity
from ..server.replication.interest import Interest
from ..server.replication.view import ClientView
from ..server.server import state_on
from ..server.settings import require_range
from ..simulation.changes import ChangeLog
from ..simulation.clock import Clock
from ..simulation.dispatcher import Dispatcher, logger
from ..simulation.replies import Answer, Outcome, Status
from ..simulation.state import EntityState, Environment
from .entity_migration import EntityMigration
from .feed import Feed
from .player_migration import PlayerMigration
from .server_parts import (
    ServerParts,
    attach_probe,
    links_of,
    parts_of,
    server_transport,
)
from .session import run_in_lockstep, shared_values, transport_of
from .storage_access import StorageParts, drawn_tick, storage_parts

__all__ = [
    "AUTHORITY_BIT",
    "CHANGE_WINDOW",
    "CLIENT_BIT",
    "FORMAT_VERSION",
    "MAX_AGE",
    "MAX_FRAME_SECONDS",
    "MAX_ROSTER_ADDRESSES",
    "REPLY_SECONDS",
    "SEARCH_LEASES",
    "SHUT_DOWN",
    "SINCE",
    "SPAN",
    "Answer",
    "Caller",
    "Catalog",
    "Cell",
    "ChangeLog",
    "Changes",
    "ClientView",
    "Clock",
    "Constraint",
    "Converters",
    "DataReader",
    "Description",
    "Directions",
    "Dispatcher",
    "EntityMigration",
    "EntityState",
    "Environment",
    "Feed",
    "Field",
    "File",
    "History",
    "IncomingCall",
    "Interest",
    "Layout",
    "Link",
    "Lost",
    "Outcome",
    "OutgoingCall",
    "Peer",
    "Player",
    "PlayerMigration",
    "Progress",
    "ProtocolError",
    "Relation",
    "RemoteClient",
    "Replica",
    "RewindScope",
    "Roster",
    "RunCodec",
    "ServerEntity",
    "ServerParts",
    "Snapshot",
    "Status",
    "StorageParts",
    "StructOf",
    "Upgrade",
    "ValueLayout",
    "activation_order",
    "attach_probe",
    "checked_converters",
    "codec_for",
    "conversion",
    "drawn_tick",
    "id_width",
    "links_of",
    "logger",
    "match",
    "pack_values",
    "pairs",
    "parts_of",
    "read_description",
    "read_state",
    "read_values",
    "require_range",
    "run_in_lockstep",
    "server_transport",
    "shared_values",
    "slots_in",
    "snapshot_codec",
    "state_of",
    "state_on",
    "storage_parts",
    "struct_class",
    "transport_of",
]
