"""The three sources, against physics."""

import math

import numpy as np
import pytest

from autogen.components.swimming import (
    GerstnerWave,
    WaveField,
    Waves,
    WaveSource,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
    spectral_waves,
)
from tests.components.swimming.helpers import SOURCES, SPECTRUM

G = 9.81
each_source = pytest.mark.parametrize("name", SOURCES)
random_seas = pytest.mark.parametrize("make", [spectral_waves, fft_waves])


def scattered(count, extent=1000):
    return np.random.default_rng(1).uniform(-extent, extent, (2, count))


@pytest.mark.parametrize("sharpness", [0.05, 0.5, 0.899])
def test_one_gerstner_wave_is_the_textbook_trochoid(sharpness):
    length, time = 30.0, 4.2
    k = math.tau / length
    radius, omega = sharpness / k, math.sqrt(G * k)
    field = WaveField(gerstner_waves(GerstnerWave(length=length, amplitude=radius)))
    rest = np.linspace(0, length, 500)
    angle = k * rest - omega * time
    surface = field.over(rest - radius * np.sin(angle), 3.0, time)
    assert surface.height == pytest.approx(radius * np.cos(angle), abs=1e-4)
    speed = np.linalg.norm(surface.velocity, axis=-1)
    assert speed == pytest.approx(radius * omega, rel=1e-6)


@pytest.mark.parametrize("length", [2.0, 20.0, 200.0])
def test_a_crest_travels_at_the_deep_water_phase_speed(length):
    wave = GerstnerWave(length=length, amplitude=length / 50, direction=math.pi / 2)
    speed = math.sqrt(G * length / math.tau)
    crest = WaveField(gerstner_waves(wave)).at(0, speed * 37, 37)
    assert crest.height == pytest.approx(wave.amplitude)


def test_every_spectral_wave_obeys_the_dispersion_relation():
    for seed in range(5):
        spectrum = SPECTRUM.replace(seed=seed, choppiness=0)
        field = WaveField(spectral_waves(spectrum, count=1))
        here = field.at(1, 2, 3)
        k = math.hypot(*here.normal[:2]) / here.normal.z
        # For one sine, slope and rate of rise share a factor, and curvature gives omega.
        before, after = field.at(1, 2, 2.999).height, field.at(1, 2, 3.001).height
        omega = math.sqrt((2 * here.height - before - after) / here.height) / 0.001
        k *= omega / abs(here.velocity.z)
        assert omega**2 == pytest.approx(G * k, rel=1e-4)


def test_every_fft_mode_obeys_the_dispersion_relation():
    waves = fft_waves(SPECTRUM.replace(choppiness=0), tile_size=128)
    x, y = np.meshgrid(*[np.arange(0, 128, 2.0)] * 2)
    field = WaveField(waves)
    before, now, after = (
        np.fft.fft2(field.over(x, y, t).height) for t in (9.9, 10, 10.1)
    )
    strong = abs(now) > abs(now).max() / 100
    omega = np.arccos(((before + after)[strong] / (2 * now[strong])).real) / 0.1
    k = np.hypot(*np.meshgrid(*[np.fft.fftfreq(64, 2) * math.tau] * 2))
    assert strong.sum() > 200
    assert omega**2 == pytest.approx(G * k[strong], rel=1e-6)


@random_seas
@pytest.mark.parametrize(("height", "period"), [(0.4, 3), (2.0, 7), (8.0, 12)])
def test_significant_height_is_four_deviations_of_the_surface(make, height, period):
    field = WaveField(make(WaveSpectrum(significant_height=height, peak_period=period)))
    surface = field.over(*scattered(10_000, 20_000), 11.0).height
    assert 4 * surface.std() == pytest.approx(height, rel=0.05)
    assert abs(surface.mean()) < height / 25


@random_seas
def test_the_mean_period_and_direction_are_the_spectrums(make):
    spectrum = WaveSpectrum(peak_period=8, direction=1.0)
    surface = WaveField(make(spectrum)).over(*scattered(10_000, 20_000), 5.0)
    period = math.tau * surface.height.std() / surface.velocity[:, 2].std()
    # JONSWAP's zero-crossing period is 0.78 of the peak's, or more without its tail.
    assert 0.77 < period / 8 < 0.87
    # The water in a crest moves the way that the wave does.
    along_x, along_y, _ = surface.height @ surface.velocity
    assert math.atan2(along_y, along_x) == pytest.approx(1.0, abs=0.1)


@each_source
def test_the_normal_is_the_slope_and_water_stays_on_the_surface(name):
    field, (x, y), step = WaveField(SOURCES[name]), scattered(500), 0.01
    surface = field.over(x, y, 7.0)

    def rate(dx, dy, dt):
        ahead, behind = (
            field.over(x + s * dx, y + s * dy, 7 + s * dt) for s in (1, -1)
        )
        return (ahead.height - behind.height) / (2 * step)

    slope_x, slope_y, rising = rate(step, 0, 0), rate(0, step, 0), rate(0, 0, step)
    u, v, w = surface.velocity.T
    # The FFT's height is straight between its points, and its normal is smooth.
    tolerance = 0.3 if name == "fft" else 0.002
    assert np.linalg.norm(surface.normal, axis=-1) == pytest.approx(1)
    for found, true in [
        (-surface.normal[:, 0] / surface.normal[:, 2], slope_x),
        (-surface.normal[:, 1] / surface.normal[:, 2], slope_y),
        (w, rising + u * slope_x + v * slope_y),
    ]:
        assert (found - true).std() < tolerance * true.std()


@each_source
def test_one_point_and_an_array_agree(name):
    field = WaveField(SOURCES[name], SOURCES["gerstner"])
    x, y = scattered(60).reshape(2, 6, 10)
    many = field.over(x, y, 86_400.5)
    assert many.normal.shape == many.velocity.shape == (6, 10, 3)
    for index in np.ndindex(6, 10):
        one = field.at(float(x[index]), float(y[index]), 86_400.5)
        assert one.height == pytest.approx(many.height[index], abs=1e-4)
        assert one.normal == pytest.approx(many.normal[index], abs=1e-3)
        assert one.velocity == pytest.approx(many.velocity[index], abs=1e-3)
    assert field.over([], [], 0).height.shape == (0,)


@random_seas
def test_the_roughest_sea_has_no_tears(make):
    spectrum = WaveSpectrum(significant_height=3.9, peak_period=5, spread=0.05)
    line = WaveField(make(spectrum)).over(np.arange(0, 300, 0.02), 0, 3.0).height
    assert abs(np.diff(line)).max() < 0.1


@random_seas
def test_the_seed_picks_the_sea_and_earlier_queries_do_not(make):
    used, fresh = WaveField(make(SPECTRUM)), WaveField(make(SPECTRUM))
    for tick in range(100):
        used.at(1, 2, tick / 30)
    assert used.at(5, 6, 0.1) == fresh.at(5, 6, 0.1)
    assert WaveField(make(SPECTRUM.replace(seed=8))).at(5, 6, 0.1) != fresh.at(
        5, 6, 0.1
    )


@pytest.mark.parametrize(
    ("name", "height"), [("spectral", -0.096395), ("fft", 0.065416)]
)
def test_a_seed_gives_the_same_sea_in_every_release(name, height):
    """Peers evaluate it separately, and the handshake cannot see a change of method."""
    assert WaveField(SOURCES[name]).at(12, -34, 56).height == pytest.approx(
        height, abs=1e-5
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gerstner_waves(GerstnerWave(length=-5)), "wave 0: length must be"),
        (lambda: gerstner_waves(GerstnerWave(amplitude=math.nan)), "amplitude"),
        (lambda: gerstner_waves(*[GerstnerWave(amplitude=0)] * 33), "32"),
        (lambda: gerstner_waves(GerstnerWave(length=5, amplitude=1)), "fold over"),
        (lambda: spectral_waves(SPECTRUM, count=257), "from 1 to 256, not 257"),
        (lambda: spectral_waves(SPECTRUM.replace(peak_period=0)), "peak_period"),
        (lambda: spectral_waves(SPECTRUM.replace(significant_height=9)), "height"),
        (lambda: fft_waves(SPECTRUM.replace(spread=0)), "spread"),
        (lambda: fft_waves(SPECTRUM, resolution=100), "resolution is one of"),
        (lambda: fft_waves(SPECTRUM, tile_size=5), "tile_size"),
        (lambda: WaveField(Waves(source=WaveSource.FFT)), "resolution"),
        (lambda: WaveField().at(math.nan, 0, 0), "finite"),
        (lambda: WaveField().over([0, math.inf], 0, 0), "finite"),
    ],
)
def test_bad_input_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()
