"""The workloads that `compare` runs on two installations of autogen.

They use only the first release's public API, so that they run on any revision. One
that is in bulk makes the same writes singly, in full floats, where there are no columns. Each
sets itself up, takes a number of turns, and then checks that its work was really done.
A turn gives the seconds that it took, for each figure that the workload reports.

Run as a module, this takes one turn of a workload for each line of its input.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import autogen
from autogen.components.swimming import Water, WaveSpectrum, spectral_waves
from autogen.components.transform import NetworkTransformComponent
from autogen.testing import Session
from benchmarks import client, generator, swimmers
from benchmarks.arena import Arena, Workload
from benchmarks.convergence import poses, require_convergence
from benchmarks.game.scene import PLAYER, PREFABS, Scene
from benchmarks.timing import cpu_seconds

Turns = Iterator[dict[str, float]]


def server_ticks(name: str, workload: Workload, turns: int) -> Turns:
    """Time a server over QUIC, the game's own writes included."""
    arena = Arena(workload._replace(predicted=True))
    arena.gather()
    for _ in range(turns):
        tick = arena.step()
        yield {name: tick.writes + tick.update}
    arena.finish()


def client_ticks(turns: int) -> Turns:
    """Time a client that predicts one entity and draws many."""
    with Session(PREFABS, latency=0.05, loss=0.05, bytes_per_second=1e6) as session:
        player, scene = session.connect(), Scene(session.server, 200)
        scene.populate(client.VISIBLE)
        scene.place(PLAYER, player.id)
        updates = client.timed(player)
        for turn in range(-150, turns):  # The first ticks fill the history.
            scene.move()
            session.step()
            seen = list(player.each(NetworkTransformComponent))
            drawing = client.reading("render_transform", seen)
            if turn >= 0:
                yield {
                    f"Client tick, {client.VISIBLE} movers": updates[-1],
                    "Client drawing them": drawing,
                }
        session.run(1)
        require_convergence(poses(session.server), poses(player))


def generator_runs(turns: int) -> Turns:
    """Time whole `autogen generate` commands."""
    with tempfile.TemporaryDirectory() as scratch:
        cases = generator.cases(Path(scratch))
        for turn in range(turns):
            yield {f"Generator, {case.name}": case.run(turn) for case in cases}


def swimmer_ticks(turns: int) -> Turns:
    """Time a server that moves swimmers on spectral waves, and the queries among that."""
    with swimmers.crowd(spectral_waves(WaveSpectrum())) as server:
        water = server.service(Water)
        for _ in range(turns):
            tick = cpu_seconds(lambda: server.update(server.dt))
            queries = cpu_seconds(swimmers.queries_of_a_tick(server, water))
            yield {
                f"Server tick, {swimmers.COUNT} swimmers": tick,
                "One Water.at and two Water.bed for each": queries,
            }


class Plan(NamedTuple):
    """A workload, and how many turns give a steady median."""

    play: Callable[[int], Turns]
    turns: int


def _server(name: str, workload: Workload, turns: int) -> Plan:
    return Plan(partial(server_ticks, f"Server tick, {name}", workload), turns)


WORKLOADS = {
    "server": _server("128 players and 2,000 movers", Workload(2000, 128), 200),
    "bulk": _server("the same in bulk", Workload(2000, 128, in_bulk=True), 200),
    "large": _server(
        "256 players, 2,000 of 10,000 move, in bulk",
        Workload(2000, 256, idle=8000, in_bulk=True),
        80,
    ),
    "swarm": _server(
        "256 players and 10,000 movers, in bulk",
        Workload(10_000, 256, in_bulk=True),
        80,
    ),
    "client": Plan(client_ticks, 300),
    "swimmers": Plan(swimmer_ticks, 150),
    "generator": Plan(generator_runs, 7),
}


def main(name: str, installation: str) -> None:
    if not Path(autogen.__file__).is_relative_to(installation):
        sys.exit(f"autogen came from {autogen.__file__}, and not from {installation}")
    play, turns = WORKLOADS[name]
    remaining = play(turns + 1)
    next(remaining)  # Both installations set themselves up at the same time.
    sys.stdin.readline()
    for seconds in remaining:
        print(json.dumps(seconds), flush=True)
        sys.stdin.readline()


if __name__ == "__main__":
    main(*sys.argv[1:])
