"""What 128 players cost in harder games than `players` has, and what the settings save."""

from statistics import median

from benchmarks.arena import Workload, run
from benchmarks.timing import report

USUAL = Workload(moving=2000, clients=128, predicted=True, ticks=200)
GAMES = {
    "In bulk, with compact transforms": USUAL._replace(in_bulk=True),
    "With far_radius at a third of interest_radius": USUAL._replace(has_far_rate=True),
    "All in one place, and no other entity": USUAL._replace(moving=0, sees_all=True),
    "With 130 ms, RPCs, listeners and rewinds": USUAL._replace(is_busy=True),
}


def main() -> None:
    # The servers share one garbage collector, so only their medians mean anything.
    results = run(USUAL, *GAMES.values())
    times = [median(t.writes + t.update for t in each.ticks) for each in results]
    for name, result, time in zip(["Spread out", *GAMES], results, times, strict=True):
        report(
            name,
            f"{time * 1e3:.1f} ms, {time / times[0]:.2f} times the first; each sees "
            f"{result.visible:.0f}, and gets {result.bytes_each * 30 / 1e3:.0f} kB/s",
        )


if __name__ == "__main__":
    main()
