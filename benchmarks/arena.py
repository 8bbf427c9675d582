"""A server over QUIC on loopback, with its clients in another process.

The two take turns, so neither waits on a clock and the server is timed alone. Beside
the game runs the floor: a bare listener that, each tick, receives and sends as many
datagrams of the same mean size as the server did.
"""

from __future__ import annotations

import multiprocessing
from collections import deque
from collections.abc import Iterable
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from autogen.runtime import Client, Opened, Server, Transport, Vector3
from autogen.transport import connect, impair, listen
from benchmarks.convergence import (
    Poses,
    poses,
    require_convergence,
    require_freshness,
    within,
)
from benchmarks.game.generated.bench import Gunner
from benchmarks.game.scene import BusyScene, Scene
from benchmarks.timing import cpu_seconds

LOSS = 0.05
RADIUS = 40.0
# A client then has about 100 entities.
SQUARE_METRES_EACH = 96.0
WARM_UP = 150
LATE_TICKS = 2
CROWD_METRES = 20.0


class Workload(NamedTuple):
    moving: int
    clients: int
    idle: int = 0
    sees_all: bool = False
    predicted: bool = False
    turns_every: int = 1
    ticks: int = 300
    record: Path | None = None
    in_bulk: bool = False
    has_far_rate: bool = False
    is_busy: bool = False
    """With latency, and with RPCs, change listeners and rewound queries."""

    def scene(self) -> type[Scene]:
        """Return the kind of scene to play. The first release has no columns."""
        if self.in_bulk and find_spec("autogen.columns"):
            from benchmarks.game.bulk_scene import BulkScene

            return BulkScene
        return BusyScene if self.is_busy else Scene

    def settings(self) -> dict[str, Any]:
        """Return the server's settings. The first release refuses the later ones."""
        later = {"record": self.record, "far_radius": self.has_far_rate and RADIUS / 3}
        given = {name: value for name, value in later.items() if value}
        return {"interest_radius": None if self.sees_all else RADIUS, **given}


class Tick(NamedTuple):
    """Seconds of CPU."""

    writes: float
    update: float
    bare: float
    plain_writes: float
    """The same writes, to objects that are not networked."""


class Result(NamedTuple):
    ticks: list[Tick]
    visible: float
    datagrams: float
    bytes_each: float
    """Sent to one client in a tick."""


class Late:
    """Delays a client's datagrams by some polls each way, since these ticks follow no clock."""

    def __init__(self, transport: Transport, polls: int) -> None:
        self._transport = transport
        self._inward: deque[list[Any]] = deque([] for _ in range(polls))
        self._outward: deque[list[Any]] = deque([] for _ in range(polls + 1))
        self.disconnect, self.close = transport.disconnect, transport.close

    def poll(self) -> list[Any]:
        self._inward.append(list(self._transport.poll()))
        return self._inward.popleft()

    def send(self, peer: int, datagram: bytes) -> None:
        self._outward[-1].append((peer, datagram))

    def flush(self) -> None:
        for peer, datagram in self._outward.popleft():
            self._transport.send(peer, datagram)
        self._outward.append([])
        self._transport.flush()


def run_bots(pipe: Connection, game: str, bare: str, workload: Workload) -> None:
    kind = workload.scene()
    clients: list[Client] = []
    peers: list[Transport] = []
    numbers: dict[Transport, int] = {}
    while (order := pipe.recv()) is not None:
        if order == "poses":
            pipe.send({client.id: poses(client) for client in clients})
            continue
        if len(clients) < workload.clients:
            link: Any = impair(connect(game), loss=LOSS, seed=len(clients))
            link = Late(link, LATE_TICKS) if workload.is_busy else link
            prefabs = kind.thing, kind.player
            clients.append(Client(prefabs, link, timeout=60, raise_errors=True))
            peers.append(connect(bare))
        for client in clients:
            client.update(1 / 30)
        for index, peer in enumerate(peers):
            for event in peer.poll():
                if isinstance(event, Opened):
                    numbers[peer] = event.peer
            if peer in numbers and index < order[0]:
                peer.send(numbers[peer], bytes(order[1]))
            peer.flush()
        pipe.send(len(numbers))


class Arena:
    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.listener, self.bare = listen(), listen()
        kind = workload.scene()
        self.server = Server(
            [kind.thing, kind.player],
            self.listener,
            max_connections=1000,
            timeout=60,
            raise_errors=True,
            **workload.settings(),
        )
        side = (workload.moving * SQUARE_METRES_EACH) ** 0.5 or CROWD_METRES
        self.scene = self.plain_scene = kind(self.server, side, workload.turns_every)
        self.bare_peers: list[int] = []
        self.counts = (0, 0, 0, 0)
        self.datagrams = self.bytes = 0
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        arguments = (
            far_end,
            self.listener.join_string,
            self.bare.join_string,
            workload,
        )
        self.bots = context.Process(target=run_bots, args=arguments, daemon=True)
        self.bots.start()

    def gather(self) -> None:
        workload, scene = self.workload, self.scene
        for _ in range(workload.clients + 3000):
            self.step(moving=False)
            if len(self.server.connections) == len(self.bare_peers) == workload.clients:
                break
        else:
            raise RuntimeError("the bots did not all connect")
        scene.populate(workload.moving, workload.idle)
        if workload.is_busy:
            scene.listen()
        self.plain_scene = scene.on_plain_objects()
        for connection in self.server.connections.values():
            if workload.predicted:
                margin = 0 if workload.sees_all else RADIUS
                scene.place(scene.player, connection.id, margin)
            elif not workload.sees_all:
                connection.viewpoint = [
                    scene.random.uniform(RADIUS, scene.side - RADIUS) for _ in "xy"
                ]
        for _ in range(WARM_UP):
            self.step()

    def step(self, moving: bool = True) -> Tick:
        writes = cpu_seconds(self._play) if moving else 0.0
        update = cpu_seconds(lambda: self.server.update(self.server.dt))
        stats = [connection.stats for connection in self.server.connections.values()]
        counts = (
            sum(s.packets_sent for s in stats),
            sum(s.bytes_sent for s in stats),
            sum(s.packets_received for s in stats),
            sum(s.bytes_received for s in stats),
        )
        sent, sent_bytes, received, received_bytes = (
            a - b for a, b in zip(counts, self.counts, strict=True)
        )
        self.counts, self.datagrams, self.bytes = counts, sent, sent_bytes
        peers = self.bare_peers
        targets = sorted(
            peers[index % len(peers)] for index in range(sent if peers else 0)
        )
        payload = bytes(sent_bytes // max(sent, 1))
        bare = cpu_seconds(lambda: self._exchange(targets, payload))
        plain_writes = cpu_seconds(self.plain_scene.move) if moving else 0.0
        self.pipe.send((received, received_bytes // max(received, 1)))
        self.pipe.recv()
        return Tick(writes, update, bare, plain_writes)

    def _play(self) -> None:
        self.scene.move()
        stride = Vector3(0.15 if self.server.tick // 150 % 2 else -0.15, 0.0, 0.0)
        for connection in self.server.connections.values():
            if connection.viewpoint is not None:
                connection.viewpoint += stride

    def _exchange(self, targets: Iterable[int], payload: bytes) -> None:
        for event in self.bare.poll():
            if type(event) is Opened:
                self.bare_peers.append(event.peer)
        for peer in targets:
            self.bare.send(peer, payload)
        self.bare.flush()

    def finish(self) -> float:
        """Check that the clients keep up and converge. Return how much each sees."""
        workload = self.workload
        late = LATE_TICKS if workload.is_busy or workload.has_far_rate else 0
        for _ in range(10):
            self.step()
            require_freshness(poses(self.server), self._views().values(), 2 * late)
        if workload.is_busy:
            shots = [each.controller.shots for each in self.server.each(Gunner)]
            if self.scene.heard < workload.moving * WARM_UP or not all(shots):
                raise RuntimeError("a listener or a player's RPC has not run")
        for _ in range(45):
            self.step(moving=False)
        truth, views = poses(self.server), self._views()
        self.pipe.send(None)
        self.bots.join()
        for id, view in views.items():
            player = self.server.connections[id]
            eyes = [truth[entity.id].position for entity in player.owned]
            eye = eyes[0] if eyes else player.viewpoint
            needed = (
                None if eye is None or workload.sees_all else within(truth, eye, RADIUS)
            )
            require_convergence(truth, view, needed, workload.in_bulk)
            if player.stats.corrections:
                raise RuntimeError("an honest player was corrected")
        self.server.close()
        self.bare.close()
        return mean(map(len, views.values()))

    def _views(self) -> dict[int, Poses]:
        self.pipe.send("poses")
        views: dict[int, Poses] = self.pipe.recv()
        return views


def run(*workloads: Workload) -> list[Result]:
    """Run workloads side by side, a tick of each in turn."""
    arenas = [Arena(workload) for workload in workloads]
    for arena in arenas:
        arena.gather()
    rounds = [
        [(arena.step(), arena.datagrams, arena.bytes) for arena in arenas]
        for _ in range(workloads[0].ticks)
    ]
    results = []
    for arena, column in zip(arenas, zip(*rounds, strict=True), strict=True):
        ticks, datagrams, sizes = zip(*column, strict=True)
        each = mean(sizes) / arena.workload.clients
        results.append(Result(list(ticks), arena.finish(), mean(datagrams), each))
    return results
