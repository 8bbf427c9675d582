"""Functions that take any bytes and must never raise. `run.py` fuzzes them."""

import struct
import zlib
from functools import cache
from io import BytesIO
from pathlib import Path
from xml.sax.saxutils import quoteattr

from autogen.compiler.checking.analysis import analyse
from autogen.compiler.parsing import expressions
from autogen.runtime import Playback, SaveError, Server
from autogen.runtime.catalog import Catalog
from autogen.runtime.client.adapting.translator import Translator
from autogen.runtime.descriptions.differences import differing_members
from autogen.runtime.descriptions.reader import read_description
from autogen.runtime.errors import ProtocolError
from autogen.runtime.protocol import downstream, packet, upstream
from autogen.runtime.protocol.stream import StreamReader
from autogen.runtime.recording.blocks import BlockReader, pack_block
from autogen.runtime.recording.reader import Recording
from autogen.runtime.wire import Reader, sized
from tests.game import prefabs
from tests.game.bags import BAG, Bag, Loot
from tests.game.generated.lab import Item
from tests.game.prefabs import (
    CRATE,
    PLAYER,
    Ledger,
    Transform,
    capture,
    on,
    play,
    record,
)
from tests.game.recorded import Match

PREFABS = [*prefabs.PREFABS, BAG]
TYPES = """<Types Namespace="A"><Constant Name="Max" Type="uint8" Value="2"/>
<Enum Name="Team"><Value Name="Red"/></Enum><Flags Name="Buffs"><Value Name="Haste"/></Flags>
<Struct Name="Hit"><Field Type="Vector3" Name="Point"/></Struct></Types>"""
TYPE_SAMPLES = [
    "bool",
    "int8",
    "uint64",
    "float",
    "half",
    "string",
    "bytes",
    "Vector3",
    "Quaternion",
    "PackedQuaternion",
    "Transform",
    "NetEntityId",
    "AZ::Uuid",
    "AZ::Color",
    "Team",
    "A::Buffs",
    "Hit",
    "AZStd::vector<Hit>",
    "AZStd::array<unsigned int, Max>",
    "AZStd::pair<int, AZStd::fixed_string<4>>",
    "AzNetworking::FixedSizeBitset<11>",
    "AzNetworking::QuantizedValues<3, 2, -1, 1>",
    "AZStd::optional<Hit>",
    "AZStd::unordered_map<Team, optional<int>>",
]
INIT_SAMPLES = [
    "0.f",
    "-0xff",
    "{}",
    "T{ 0 }",
    "Vector3(1, 0, 0)",
    "AZ::Vector3::CreateZero()",
    "Team::Red",
    '"a\\n"',
    "Max",
    "Buffs::Haste | Buffs::Haste",
    "Hit{{1, 2, 3}}",
    "true",
    "static_cast<int>(1e3)",
    "AZStd::numeric_limits<float>::max()",
    "InvalidNetEntityId",
    "AZStd::nullopt",
    "{{Red, 1}}",
]


class Table:
    """A session that is started afresh now and then, so that a finding has a short past."""

    def __init__(self):
        self.uses = 0
        self.errors = []
        self.client = None

    def ready(self):
        self.uses += 1
        if self.client is None or not self.client.is_connected or self.uses % 200 == 0:
            self.session = session = play(BAG, interest_radius=50, raise_errors=False)
            self.client = session.connect()
            for world in (session.server, self.client):
                world.error.connect(self.errors.append)
            self.entity = session.server.spawn(PLAYER, owner=self.client.id)
            self.crate = session.server.spawn(CRATE)
            self.bag = session.server.spawn(BAG, owner=self.client.id)
            self.bag.get(Bag).controller.marks = {"a": 1, "b": None, "c": 3}
            self.link = session.server._loop_.players.remote[self.client.id].link
            session.step()
        return self

    def traffic(self, lane_name):
        """Return real packet bodies and messages, each after the byte that says which."""
        table = self.ready()
        session, client = table.session, table.client
        wire = capture(getattr(session.link(client), lane_name))
        stream = (
            client._loop_.link.endpoint
            if lane_name == "to_server"
            else table.link.endpoint
        ).outgoing
        messages, write = [], stream.write
        stream.write = lambda message: messages.append(message) or write(message)
        mine, truth = (
            on(client, table.entity, Ledger).controller,
            table.crate.get(Ledger).controller,
        )
        mine.request(1), mine.nudge(2), mine.upload(b"x"), truth.announce(
            1
        ), truth.flash(2)
        mine.sensitivity, truth.slots[1], truth.items = 2, 3, [Item()]
        table.crate.get(Transform).controller.translation = (1, 2, 3)
        bag, my_bag = table.bag.get(Bag), on(client, table.bag, Bag)
        bag.controller.marks = {"a": 1, "b": None, "d": 4}
        my_bag.controller.keys["a"], my_bag.controller.pick = 1, 2
        my_bag.controller.trade({"a": Loot(finder=1, weights={0: 1})})
        session.server.spawn(CRATE)
        session.step(2)
        session.server.set_owner(table.crate, client.id)
        session.step()
        session.server.despawn(table.crate)
        session.step()
        self.client = None
        return [b"\0" + each[packet.HEADER.size :] for each in wire] + [
            b"\1" + each for each in messages
        ]


TABLE = Table()


def _deliver(data, endpoint_of, read_packet, read_message):
    is_message, body = data[:1] == b"\1", data[1 : packet.MAX_BODY // 2]
    try:
        (
            read_message(body)
            if is_message
            else read_packet(bytes(packet.HEADER.size) + body)
        )
    except ProtocolError:
        return
    table = TABLE.ready()
    endpoint = endpoint_of(table)
    endpoint.outgoing.write(body) if is_message else endpoint.add(body)
    table.session.step(2)
    # The game's own sums may overflow on the values that it is sent, and nothing else.
    assert all(type(error) is ValueError for error in table.errors), table.errors
    table.errors.clear()
    if table.client.is_connected:
        for transform in table.client.each(Transform):
            assert len(transform.render_transform) == 3


def server(data):
    """What a client might send."""
    _deliver(
        data,
        lambda table: table.client._loop_.link.endpoint,
        lambda datagram: upstream.Sections(
            datagram, StreamReader(0), lambda serial: True
        ),
        upstream.read_message,
    )


def client(data):
    """What a server might send."""
    catalog = (TABLE.client or TABLE.ready().client)._loop_.translator.catalog
    _deliver(
        data,
        lambda table: table.link.endpoint,
        lambda datagram: downstream.read_sections(datagram, catalog, StreamReader(0)),
        lambda message: downstream.read_message(message, catalog),
    )


def _analyse(type, init):
    member = (
        f"<ArchetypeProperty Name='P' Type={quoteattr(type)} Init={quoteattr(init)}/>"
    )
    component = f"<Component Name='C' Namespace='A'>{member}</Component>"
    analyse(
        {Path("a/C.AutoComponent.xml"): component, Path("a/A.AutoTypes.xml"): TYPES}
    )


def types(data):
    text = data.decode(errors="replace")
    try:
        expressions.parse_type(text)
    except expressions.ExpressionError:
        return
    _analyse(text, "")


def inits(data):
    text = data[1:].decode(errors="replace")
    try:
        expressions.parse_value(text)
    except expressions.ExpressionError:
        return
    _analyse(TYPE_SAMPLES[sum(data[:1]) % len(TYPE_SAMPLES)], text)


def _sealed(description, rest):
    """Return a save with a true length and checksum, which a fuzzer would never find."""
    body = sized(description) + rest
    return _saves()[0][:14] + struct.pack("<QI", len(body), zlib.crc32(body)) + body


@cache
def _saves():
    server = Server(PREFABS)
    entities = [server.spawn(prefab) for prefab in (*PREFABS, CRATE)]
    crate = entities[1]
    crate.get(Transform).controller.attach(entities[2])
    crate.get(Ledger).controller.items = [Item()]
    crate.get(Ledger).controller.label = "é"
    bag = entities[-2].get(Bag).controller
    bag.friends, bag.aim = {crate.id: Loot(finder=1, weights={0: 1})}, (1, 2, 3)
    return [server.save(), *[server.save([entity]) for entity in entities]]


def _split(save):
    reader = Reader(save, 26)
    return reader.sized(), reader.take(reader.remaining)


def _load_and_play(data):
    with play(BAG, interest_radius=50, raise_errors=False) as session:
        errors = record(session.server.error)
        try:
            session.server.load(data)
        except SaveError:
            assert not session.server.entities and session.server.tick == 0
            return
        client = session.connect()
        client.error.connect(errors.append)
        session.step(2)
        assert client.is_connected
        assert all(type(error) is ValueError for error in errors), errors


def save(data):
    """The entities of a save. The first byte chooses its description."""
    description, _ = _split(_saves()[sum(data[:1]) % len(_saves())])
    _load_and_play(_sealed(description, data[1:]))


def description(data):
    """The JSON of a description, as a server sends it and as a save has it."""
    packed = zlib.compress(data)
    try:
        found = read_description(packed)
    except ProtocolError:
        return
    catalog = Catalog(PREFABS)
    list(differing_members(found, catalog))
    Translator(catalog).adapt(found, ("", ""))
    _load_and_play(_sealed(packed, _split(_saves()[0])[1]))


@cache
def _recordings():
    """Return a server's and a client's recording: its signature, and its blocks."""
    match, found = Match(latency=0.03), []
    for _ in range(25):
        match.step()
    for file in match.files.values():
        reader = BlockReader(file)
        blocks = [(b.flags, b.tick, reader.read(b)) for b in reader.scan()]
        found.append((file.getvalue()[:14], blocks))
    return found


def recording(data):
    """One block of a recording. The first two bytes choose the file and the block."""
    signature, blocks = _recordings()[sum(data[:1]) % 2]
    chosen = sum(data[1:2]) % len(blocks)
    sealed = [pack_block(*block) for block in blocks[: chosen + 2]]
    sealed[chosen] = pack_block(*blocks[chosen][:2], data[2:])
    file = BytesIO(signature + b"".join(sealed))
    try:
        with Playback(PREFABS, file, raise_errors=True) as playback:
            playback.update(playback.end)
            playback.seek(playback.end - 0.05)
            for transform in playback.each(Transform):
                assert len(transform.render_transform) == 3
        with Recording(file) as opened:
            scene = opened.scene_at(last := len(opened.ticks) - 1)
            list(map(scene.position, scene.entities.values()))
            opened.figures(max(last - 1, 0)), opened.figures(last)
    except SaveError:
        pass


def seeds(name):
    if name == "recording":
        return [
            bytes([side, number]) + body
            for side, (_, blocks) in enumerate(_recordings())
            for number, (_, _, body) in enumerate(blocks)
        ]
    if name == "save":
        return [bytes([n]) + _split(each)[1] for n, each in enumerate(_saves())]
    if name == "description":
        return [zlib.decompress(_split(each)[0]) for each in _saves()]
    if name == "types":
        return [text.encode() for text in TYPE_SAMPLES]
    if name == "inits":
        return [
            bytes([n]) + text.encode()
            for n in range(len(TYPE_SAMPLES))
            for text in INIT_SAMPLES
        ]
    return TABLE.traffic("to_server" if name == "server" else "to_client")
