"""What a frame costs a client."""

from statistics import median

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client
from autogen.testing import Session
from benchmarks.game.scene import PLAYER, PREFABS, Scene, poses, require_convergence
from benchmarks.timing import cpu_seconds, report

VISIBLE = 500
REPLAYED = 10


def timed(client: Client) -> list[float]:
    """Return a list that gets the CPU time of each of the client's updates."""
    times: list[float] = []
    update = client.update
    client.update = lambda dt: times.append(cpu_seconds(lambda: update(dt)))
    return times


def frame() -> None:
    with Session(PREFABS, latency=0.05, loss=0.05, bytes_per_second=1e6) as session:
        client, scene = session.connect(), Scene(session.server, 200)
        scene.populate(VISIBLE)
        scene.place(PLAYER, client.id)
        updates, positions, whole = timed(client), [], []
        for _ in range(300):
            scene.move()
            session.step()
            seen = list(client.each(NetworkTransformComponent))
            positions.append(
                cpu_seconds(lambda seen=seen: [t.render_translation for t in seen])
            )
            whole.append(
                cpu_seconds(lambda seen=seen: [t.render_transform for t in seen])
            )
        for name, times in [
            (f"A client's tick with {VISIBLE} moving entities", updates),
            ("  reading each render_translation", positions),
            ("  reading each render_transform", whole),
        ]:
            report(name, f"{median(times[150:]) * 1e3:.2f} ms")
        session.run(1)
        require_convergence(poses(session.server), poses(client))


def correction() -> None:
    with Session(PREFABS, latency=(REPLAYED + 1) / 2 / 30 - 0.02) as session:
        client = session.connect()
        truth = (
            Scene(session.server, 10)
            .place(PLAYER, client.id)
            .get(NetworkTransformComponent)
        )
        session.run(1)
        updates, plain, corrected = timed(client), [], []
        for tick in range(2000):
            if tick % 20 == 0:
                truth.controller.translation += (0, 1, 0)
            before = client.stats.corrections
            session.step()
            (corrected if client.stats.corrections > before else plain).append(
                updates[-1]
            )
        replayed = median(each.replayed for each in client.corrections)
        extra = median(corrected) - median(plain)
        report(
            f"A correction that replays {replayed:.0f} inputs",
            f"{extra * 1e3:.2f} ms more than a plain tick",
        )


def main() -> None:
    frame()
    correction()


if __name__ == "__main__":
    main()
