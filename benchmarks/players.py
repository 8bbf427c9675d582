"""The most predicted players that one core holds at 30 Hz among 2,000 moving entities.

With a path as its argument, it also draws the plot there.
"""

import gc
import sys
from statistics import median, quantiles

from benchmarks.arena import Workload, run
from benchmarks.timing import report

BUDGET_MS = 1000 / 30
FULL_SERVER = 128
"""The run goes on to at least this many players."""
COUNTS = (16, 32, 64, 96, 128, 160, 192, 256)


def spread(times: list[float]) -> tuple[float, float]:
    """Return the median and the 99th percentile."""
    return median(times), quantiles(times, n=100)[98]


def plot(rows: list[tuple[int, float, float, float]], path: str) -> None:
    from matplotlib.figure import Figure

    counts, medians, worst, floors = zip(*rows, strict=True)
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(counts, worst, "o-", label="99th percentile")
    axes.plot(counts, medians, "o-", label="median")
    axes.plot(counts, floors, "o-", label="writes and datagrams alone")
    axes.axhline(BUDGET_MS, color="grey", linestyle="--", label="one tick at 30 Hz")
    axes.set(
        xlabel="Predicted players among 2,000 moving entities",
        ylabel="Server tick (ms of CPU)",
        xticks=counts,
    )
    axes.set_ylim(0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(path, dpi=110)


def main(picture: str | None = None) -> None:
    rows = []
    for count in COUNTS:
        gc.collect()  # The last server's garbage is not this one's cost.
        (result,) = run(Workload(moving=2000, clients=count, predicted=True, ticks=600))
        times = [(tick.writes + tick.update) * 1e3 for tick in result.ticks]
        middle, worst = spread(times)
        floor = spread([(tick.writes + tick.bare) * 1e3 for tick in result.ticks])
        rows.append((count, middle, worst, floor[0]))
        report(
            f"{count} players who each see {result.visible:.0f} things",
            f"median {middle:.1f} ms, 99th percentile {worst:.1f}, "
            f"longest {max(times):.1f}",
        )
        report(
            "  writes and datagrams alone",
            "median {:.1f} ms, 99th percentile {:.1f}".format(*floor),
        )
        if worst > BUDGET_MS and count >= FULL_SERVER:
            break
    held = max((count for count, _, worst, _ in rows if worst <= BUDGET_MS), default=0)
    report("Players that one core holds", str(held))
    if picture:
        plot(rows, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
