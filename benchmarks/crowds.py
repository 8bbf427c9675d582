"""What 128 players cost in harder games than `players` has, and what the settings save."""

from benchmarks.arena import Workload, run
from benchmarks.players import spread
from benchmarks.timing import report

USUAL = Workload(moving=2000, clients=128, predicted=True, ticks=200)
GAMES = {
    "In bulk, with compact transforms": USUAL._replace(in_bulk=True),
    "With far_radius at a third of interest_radius": USUAL._replace(has_far_rate=True),
    "All in one place, and no other entity": USUAL._replace(moving=0, sees_all=True),
    "With 130 ms, RPCs, listeners and rewinds": USUAL._replace(is_busy=True),
}


def main() -> None:
    results = run(USUAL, *GAMES.values())
    usual, _ = spread([tick.writes + tick.update for tick in results[0].ticks])
    for name, result in zip(["Spread out", *GAMES], results, strict=True):
        middle, worst = spread([tick.writes + tick.update for tick in result.ticks])
        report(
            name,
            f"median {middle * 1e3:.1f} ms, {middle / usual:.2f} times the first; "
            f"99th percentile {worst * 1e3:.1f}",
        )
        floor = spread([tick.writes + tick.bare for tick in result.ticks])
        report(
            f"  each sees {result.visible:.0f}, and gets {result.bytes_each * 30 / 1e3:.0f} kB/s",
            f"99th percentile less median: {(worst - middle) * 1e3:.1f} ms, "
            f"{worst / middle - 1:.0%}; the floor's: {(floor[1] - floor[0]) * 1e3:.1f} ms, "
            f"{floor[1] / floor[0] - 1:.0%}",
        )


if __name__ == "__main__":
    main()
