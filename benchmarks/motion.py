"""How smoothly and how late a spectator sees a walker and a car, over many links.

With a path as its argument, it also draws the plot there.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

from autogen.components.mounting import (
    Door,
    DoorSide,
    MountableComponent,
    MountPhase,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.swimming import CharacterComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, Prefab, Server, Vector3
from autogen.testing import PeerTrace, Session, Trace
from benchmarks.game.generated.bench import Walker, WalkerControllerBase, WalkerInput
from benchmarks.game.scene import PLAYER
from benchmarks.timing import report

CAR_SPEED = 15.0
SETTLING, TRACED, LONG_RUN = 5.0, 45.0, 600.0
"""Seconds."""
DOOR = Door(DoorSide.LEFT, (0, 1.3, 0))
CAR = Prefab(
    "car",
    NetworkTransformComponent,
    MountableComponent.configure(seats=[Seat((0, 0.4, 0.5), [DOOR], drives=True)]),
    VehicleComponent.configure(top_speed=CAR_SPEED),
)
# The long reach lets a player board a passing car on any link.
RIDER = Prefab(
    "rider",
    NetworkTransformComponent,
    CharacterComponent,
    RiderComponent.configure(reach=4),
)


class Runner(WalkerControllerBase):
    """Runs straight ahead at the car's speed, whoever owns it."""

    def create_input(self, dt: float) -> WalkerInput:
        return WalkerInput(0.0)

    def process_input(self, input: WalkerInput, dt: float) -> None:
        self.network_transform_controller.translation += (CAR_SPEED * dt, 0, 0)


RUNNER = Prefab(
    "runner", NetworkTransformComponent, Walker.configure(controller=Runner)
)
SUBJECTS = ("walker", "car")
CHANGES = ("mounting", "dismounting", "a change of owner")

# The server's input buffer, as it is by default and turned off.
BUFFERS = (
    ("default", "no buffer")
    if "max_input_delay" in inspect.signature(Server).parameters
    else ("default",)
)


class Case(NamedTuple):
    """Both players' links and frame rates, and the server's tick rate."""

    round_trip: int
    """In milliseconds, as `jitter` is."""
    jitter: int = 0
    loss: float = 0.0
    burst: float = 1.0
    drift: float = 0.0
    """Of the moving player's clock."""
    tick_rate: int = 30
    frame_rates: tuple[int, int] = (60, 60)
    """Each frame's length is random between those of these two rates."""

    @property
    def is_ordinary(self) -> bool:
        """Whether it counts towards the worst cases."""
        return self.round_trip <= 250 and self.jitter <= 20 and self.loss <= 0.05

    @property
    def allowance(self) -> float:
        """Twice the jitter plus two ticks, in seconds."""
        return 2 * self.jitter / 1000 + 2 / self.tick_rate

    def clean(self) -> "Case":
        """Return the same case over a link that only delays."""
        return self._replace(jitter=0, loss=0.0, burst=1.0, drift=0.0)

    def __str__(self) -> str:
        low, high = self.frame_rates
        parts = [
            f"{self.round_trip}" + (f"±{self.jitter} ms" if self.jitter else " ms"),
            f"{self.loss:.0%} loss" if self.loss else "",
            f"bursts of {self.burst:g}" if self.burst > 1 else "",
            f"{self.drift:+.0%} clock" if self.drift else "",
            f"{self.tick_rate} Hz" if self.tick_rate != 30 else "",
            f"{low}-{high} fps" if low != high else f"{low} fps" if low != 60 else "",
        ]
        return ", ".join(filter(None, parts))


WIFI, POOR = Case(130, 10, 0.01), Case(250, 20, 0.05)
# Jitter hurts most when inputs arrive near the edge of a tick, as they do at 60, 130 and
# 200 ms. At 100 ms they arrive in the middle of one.
CASES = [
    Case(0),
    Case(100),
    Case(200),
    Case(250),
    Case(100, frame_rates=(30, 144)),
    Case(60, 5),
    Case(100, 10),
    Case(130, 10),
    Case(100, 20),
    Case(100, loss=0.05),
    Case(100, loss=0.05, burst=3),
    WIFI,
    WIFI._replace(drift=0.01),
    WIFI._replace(drift=-0.01),
    Case(200, 20, 0.05),
    POOR,
    POOR._replace(tick_rate=20),
    POOR._replace(tick_rate=60),
    POOR._replace(frame_rates=(30, 30)),
    POOR._replace(frame_rates=(144, 144)),
    POOR._replace(frame_rates=(30, 144)),
    Case(100, 30),
    Case(100, loss=0.1),
    Case(300, 30, 0.1),
    Case(300, 30, 0.1, burst=3),
]
# All at 60 frames a second, because a longer frame moves the car further.
CHANGE_CASES = [
    Case(0),
    Case(100),
    WIFI,
    Case(250),
    POOR,
    POOR._replace(tick_rate=20),
    POOR._replace(tick_rate=60),
    Case(300, 30, 0.1),
]


class Game:
    """A player and a spectator, with the link and the frames of one case."""

    def __init__(self, case: Case, buffer: str) -> None:
        settings: dict[str, Any] = {} if buffer == "default" else {"max_input_delay": 0}
        self.session = Session(
            [PLAYER, RIDER, RUNNER, CAR],
            latency=case.round_trip / 2000,
            jitter=case.jitter / 1000,
            loss=case.loss,
            burst=case.burst,
            tick_rate=case.tick_rate,
            seed=1,
            **settings,
        )
        self.server = self.session.server
        self.player = self.session.connect(drift=case.drift)
        self.spectator = self.session.connect()
        self._frames = [1 / rate for rate in case.frame_rates]
        self._random = Random(1)

    def play(self, seconds: float, until: Callable[[], object] | None = None) -> None:
        """Run frames for a time, or until a condition holds, which it then must."""
        while seconds > 0:
            if until and until():
                return
            frame = self._random.uniform(*self._frames)
            self.session.frame(frame)
            seconds -= frame
        if until:
            raise TimeoutError("the scene did not play as it is meant to")

    def add_rider(self) -> RiderComponent:
        """Spawn the player's character, and return the player's copy."""
        rider = self.server.spawn(RIDER, owner=self.player.id)
        self.play(5, until=lambda: rider.id in self.player.entities)
        return self.player.entities[rider.id].get(RiderComponent)

    def start_driving(self, steering: float) -> tuple[Entity, RiderComponent]:
        """Seat the player in a car at full throttle."""
        car, rider = self.server.spawn(CAR), self.add_rider()
        on_server = self.server.entities[rider.entity.id].get(RiderComponent)
        on_server.controller.place(car, 0)
        self.play(5, until=lambda: rider.drive(throttle=1, steering=steering))
        return car, rider

    def start(self, subject: str) -> Entity:
        """Set the player moving in a wide circle, and return what moves."""
        if subject == "walker":
            entity = self.server.spawn(PLAYER, owner=self.player.id)
        else:
            entity, _ = self.start_driving(steering=0.05)
        self.play(SETTLING)
        return entity

    def trace_with_rider(self, car: Entity, rider: RiderComponent) -> list[Trace]:
        """Start tracing a car and a rider's pose."""
        return [self.session.trace(car), self.session.trace(rider.entity, pose)]


def pose(entity: Entity) -> Vector3 | None:
    if not entity.get(NetworkTransformComponent).is_placed:
        return None
    return entity.get(RiderComponent).pose.translation


class Watched(NamedTuple):
    """What the spectator saw, and how often the player was corrected meanwhile."""

    seen: PeerTrace
    delay: float
    corrections: int


@cache
def watch(case: Case, subject: str, buffer: str) -> Watched:
    game = Game(case, buffer)
    with game.session:
        trace = game.session.trace(game.start(subject))
        before = game.player.stats.corrections
        game.play(TRACED)
        seen = trace[game.spectator]
        if seen.delay is None:
            raise RuntimeError(f"the {subject} did not move at {case}")
        return Watched(seen, seen.delay, game.player.stats.corrections - before)


def long_run_corrections(subject: str, buffer: str) -> int:
    game = Game(POOR, buffer)
    with game.session:
        game.spectator.close()
        game.start(subject)
        before = game.player.stats.corrections
        game.session.run(LONG_RUN)
        if not game.player.is_connected:
            raise RuntimeError("the player did not stay for the long run")
        return game.player.stats.corrections - before


def mount(game: Game) -> list[Trace]:
    """The player boards a car that passes at full speed, and takes the wheel."""
    rider, car = game.add_rider(), game.server.spawn(CAR)
    place = car.get(NetworkTransformComponent).controller
    place.teleport((-3 * CAR_SPEED, -1.3, 0))
    vehicle = car.get(VehicleComponent).controller

    @game.server.before_tick.connect
    def keep_rolling(dt: float) -> None:
        if car.owner is None:
            vehicle.velocity = Vector3(CAR_SPEED, 0, 0)

    game.play(2)
    traces = game.trace_with_rider(car, rider)
    drawn = game.player.entities[car.id].get(NetworkTransformComponent)
    game.play(5, until=lambda: drawn.render_translation.x > -0.5)
    rider.request_mount()
    game.play(5, until=lambda: rider.drive(throttle=1))
    game.play(2)
    return traces


def dismount(game: Game) -> list[Trace]:
    """The driver gets out at full speed."""
    car, rider = game.start_driving(steering=0)
    game.play(3)
    traces = game.trace_with_rider(car, rider)
    rider.request_dismount()
    game.play(5, until=lambda: rider.state.phase is MountPhase.ON_FOOT)
    game.play(2)
    return traces


def change_owner(game: Game) -> list[Trace]:
    """The server gives a player's runner to the spectator, at the car's speed."""
    runner = game.server.spawn(RUNNER, owner=game.player.id)
    game.play(3)
    trace = game.session.trace(runner)
    game.server.set_owner(runner, game.spectator.id)
    game.play(2)
    return [trace]


@cache
def largest_jump(case: Case, change: str, buffer: str) -> float:
    scenes = dict(zip(CHANGES, (mount, dismount, change_owner), strict=True))
    game = Game(case, buffer)
    with game.session:
        traces = scenes[change](game)
        return max(peer.largest_jump for trace in traces for peer in trace.values())


def uneven(case: Case, subject: str, buffer: str) -> float:
    return watch(case, subject, buffer).seen.uneven


def over_clean(case: Case, subject: str, buffer: str) -> float:
    """Return the delay that jitter, loss and drift add, in both buffers together."""
    return (
        watch(case, subject, buffer).delay - watch(case.clean(), subject, buffer).delay
    )


def over_unbuffered(case: Case, subject: str, buffer: str) -> float:
    """Return the delay that the server's input buffer adds."""
    return watch(case, subject, buffer).delay - watch(case, subject, BUFFERS[-1]).delay


def print_table(
    headings: list[str], cases: list[Case], cells: Callable[[Case], Iterator[str]]
) -> None:
    width = max(7 * len(BUFFERS), *(len(heading) + 2 for heading in headings))
    print(f"{'':40}" + "".join(f"{heading:>{width}}" for heading in headings))
    for case in cases:
        name = f"{case}{'' if case.is_ordinary else ' *'}"
        row = "".join(f"{cell:>{width}}" for cell in cells(case))
        print(f"{name:40}{row}", flush=True)


def steady_cells(case: Case) -> Iterator[str]:
    def slower(figure: Callable[[Case, str, str], float], buffer: str) -> str:
        return str(round(1000 * max(figure(case, each, buffer) for each in SUBJECTS)))

    def delay(case: Case, subject: str, buffer: str) -> float:
        return watch(case, subject, buffer).delay

    for subject in SUBJECTS:
        yield " / ".join(f"{uneven(case, subject, b) * 100:.1f}" for b in BUFFERS)
    yield " / ".join(slower(delay, buffer) for buffer in BUFFERS)
    yield " / ".join(slower(over_clean, buffer) for buffer in BUFFERS)
    yield f"{case.allowance * 1000:.0f}"
    yield " / ".join(
        str(sum(watch(case, each, buffer).corrections for each in SUBJECTS))
        for buffer in BUFFERS
    )


def change_cells(case: Case) -> Iterator[str]:
    for change in CHANGES:
        yield " / ".join(f"{largest_jump(case, change, b):.2f}" for b in BUFFERS)


def report_delay(
    name: str, added: Callable[[Case, str, str], float], cases: list[Case], buffer: str
) -> None:
    """Report the case whose added delay is furthest over its allowance, or nearest to it."""
    _, case, subject = max(
        (added(case, subject, buffer) - case.allowance, case, subject)
        for case, subject in product(cases, SUBJECTS)
    )
    seconds, allowance = added(case, subject, buffer), case.allowance
    report(name, f"{seconds * 1e3:.0f} ms against {allowance * 1e3:.0f} ({case})")


def report_worst(buffer: str) -> None:
    print(f"\nThe worst of the cases without a star ({buffer})")
    cases = [case for case in CASES if case.is_ordinary]
    for subject in SUBJECTS:
        share, case = max((uneven(case, subject, buffer), case) for case in cases)
        report(f"Uneven frames of the {subject}", f"{share:.1%} ({case})")
    report_delay("Delay over a clean link's", over_clean, cases, buffer)
    if buffer != BUFFERS[-1]:
        report_delay("Delay that the input buffer adds", over_unbuffered, cases, buffer)
        clean = [case for case in cases if case == Case(case.round_trip)]
        seconds = max(
            over_unbuffered(*pair, buffer) for pair in product(clean, SUBJECTS)
        )
        report("  on a clean link", f"{round(seconds * 1000)} ms")
    count = sum(watch(*pair, buffer).corrections for pair in product(cases, SUBJECTS))
    report("Corrections in all those cases", str(count))
    for subject in SUBJECTS:
        report(
            f"Corrections of the {subject} in {LONG_RUN / 60:g} minutes",
            f"{long_run_corrections(subject, buffer)} ({POOR})",
        )
    for change in CHANGES:
        jump, case = max(
            (largest_jump(case, change, buffer), case)
            for case in CHANGE_CASES
            if case.is_ordinary
        )
        report(f"Largest jump on {change}", f"{jump:.2f} m ({case})")


def plot(path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 8.6), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(1, 2.8))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    speeds = top.subplots()
    shares, delays = bottom.subplots(1, 2, sharey=True)
    height = 0.8 / len(BUFFERS)
    for index, buffer in enumerate(BUFFERS):
        colour = ("C0", "C1")[index]
        samples = watch(WIFI, "car", buffer).seen.samples[-180:]
        speeds.plot(
            [sample.time - samples[0].time for sample in samples],
            [sample.speed or 0.0 for sample in samples],
            color=colour,
            label=buffer,
            zorder=3 - index,
        )
        rows = [row - 0.4 + (index + 0.5) * height for row in range(len(CASES))]
        percent = [100 * max(uneven(c, s, buffer) for s in SUBJECTS) for c in CASES]
        late = [1e3 * max(watch(c, s, buffer).delay for s in SUBJECTS) for c in CASES]
        for axes, values, form in ((shares, percent, "%.1f"), (delays, late, "%.0f")):
            bars = axes.barh(rows, values, height, color=colour)
            axes.bar_label(bars, fmt=form, padding=2, fontsize=9 - len(BUFFERS))
    speeds.axhspan(CAR_SPEED / 2, CAR_SPEED * 1.5, color="0.9", label="even frames")
    speeds.set(
        title=f"A car at {CAR_SPEED:g} m/s, as a spectator sees it ({WIFI})",
        xlabel="Seconds",
        ylabel="Drawn speed (m/s)",
        ylim=(-1, CAR_SPEED * 2.8),
    )
    speeds.legend(frameon=False, loc="upper right", ncols=3)
    shares.set_yticks(range(len(CASES)), map(str, CASES), fontsize=9)
    shares.set(xlabel="Uneven frames (%)", ylim=(len(CASES) - 0.5, -0.5))
    delays.set(xlabel="Delay behind the player (ms)")
    bottom.suptitle(
        "The worse of a walker and a car, at 30 Hz and 60 fps unless stated"
    )
    for axes in (speeds, shares, delays):
        axes.spines[["top", "right"]].set_visible(False)
    for axes in (shares, delays):
        axes.margins(x=0.12)
    figure.savefig(path, dpi=100)


def main(picture: str | None = None) -> None:
    print("A link is its round trip and its jitter each way. The rates are 30 Hz and")
    print("60 fps unless stated. A star is over 250 ms, ±20 ms or 5% loss.")
    if len(BUFFERS) > 1:
        print("Each pair is with the default max_input_delay, and with 0.")
    print(
        "\nA spectator's uneven frames (%) and delay (ms), and the player's corrections"
    )
    print("The allowance for added delay is twice the jitter plus two ticks.")
    headings = ["walker", "car", "delay", "over clean", "allowance", "corrected"]
    print_table(headings, CASES, steady_cells)
    print(f"\nThe largest jump on any screen (m), at {CAR_SPEED:g} m/s")
    print_table(list(CHANGES), CHANGE_CASES, change_cells)
    for buffer in BUFFERS:
        report_worst(buffer)
    if picture:
        plot(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
