"""A position and a rotation, from one entity to its copy, against protobuf and msgspec.

Ours is the whole of a server's update and a client's, acknowledgements included. The
others only read the same components, encode one message, decode it and apply it: once
through the public setters, and once as our client does, which takes private names.
"""

import math
from collections.abc import Callable
from statistics import median
from typing import Any

import msgspec
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.internal import api_implementation

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import (
    Client,
    Disconnect,
    Opened,
    Prefab,
    Quaternion,
    Received,
    Server,
    Vector3,
)
from autogen.runtime.facades.entity import state_of
from benchmarks.convergence import poses, require_convergence
from benchmarks.game.scene import PREFABS, THING, Plain, Scene
from benchmarks.timing import cpu_seconds, report

COUNT = 1000
WARM_UP, ROUNDS = 140, 100
COMPACT = [THING.with_component(NetworkTransformComponent, compact_updates=True)]
_make = tuple.__new__


class Pipe:
    """A transport that costs next to nothing."""

    def __init__(self, other: "Pipe | None" = None) -> None:
        self.inbox: list[Opened | Received] = [Opened(0, "pipe")]
        self.other = other or Pipe(self)

    def poll(self) -> list[Opened | Received]:
        inbox, self.inbox = self.inbox, []
        return inbox

    def send(self, peer: int, datagram: bytes) -> None:
        self.other.inbox.append(Received(0, datagram))

    def flush(self) -> None: ...

    def disconnect(self, peer: int, disconnect: Disconnect) -> None: ...

    def close(self) -> None: ...


def pair(prefabs: list[Prefab] = PREFABS) -> tuple[Server, Client, Callable[[], None]]:
    pipe = Pipe()
    server = Server(prefabs, pipe, bytes_per_second=1e7)
    client = Client(prefabs, pipe.other)

    def step() -> None:
        server.update(server.dt)
        client.update(server.dt)

    return server, client, step


def protobuf_batch() -> Any:
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="bench.proto", syntax="proto2")
    update = file.message_type.add(name="Update")
    update.field.add(name="id", number=1, type=field.TYPE_UINT32)
    for number, name in enumerate(["x", "y", "z", "qx", "qy", "qz", "qw"], 2):
        update.field.add(name=name, number=number, type=field.TYPE_FLOAT)
    file.message_type.add(name="Batch").field.add(
        name="updates",
        number=1,
        type=field.TYPE_MESSAGE,
        type_name="Update",
        label=field.LABEL_REPEATED,
    )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Batch"))


class Rivals:
    """Each method carries one tick's state and returns the bytes that it took."""

    def __init__(self, source: Server) -> None:
        self.sources = [
            (t.entity.id, t) for t in source.each(NetworkTransformComponent)
        ]
        self.mirror = Server(PREFABS)
        Scene(self.mirror, 1).populate(0, COUNT)
        self.targets = {
            t.entity.id: t.controller
            for t in self.mirror.each(NetworkTransformComponent)
        }
        self.copies = {id: state_of(e) for id, e in self.mirror.entities.items()}
        self.plain: dict[int, Any] = {id: Plain() for id in self.targets}
        self.batch = protobuf_batch()
        self.encode = msgspec.msgpack.Encoder().encode
        self.decode = msgspec.msgpack.Decoder(
            list[tuple[int, Vector3, Quaternion]]
        ).decode

    def protobuf(self) -> int:
        data, targets = self._serialised(), self.targets
        for each in self.batch.FromString(data).updates:
            target = targets[each.id]
            target.translation = _make(Vector3, (each.x, each.y, each.z))
            target.rotation = _make(Quaternion, (each.qx, each.qy, each.qz, each.qw))
        return len(data)

    def protobuf_as_ours(self) -> int:
        data, copies = self._serialised(), self.copies
        for each in self.batch.FromString(data).updates:
            translation = _make(Vector3, (each.x, each.y, each.z))
            rotation = _make(Quaternion, (each.qx, each.qy, each.qz, each.qw))
            if math.isfinite(sum(translation) + sum(rotation)):
                values = copies[each.id].begin_change()
                values[0], values[1] = translation, rotation
        return len(data)

    def msgspec(self) -> int:
        data, targets = self._packed(), self.targets
        for id, translation, rotation in self.decode(data):
            target = targets[id]
            target.translation, target.rotation = translation, rotation
        return len(data)

    def msgspec_as_ours(self) -> int:
        data, copies = self._packed(), self.copies
        for id, translation, rotation in self.decode(data):
            if math.isfinite(sum(translation) + sum(rotation)):
                values = copies[id].begin_change()
                values[0], values[1] = translation, rotation
        return len(data)

    def msgspec_plain(self) -> int:
        data, targets = self._packed(), self.plain
        for id, translation, rotation in self.decode(data):
            if math.isfinite(sum(translation) + sum(rotation)):
                target = targets[id]
                target.translation, target.rotation = translation, rotation
        return len(data)

    def _serialised(self) -> Any:
        batch = self.batch()
        add = batch.updates.add
        for id, source in self.sources:
            x, y, z = source.translation
            qx, qy, qz, qw = source.rotation
            add(id=id, x=x, y=y, z=z, qx=qx, qy=qy, qz=qz, qw=qw)
        return batch.SerializeToString()

    def _packed(self) -> bytes:
        return self.encode([(id, t.translation, t.rotation) for id, t in self.sources])

    def forget(self) -> None:
        """Make the next writes real changes, in a new tick."""
        for target in self.targets.values():
            target.translation, target.rotation = Vector3(), Quaternion()
        self.mirror.update(self.mirror.dt)


def bytes_each(
    server: Server, step: Callable[[], None], move: Callable[[], None]
) -> float:
    (connection,) = server.connections.values()
    before = connection.stats.bytes_sent
    for _ in range(20):
        move()
        step()
    return (connection.stats.bytes_sent - before) / 20 / COUNT


def compact_bytes() -> float:
    server, client, step = pair(COMPACT)
    scene = Scene(server, 300)
    scene.thing = COMPACT[0]
    scene.populate(COUNT)
    for _ in range(10):
        scene.move()
        step()
    size = bytes_each(server, step, scene.move)
    step()
    require_convergence(poses(server), poses(client), is_compact=True)
    return size


def main() -> None:
    if api_implementation.Type() != "upb":
        raise RuntimeError("protobuf is not using its fast implementation")
    server, client, step = pair()
    scene = Scene(server, 300)
    scene.populate(COUNT)
    rivals = Rivals(server)
    ways = [
        rivals.protobuf,
        rivals.protobuf_as_ours,
        rivals.msgspec,
        rivals.msgspec_as_ours,
        rivals.msgspec_plain,
    ]
    rounds = []
    for _ in range(WARM_UP + ROUNDS):
        scene.move()
        times = [cpu_seconds(step)]
        for way in ways:
            rivals.forget()
            times.append(cpu_seconds(way))
        rounds.append(times)
    ours, *others = map(median, zip(*rounds[WARM_UP:], strict=True))
    size = bytes_each(server, step, scene.move)
    step()
    require_convergence(poses(server), poses(client))
    for way in ways[:-1]:
        rivals.forget()
        way()
        require_convergence(poses(server), poses(rivals.mirror))

    report("Encode, decode and apply", f"{ours / COUNT * 1e6:.2f} µs an entity")
    labels = [
        "protobuf, through the setters",
        "protobuf, applied as ours is",
        "msgspec, through the setters",
        "msgspec, applied as ours is",
        "msgspec into plain objects, with no history",
    ]
    for label, theirs in zip(labels, others, strict=True):
        report(f"  against {label}", f"{ours / theirs:.2f} times its time")
    rival_sizes = f"protobuf {rivals.protobuf() / COUNT:.1f}, msgspec {rivals.msgspec() / COUNT:.1f}"
    report("Bytes in full floats, with all headers", f"{size:.1f} ({rival_sizes})")
    report("Bytes with compact_updates", f"{compact_bytes():.1f}")


if __name__ == "__main__":
    main()
