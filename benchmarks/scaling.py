"""How a server's time and memory grow."""

import gc
import tracemalloc

from autogen.runtime import Server
from benchmarks.arena import Arena, Workload, run
from benchmarks.game.bulk_scene import BulkScene
from benchmarks.game.scene import PREFABS, Scene
from benchmarks.tick import total
from benchmarks.timing import report


def server_memory(workload: Workload) -> int:
    """Return the Python memory that a server holds once its histories are full."""
    tracemalloc.start()
    arena = Arena(workload)
    arena.gather()
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    arena.finish()
    return held


def idle_entity_memory() -> float:
    scene = Scene(Server(PREFABS, interest_radius=40), 1000)
    tracemalloc.start()
    scene.populate(0, 10_000)
    scene.server.update(0.1)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / 10_000


def mover_memory(kind: type[Scene]) -> float:
    server = Server([kind.thing], interest_radius=40)
    tracemalloc.start()
    scene = kind(server, 300)
    scene.populate(1000)
    for _ in range(300):
        scene.move()
        server.update(server.dt)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / 1000


def main() -> None:
    base = Workload(moving=500, clients=12, ticks=150)
    larger = {
        "entities": base._replace(moving=5000),
        "clients": base._replace(clients=120),
    }
    small, *large = run(base, *larger.values())
    memory = server_memory(base)
    for (name, workload), result in zip(larger.items(), large, strict=True):
        ratios = total(result) / total(small), server_memory(workload) / memory
        report(
            f"Ten times the {name}",
            "{:.1f} times the time, {:.1f} the memory".format(*ratios),
        )
    report("An entity that has never moved", f"{idle_entity_memory():,.0f} bytes")
    report("An entity that always moves", f"{mover_memory(Scene):,.0f} bytes")
    report("  in columns", f"{mover_memory(BulkScene):,.0f} bytes")


if __name__ == "__main__":
    main()
