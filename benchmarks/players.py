"""The most predicted players that one core holds at 30 Hz among 2,000 moving entities.

With a path as its argument, it also draws the plot there.
"""

import gc
import sys
from statistics import median, quantiles

from benchmarks.arena import Workload, run
from benchmarks.timing import report

BUDGET_MS = 1000 / 30
GOAL = 128
COUNTS = (32, 48, 64, 96, 128, 160, 192, 256)


def plot(rows: list[tuple[int, float, float]], path: str) -> None:
    from matplotlib.figure import Figure

    counts, medians, worst = zip(*rows, strict=True)
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(counts, worst, "o-", label="99th percentile")
    axes.plot(counts, medians, "o-", label="median")
    axes.axhline(BUDGET_MS, color="grey", linestyle="--", label="one tick at 30 Hz")
    axes.set(
        xlabel="Predicted players among 2,000 moving entities",
        ylabel="Server tick (ms of CPU)",
        xticks=counts,
    )
    axes.set_ylim(0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main(picture: str | None = None) -> None:
    rows = []
    for count in COUNTS:
        gc.collect()  # The last server's garbage is not this one's cost.
        (result,) = run(Workload(moving=2000, clients=count, predicted=True, ticks=600))
        times = [(tick.writes + tick.update) * 1e3 for tick in result.ticks]
        middle, worst = median(times), quantiles(times, n=100)[98]
        rows.append((count, middle, worst))
        floor = median(tick.writes + tick.bare for tick in result.ticks) * 1e3
        report(
            f"{count} players who each see {result.visible:.0f} things",
            f"median {middle:.1f} ms (floor {floor:.1f}), 99th percentile {worst:.1f}, "
            f"longest {max(times):.1f}; {result.corrections} corrections",
        )
        if worst > BUDGET_MS and count >= GOAL:
            break
    held = max((count for count, _, worst in rows if worst <= BUDGET_MS), default=0)
    report("Players that one core holds", str(held), str(GOAL))
    if picture:
        plot(rows, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
