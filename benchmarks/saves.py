"""Saving and loading against a tick, and what a client of another build costs."""

import gc
from statistics import median

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Server, Vector3
from autogen.testing import Session
from benchmarks.game.generated.bench import Gauge
from benchmarks.timing import cpu_seconds, report

CRATE = Prefab("crate", NetworkTransformComponent)
STEP = Vector3(0.1, 0.2, 0.0)
ROUNDS = {10_000: 9, 100_000: 3}


def move_all(server: Server) -> None:
    for transform in server.each(NetworkTransformComponent):
        transform.controller.translation += STEP


def one_round(server: Server) -> tuple[float, float, float, int]:
    """Return the seconds of ten ticks, of a save and of a load, and the save's size."""

    def ten_ticks() -> None:
        for _ in range(10):
            move_all(server)
            server.update(server.dt)

    saves: list[bytes] = []
    ticks, saving = cpu_seconds(ten_ticks), cpu_seconds(
        lambda: saves.append(server.save())
    )
    with Server([CRATE]) as other:
        gc.collect()
        loading = cpu_seconds(lambda: other.load(saves[0]))
        assert other.save() == saves[0]
    return ticks, saving, loading, len(saves[0])


def saves() -> None:
    for count, rounds in ROUNDS.items():
        with Server([CRATE]) as server:
            for _ in range(count):
                server.spawn(CRATE)
            results = [one_round(server) for _ in range(rounds)]
        for name, column in ("Saving", 1), ("Loading", 2):
            ticks = median(10 * each[column] / each[0] for each in results)
            micros = median(each[column] for each in results) / count * 1e6
            report(
                f"{name} {count:,} entities", f"{ticks:.1f} ticks, {micros:.1f} µs each"
            )
        report("  Bytes for each", f"{results[0][3] / count:.0f}")


def old_clients() -> None:
    """Let two sessions take turns. In one, the clients lack a component of the server's."""
    patched = Prefab("crate", Gauge, NetworkTransformComponent)
    sessions = []
    for prefab in patched, CRATE:
        session = Session([patched], version=2)
        for _ in range(8):
            session.connect(prefabs=[prefab], version=1)
        for _ in range(200):
            session.server.spawn(patched)
        sessions.append(session)

    def tick(session: Session) -> tuple[float, float]:
        server = session.server
        move_all(server)
        on_server = cpu_seconds(lambda: server.update(server.dt))
        session.stall(server, server.dt * 1.5)  # So that only the clients run.
        return on_server, cpu_seconds(session.step)

    turns = [[tick(session) for session in sessions] for _ in range(300)][50:]
    for name, side in ("The server's tick", 0), ("A client's tick", 1):
        ratio = median(old[side] / same[side] for same, old in turns)
        report(f"{name}, with old clients", f"{ratio:.2f} times")
    for session in sessions:
        assert all(len(client.entities) == 200 for client in session.clients)


if __name__ == "__main__":
    saves()
    old_clients()
