"""The server's tick over QUIC, against the floor: the game's writes and the datagrams."""

from statistics import mean

from benchmarks.arena import Result, Workload, run
from benchmarks.timing import report


def total(result: Result) -> float:
    return mean(tick.writes + tick.update for tick in result.ticks)


def against_floor(name: str, result: Result) -> None:
    writes, _, bare, plain = map(mean, zip(*result.ticks, strict=True))
    report(name, f"{total(result) / (writes + bare):.2f} times the floor")
    report(
        f"  {result.visible:.0f} visible, {result.datagrams:.0f} datagrams a tick",
        f"{total(result) * 1e3:.2f} ms; writes {writes * 1e3:.2f}, datagrams {bare * 1e3:.2f}",
    )
    report(
        "  if the floor's writes go to plain objects",
        f"{total(result) / (plain + bare):.2f} times",
    )


def main() -> None:
    crowd = Workload(moving=1000, clients=32)
    steady, mixed = run(crowd, crowd._replace(turns_every=5))
    against_floor("1,000 moving, 32 clients", steady)
    against_floor("The same, turning in one tick of five", mixed)
    open_field = Workload(moving=100, idle=900, clients=32, sees_all=True)
    plain, padded = run(open_field, open_field._replace(idle=10_900))
    against_floor("All see all, a tenth moving", plain)
    report(
        "  with 10,000 more idle entities",
        f"{total(padded) / total(plain) - 1:+.0%}",
    )


if __name__ == "__main__":
    main()
