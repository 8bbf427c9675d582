"""Writing, encoding and applying 1,000 transforms, in turns with @colyseus/schema on Node.

It needs `node` and `npm`. Our figures are a server's whole update and a client's, with
packets, acknowledgements and history, and without QUIC. Theirs are the encoder's alone.
"""

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.codec import COUNT, pair
from benchmarks.convergence import poses, require_convergence
from benchmarks.game.bulk_scene import BulkScene
from benchmarks.game.scene import PLAYER, THING, Scene
from benchmarks.timing import cpu_seconds, report

WARM_UP, ROUNDS = 300, 200
STEPS = "Writing", "Encoding", "Applying"


class FullBulkScene(BulkScene):
    thing, player = THING, PLAYER


def ours(kind: type[Scene]) -> Callable[[], list[float]]:
    """Return what takes one turn, checks the copy, and gives the seconds of each step."""
    server, client, _ = pair()
    scene = kind(server, 300)
    scene.populate(COUNT)
    steps = (
        scene.move,
        lambda: server.update(server.dt),
        lambda: client.update(server.dt),
    )

    def turn() -> list[float]:
        seconds = list(map(cpu_seconds, steps))
        if server.tick % 100 == 0:
            require_convergence(poses(server), poses(client))
        return seconds

    return turn


def main() -> None:
    single, bulk = ours(Scene), ours(FullBulkScene)
    with TemporaryDirectory() as folder:
        shutil.copytree(Path(__file__).with_name("node"), folder, dirs_exist_ok=True)
        subprocess.run(["npm", "install", "--silent"], cwd=folder, check=True)
        command, pipe = ["node", "turns.js", str(COUNT)], subprocess.PIPE
        with subprocess.Popen(
            command, cwd=folder, stdin=pipe, stdout=pipe, text=True
        ) as node:
            assert node.stdin and node.stdout
            rounds = []
            for _ in range(WARM_UP + ROUNDS):
                print(file=node.stdin, flush=True)
                rounds.append((json.loads(node.stdout.readline()), single(), bulk()))
    theirs, singly, in_bulk = (
        [median(column) / COUNT for column in zip(*side, strict=True)]
        for side in zip(*rounds[WARM_UP:], strict=True)
    )
    for at, step in enumerate(STEPS):
        report(
            f"{step}: Colyseus takes {theirs[at] * 1e6:.2f} µs an entity",
            f"ours {singly[at] / theirs[at]:.1f} times that, "
            f"or {in_bulk[at] / theirs[at]:.1f} with columns",
        )
    report("Bytes of an update in Colyseus", f"{theirs[3]:.1f}")


if __name__ == "__main__":
    main()
