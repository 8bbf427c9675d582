"""The fixed bounds of the runtime. docs/limits.md lists them with the adjustable ones."""

from typing import Final

WIRE_VERSION: Final = 1
"""The first byte of every datagram."""
ROOM_VERSION: Final = 255
"""Stands in its place in the datagram that names a room. No wire will have this version."""
CLAIM_VERSION: Final = 254
"""The same, in the datagram that resumes a session."""
DIRECTIONS_VERSION: Final = 253
"""Stands in a version's place in a cluster's directions to a searching client."""
MAX_DATAGRAM: Final = 1150
"""Bytes. It fits one QUIC packet on any path."""
REWIND_TICKS: Final = 128
CHANGE_WINDOW: Final = 4
"""A record repeats the changes of this many ticks, so that short losses need no repair."""
LONGEST_BLEND: Final = 15
"""In ticks. After a longer gap, assume that the entity stood still, and do not blend."""
INPUT_SECONDS: Final = 2.0
"""How long an input is resent, and how much unused input allowance a player keeps."""
MAX_PARENT_DEPTH: Final = 16
"""How many ancestors an entity may have."""
MAX_TOKEN_BYTES: Final = 4096
MAX_REASON_LENGTH: Final = 200
HANDSHAKE_SECONDS: Final = 5.0
ADAPTING_SECONDS: Final = 15.0
"""The same for a client of another build, besides the time to send the description."""
MAX_HANDSHAKES: Final = 64
"""Unfinished ones, beyond one for each of `max_connections`, who may all join at once."""
LONGEST_RECOVERY_SECONDS: Final = 600.0
"""How long a client waits for a cluster that says that it is recovering."""

MAX_FRAME_SECONDS: Final = 1e10
"""Far beyond it, a float cannot add a frame to the time. A Unix time is still less."""
GOODBYE_SECONDS: Final = 1.0
"""How long the last calls get, after a kick or after a client has left."""
INTERRUPTION_SECONDS: Final = 2.0
"""The silence after which a session that can be resumed counts as interrupted."""
SECONDS_BETWEEN_RESUMES: Final = 1.0
MAX_REMEMBERED_ENDINGS: Final = 256
"""So that a player who was kicked while away is told why."""

SERVER_CATCH_UP_SECONDS: Final = 3.0
CLIENT_CATCH_UP_SECONDS: Final = 1.0
"""One update runs the ticks of at most this long a stall, and skips the rest."""

# What one client may ask of a server.
PACKETS_PER_TICK: Final = 8
PACKET_BURST: Final = 128
MESSAGE_BYTES_PER_TICK: Final = 5 * MAX_DATAGRAM
"""Of reliable messages read. An honest client sends at most four datagrams a tick."""
INPUTS_PER_TICK: Final = 16
CALLS_PER_TICK: Final = 128
MAX_QUEUED_COMMANDS: Final = 4096
MAX_QUEUED_COMMAND_BYTES: Final = 1 << 20
REFUSED_ITEMS_BURST: Final = 20_000
REFUSED_ITEMS_PER_TICK: Final = 50
"""Refused or needless items. A client that goes on sending more is disconnected."""
MAX_REPORTS_PER_PACKET: Final = 64
MAX_SECTIONS_PER_PACKET: Final = 128

MAX_BACKLOG_BYTES: Final = 8 << 20
"""Reliable data that a peer may leave unacknowledged before it is disconnected."""
LOST_AFTER_SECONDS: Final = 5.0
"""The longest wait for an acknowledgement, however slow the round trips have been."""
SEEN_WINDOW: Final = 4096
"""How far behind the newest packet another may be, and still be taken and acknowledged."""
PACKETS_PER_EXTRA_ACK: Final = 16
MAX_EXTRA_ACKS: Final = 64
"""So many packets earn their receiver one extra ack, and it may save up so many."""
STREAM_WINDOW: Final = 256
"""Reliable segments in flight."""
MAX_BUFFERED_PACKETS: Final = 4096
"""Datagrams that a client holds between two ticks."""
MAX_PARKED_CALLS: Final = 256
"""Unreliable RPCs that wait on a client for their entity's state."""
PARKED_CALL_SECONDS: Final = 1.0
MAX_PENDING_REPLIES: Final = 4096
REPLY_SECONDS: Final = 10.0
"""How many replies a client waits for, and for how long while it is connected."""
CORRECTION_LOG: Final = 64
MAX_PREDICTED_SPAWNS: Final = 256
PREDICTED_SPAWN_SECONDS: Final = 3.0
"""How many a client keeps that the server has not answered, and for how long."""

# What strangers may ask of a server's rooms.
MAX_ROOM_NAME_LENGTH: Final = 64
MAX_ROOMLESS_PEERS: Final = 256
ROOM_OPENS_PER_SECOND: Final = 50
ROOM_OPENS_BURST: Final = 10
HOST_ROOM_OPENS_PER_SECOND: Final = 5
HOST_ROOM_OPENS_BURST: Final = 20
ROOMS_FOR_ANY_HOST: Final = 4
"""Beyond this many, a host gets another only while it has fewer than are free."""
ROOM_TRIAL_SECONDS: Final = 30.0
"""How long a room that was opened on demand may take to admit its first player."""

# What a description or a save may hold, since either may come from a stranger.
MAX_DESCRIPTION_BYTES: Final = 16 << 20
"""Before it is compressed."""
MAX_PREFAB_MEMBERS: Final = 10_000
MAX_SAVE_BYTES: Final = 1 << 30
MAX_SAVED_ENTITIES: Final = 1_000_000
MAX_RECORDED_TICK_BYTES: Final = 256 << 20
MAX_RECORDED_VALUES: Final = 1 << 25
"""Of the entities that exist at once in a recording. Each entity counts as 32 more."""
