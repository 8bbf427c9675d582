"""Surface queries for each wave source, and a server's tick with 200 swimmers."""

from collections.abc import Callable
from itertools import count

import numpy as np

from autogen.components.swimming import (
    CharacterComponent,
    GerstnerWave,
    MovementMode,
    SeaComponent,
    SwimmingComponent,
    WaterBodyComponent,
    WaveField,
    Waves,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
    spectral_waves,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Server

from .timing import cpu_seconds, report

SWIMMERS = 200
SOURCES = {
    "Gerstner, 4 waves": gerstner_waves(
        *[
            GerstnerWave(length=40 / n, amplitude=0.3 / n, direction=n)
            for n in range(1, 5)
        ]
    ),
    "spectral, 32 waves": spectral_waves(WaveSpectrum()),
    "FFT, 64 by 64": fft_waves(WaveSpectrum()),
}
SEA = Prefab("sea", WaterBodyComponent, SeaComponent)
SWIMMER = Prefab(
    "swimmer", NetworkTransformComponent, SwimmingComponent, CharacterComponent
)


def best(work: Callable[[], object], repeats: int) -> float:
    """Return the seconds that one call takes, in the fastest of five rounds."""
    rounds = [cpu_seconds(lambda: [work() for _ in range(repeats)]) for _ in range(5)]
    return min(rounds) / repeats


def queries(name: str, waves: Waves) -> None:
    field, times = WaveField(waves), count(1)
    x, y = np.random.default_rng(1).uniform(-500, 500, (2, 10_000))
    points = list(zip(x.tolist(), y.tolist(), strict=True))[:1000]
    one = best(lambda: [field.at(*point, 0.0) for point in points], 1) / len(points)
    first = best(lambda: field.at(1.0, 2.0, next(times) / 30), 100)
    many = best(lambda: field.over(x, y, next(times) / 30), 3)
    report(f"{name}: 1 query", f"{one * 1e6:.1f} us")
    report(f"{name}: 1 query at a new time", f"{first * 1e6:.1f} us")
    report(
        f"{name}: 10,000 queries",
        f"{many * 1e3:.1f} ms, {one * len(x) / many:.0f} times faster than one by one",
    )


def tick_seconds(waves: Waves) -> float:
    """The swimmers have no owner, so the tick has all of their movement and no network."""
    with Server([SEA, SWIMMER], raise_errors=True) as server:
        server.spawn(SEA).get(SeaComponent).controller.primary_waves = waves
        for number in range(SWIMMERS):
            entity = server.spawn(SWIMMER)
            entity.get(NetworkTransformComponent).controller.teleport((number, 0, -2))
            entity.get(CharacterComponent).controller.steer(forward=1, yaw=number)
        seconds = best(lambda: server.update(server.dt), 15)
        modes = {each.mode for each in server.each(CharacterComponent)}
        assert modes == {MovementMode.SWIMMING}
        return seconds


def main() -> None:
    for name, waves in SOURCES.items():
        queries(name, waves)
    flat = tick_seconds(Waves())
    report(f"{SWIMMERS} swimmers in a tick: flat water", f"{flat * 1e3:.1f} ms")
    for name, waves in SOURCES.items():
        seconds = tick_seconds(waves)
        report(
            f"{SWIMMERS} swimmers in a tick: {name}",
            f"{seconds * 1e3:.1f} ms, {seconds / flat:.2f} times flat water",
        )


if __name__ == "__main__":
    main()
