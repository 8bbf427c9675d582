"""Where the time goes, in carrying one update and in a full server's tick.

It times private stages of the runtime, so it changes when they do.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter
from typing import Any
from unittest.mock import patch

from autogen.runtime.client.replicas.records import ReplicaStore
from autogen.runtime.protocol import downstream
from autogen.runtime.server.network.link_table import LinkTable
from autogen.runtime.server.players.input_processing import InputProcessor
from autogen.runtime.server.replication.encoding import SharedEncoder
from autogen.runtime.server.replication.interest import Interest
from autogen.runtime.server.replication.view import ClientView
from benchmarks import codec
from benchmarks.arena import Arena, Workload
from benchmarks.game.scene import Scene
from benchmarks.players import FULL_SERVER
from benchmarks.timing import report

TICKS = 100
Stage = tuple[str, object, str]
"""A label, and the owner and name of a function."""


def shares(
    whole: list[tuple[object, str]], stages: Iterable[Stage], step: Callable[[], object]
) -> None:
    """Report each stage's share of the time that `step` spends in the `whole` functions."""
    seconds: Counter[str] = Counter()
    with ExitStack() as stack:
        for stage in (*stages, *[("", *each) for each in whole]):
            stack.enter_context(timing(stage, seconds))
        for _ in range(TICKS):
            step()
    total = seconds.pop("")
    seconds["All else"] = total - seconds.total()
    for label, spent in seconds.most_common():
        report(f"  {label}", f"{spent / total:.0%}")


@contextmanager
def timing(stage: Stage, seconds: Any) -> Iterator[None]:
    label, owner, name = stage
    function = getattr(owner, name)

    def timed(*args: Any) -> Any:
        start = perf_counter()
        result = function(*args)
        seconds[label] += perf_counter() - start
        return result

    with patch.object(owner, name, timed):
        yield


def one_update() -> None:
    print("Encode, decode and apply")
    source, copy, step = codec.pair()
    scene = Scene(source, 300)
    scene.populate(codec.COUNT)

    def play() -> None:
        scene.move()
        step()

    for _ in range(codec.WARM_UP):
        play()
    stages: list[Stage] = [
        ("Encoding", SharedEncoder, "encode"),
        ("Decoding and checking", downstream, "read_sections"),
        ("Applying, with the copy for history", ReplicaStore, "apply_run"),
    ]
    shares([(source, "update"), (copy, "update")], stages, play)


def a_full_server() -> None:
    print(f"A tick with {FULL_SERVER} players")
    arena = Arena(Workload(moving=2000, clients=FULL_SERVER, predicted=True))
    arena.gather()
    stages: list[Stage] = [
        ("The game's own writes", arena.scene, "move"),
        ("QUIC and the socket", LinkTable, "poll"),
        ("QUIC and the socket", arena.listener, "flush"),
        ("Reading and checking packets", LinkTable, "receive"),
        ("Running inputs", InputProcessor, "run_remote"),
        ("Interest", Interest, "update"),
        ("Interest", ClientView, "look"),
        ("Encoding each change once", SharedEncoder, "encode"),
        ("Encoding each change once", SharedEncoder, "clear"),
        ("Filling each player's packets", LinkTable, "send"),
    ]
    shares([(arena.scene, "move"), (arena.server, "update")], stages, arena.step)
    arena.finish()


if __name__ == "__main__":
    one_update()
    a_full_server()
