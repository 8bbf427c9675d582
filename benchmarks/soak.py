"""Thirty simulated minutes in which players and entities come and go."""

import gc
import tracemalloc

from autogen.testing import Session
from benchmarks.convergence import poses, require_convergence, within
from benchmarks.game.scene import (
    PLAYER,
    PREFABS,
    THING,
    Scene,
)
from benchmarks.timing import report

MINUTES = 30
PLAYERS = 4
RADIUS = 25


def main() -> None:
    tracemalloc.start()
    with Session(
        PREFABS, latency=0.05, jitter=0.02, loss=0.05, interest_radius=RADIUS
    ) as session:
        server = session.server
        scene = Scene(server, 80)
        scene.populate(12, idle=12)
        server.connected.connect(
            lambda connection: scene.place(PLAYER, connection.id, 30)
        )
        passers = [scene.place(THING) for _ in range(10)]
        held = []
        for second in range(MINUTES * 60):
            if second % 10 == 0:
                if len(session.clients) == PLAYERS:
                    session.clients[0].close()
                session.connect(wait=False)
            server.despawn(passers.pop(0))
            passers.append(scene.place(THING))
            server.near((40, 40), 10)
            for _ in range(30):
                scene.move()
                session.step()
            if second % 60 == 59:
                gc.collect()
                held.append(tracemalloc.get_traced_memory()[0] / 1e6)
        session.run(1)
        truth = poses(server)
        for client in session.clients:
            needed = within(truth, truth[client.owned[0].id].position, RADIUS)
            require_convergence(truth, poses(client), needed)
    tracemalloc.stop()
    means = [sum(held[start : start + 5]) / 5 for start in range(0, MINUTES, 5)]
    report(
        f"Soak: {MINUTES * 6} joins; MB held in each five minutes",
        " ".join(f"{each:.2f}" for each in means),
    )


if __name__ == "__main__":
    main()
