"""What a frame costs a client."""

from operator import attrgetter
from statistics import mean, median

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Prefab
from autogen.testing import Session
from benchmarks.convergence import poses, require_convergence
from benchmarks.game.generated.bench import Walker
from benchmarks.game.scene import PLAYER, PREFABS, Scene
from benchmarks.timing import cpu_seconds, report

VISIBLE = 500
REPLAYED = 10
NEIGHBOURS = 8
ROUND_TRIP = 0.15


def timed(client: Client) -> list[float]:
    """Return a list that gets the CPU time of each of the client's updates."""
    times: list[float] = []
    update = client.update

    def timed_update(dt: float) -> None:
        times.append(cpu_seconds(lambda: update(dt)))

    client.update = timed_update  # type: ignore[method-assign]
    return times


def reading(name: str, transforms: list[NetworkTransformComponent]) -> float:
    return cpu_seconds(lambda: list(map(attrgetter(name), transforms)))


def frame() -> None:
    with Session(PREFABS, latency=0.05, loss=0.05, bytes_per_second=1e6) as session:
        client, scene = session.connect(), Scene(session.server, 200)
        scene.populate(VISIBLE)
        scene.place(PLAYER, client.id)
        updates, first, positions, whole = timed(client), [], [], []
        for _ in range(300):
            scene.move()
            session.step()
            seen = list(client.each(NetworkTransformComponent))
            # The first frame of a tick pays for finding the two states to blend.
            first.append(reading("render_translation", seen))
            positions.append(reading("render_translation", seen))
            whole.append(reading("render_transform", seen))
        for name, times in [
            (f"A client's tick with {VISIBLE} moving entities", updates),
            ("  reading each render_translation, first in a tick", first),
            ("  and in a later frame", positions),
            ("  reading each render_transform, in a later frame", whole),
        ]:
            report(name, f"{median(times[150:]) * 1e3:.2f} ms")
        session.run(1)
        require_convergence(poses(session.server), poses(client))


def drawing() -> None:
    """Compare two clients at two frames a tick: one draws singly, and one in bulk."""
    from autogen.columns import drawn_transforms  # The first release has none.

    with Session(PREFABS, latency=0.05, loss=0.05, bytes_per_second=1e6) as session:
        one, other, scene = (
            session.connect(),
            session.connect(),
            Scene(session.server, 200),
        )
        scene.populate(VISIBLE)
        session.server.before_tick.connect(lambda dt: scene.move())
        singly, in_bulk = [], []
        for _ in range(900):
            session.frame(1 / 60)
            seen = list(one.each(NetworkTransformComponent))
            singly.append(reading("render_transform", seen))
            in_bulk.append(cpu_seconds(lambda: drawn_transforms(other)))
        expected = [each.render_translation for each in other.each(type(seen[0]))]
        places = drawn_transforms(other)[1][:, :3]
        if len(places) != VISIBLE or abs(places - expected).max() > 1e-9:
            raise RuntimeError("the array is not where the entities are drawn")
    slow, fast = mean(singly[300:]), mean(in_bulk[300:])
    report("Drawing them with render_transform, at 60 a second", f"{slow * 1e3:.2f} ms")
    report(
        "  with drawn_transforms",
        f"{fast * 1e3:.2f} ms, {slow / fast:.1f} times faster",
    )


def correction() -> None:
    with Session(PREFABS, latency=REPLAYED / 2 / 30) as session:
        client = session.connect()
        session.link(client).to_server.set(latency=(REPLAYED / 2 + 1) / 30)
        truth = (
            Scene(session.server, 10)
            .place(PLAYER, client.id)
            .get(NetworkTransformComponent)
        )
        session.run(1)
        updates = timed(client)
        plain: list[float] = []
        corrected: list[float] = []
        for tick in range(2000):
            if tick % 20 == 0:
                truth.controller.translation += (0, 1, 0)
            before = client.stats.corrections
            session.step()
            (corrected if client.stats.corrections > before else plain).append(
                updates[-1]
            )
        require_convergence(poses(session.server), poses(client))
        replayed = median(each.replayed for each in client.corrections)
        extra = median(corrected) - median(plain)
        report(
            f"A correction that replays {replayed:.0f} inputs",
            f"{extra * 1e3:.2f} ms more than a plain tick",
        )


def tick_among_others(predict_within: float | None) -> float:
    """Return the seconds of a client's tick, among players who all keep turning."""
    prefab = Prefab(
        "player", NetworkTransformComponent, Walker, predict_within=predict_within
    )
    with Session([prefab], latency=ROUND_TRIP / 2) as session:
        clients = [session.connect() for _ in range(1 + NEIGHBOURS)]
        scene = Scene(session.server, 10)
        for client in clients:
            scene.place(prefab, client.id)
        session.run(1)
        updates = timed(clients[0])
        session.step(300)
        predicted = sum(each.has_controllers for each in clients[0].entities.values())
        assert predicted == (1 + NEIGHBOURS if predict_within else 1)
        return median(updates)


def neighbours() -> None:
    none, predicted = tick_among_others(None), tick_among_others(1000)
    report(
        f"A client's tick with {NEIGHBOURS} predicted neighbours, at {ROUND_TRIP * 1e3:.0f} ms",
        f"{predicted * 1e3:.2f} ms, {predicted / none:.1f} times that with none",
    )


def main() -> None:
    frame()
    drawing()
    correction()
    neighbours()


if __name__ == "__main__":
    main()
