"""What recording adds to a tick, and how long a seek and a report take in a long match."""

import gc
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from autogen.runtime import Client, Playback, Server
from autogen.transport import connect, listen
from benchmarks import arena
from benchmarks.client import timed
from benchmarks.convergence import poses, require_convergence
from benchmarks.game.scene import PLAYER, PREFABS, Scene
from benchmarks.timing import cpu_seconds, report
from tests.browser.chromium import find_chromium, launch

PLAYERS, MOVING = 128, 2000
MATCH_SECONDS = 30 * 60
MATCH_MOVING = 200

# Waits until a report has drawn every panel, and the browser has shown that frame.
_PAINTED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  while (document.querySelector("main").ariaBusy !== "false") await frame();
  await frame();
  await frame();
}"""


def compare(name: str, plain: list[float], recorded: list[float]) -> None:
    report(name, f"{median(plain) * 1e3:.2f} ms")
    figures: dict[str, Callable[[list[float]], float]] = {
        "median": median,
        "mean": mean,
        "99th percentile": lambda times: quantiles(times, n=100)[-1],
        "worst": max,
    }
    for label, figure in figures.items():
        more = figure(recorded) - figure(plain)
        report(
            f"  recording adds, to the {label}",
            f"{more * 1e3:.2f} ms, {more / figure(plain):.1%}",
        )


def server(folder: Path) -> None:
    workload = arena.Workload(MOVING, PLAYERS, predicted=True)
    path = folder / "server.rec"
    # Both servers share one collector, whose pause would fall on either by chance.
    gc.disable()
    results = arena.run(workload, workload._replace(record=path))
    gc.enable()
    plain, recorded = ([tick.update for tick in each.ticks] for each in results)
    compare(
        f"A server's update, {PLAYERS} players and {MOVING:,} moving", plain, recorded
    )
    with Playback(PREFABS, path) as playback:
        seeks(playback, playback.end - 10, playback.end - 2)


def client(folder: Path, visible: int) -> None:
    """Compare two clients of one server, over QUIC on loopback."""
    listener, path = listen(), folder / f"client {visible}.rec"
    with (
        Server(PREFABS, listener, bytes_per_second=1e6) as world,
        Client(PREFABS, connect(listener.join_string)) as one,
        Client(PREFABS, connect(listener.join_string), record=path) as other,
    ):
        scene, clients = Scene(world, 200), [one, other]
        scene.populate(visible)
        world.connected.connect(lambda connection: scene.place(PLAYER, connection.id))
        plain, recorded = map(timed, clients)
        for _ in range(1200):
            scene.move()
            clients.reverse()  # The second to run finds the caches warm.
            for each in world, *clients:
                each.update(world.dt)
        if not len(one.entities) == len(other.entities) == visible + 2:
            raise RuntimeError("the clients do not have the whole world")
        compare(f"A client's tick with {visible} moving", plain[200:], recorded[200:])
        report(
            "  its file grows by", f"{path.stat().st_size / other.time / 1e3:,.0f} kB/s"
        )


def seeks(playback: Playback, first: float, last: float) -> None:
    random = Random(1)
    playback.update(0)
    times = [
        cpu_seconds(lambda: playback.seek(random.uniform(first, last)))
        for _ in range(20)
    ]
    report(
        "  a seek, median and worst of 20", f"{median(times):.2f} s, {max(times):.2f} s"
    )


def long_match(folder: Path) -> None:
    path = folder / "match.rec"
    with Server(PREFABS, record=path) as world:
        scene = Scene(world, 200)
        scene.populate(MATCH_MOVING)
        while world.time < MATCH_SECONDS:
            scene.move()
            world.update(world.dt)
        truth = poses(world)
    report(
        f"A match of 30 minutes, {MATCH_MOVING:,} moving",
        f"{path.stat().st_size / 1e6:,.0f} MB",
    )
    opened: list[Playback] = []
    seconds = cpu_seconds(lambda: opened.append(Playback(PREFABS, path)))
    report("  opening it", f"{seconds:.2f} s")
    with opened[0] as playback:
        seeks(playback, playback.start, playback.end)
        playback.seek(playback.end)
        require_convergence(truth, poses(playback))
    match_report(path)


def match_report(path: Path) -> None:
    """Time `autogen report` and its page by the wall clock, each time in a new browser."""
    start = perf_counter()
    command = sys.executable, "-m", "autogen", "report", path
    subprocess.run(command, check=True, capture_output=True)
    seconds, file = perf_counter() - start, path.with_suffix(".html")
    size = file.stat().st_size / 1e6
    report("  writing its report", f"{seconds:.0f} s, {size:.1f} MB")
    if not (chromium := find_chromium()):
        report("  opening the report", "not measured: there is no Chromium")
        return
    openings, jumps = [], []
    for opening in range(5):
        with launch(chromium) as browser:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            start = perf_counter()
            page.goto(file.as_uri())
            page.evaluate(_PAINTED)
            openings.append(perf_counter() - start)
            for jump in range(4):
                start = perf_counter()
                page.fill("#scrubber", str(12_000 * jump + 2_000 * opening + 1_000))
                page.evaluate(_PAINTED)
                jumps.append(perf_counter() - start)
                if page.text_content("#legend") != f"thing {MATCH_MOVING}":
                    raise RuntimeError("the map does not have the whole world")
    for name, times in ("opening the report", openings), ("a jump in it", jumps):
        report(
            f"  {name}, median and worst of {len(times)}",
            f"{median(times):.2f} s, {max(times):.2f} s",
        )


def main() -> None:
    with TemporaryDirectory() as name:
        server(Path(name))
        client(Path(name), 100)
        client(Path(name), 500)
        long_match(Path(name))


if __name__ == "__main__":
    main()
