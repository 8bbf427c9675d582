"""Every source is a sum of deep-water modes. This module chooses them.

The water that rests at `p` moves in an ellipse for each mode. With
`angle = k . p - omega t + phase` it rises by `a cos(angle)`, and is pushed along `k` by
`-choppiness a sin(angle)`. That, and each derivative of it, is the real part of a
constant times `exp(i (k . p - omega t))`, so a source only has to add those up.

Seeds go through `random.Random.random`, whose sequence Python promises to keep.
numpy's generators make no such promise, and peers may run different versions.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autogen_stock.swimming import GerstnerWave, WaveSpectrum

from ..tables import Array
from .parameters import GRAVITY, MAX_SHARPNESS

# The frequencies that spectral Gerstner covers, as multiples of the peak's.
_BAND = np.linspace(0.5, 3.5, 601)


class Modes(NamedTuple):
    """Holds arrays with one entry for each sine wave. `kx` and `ky` are its wave vector."""

    kx: Array
    ky: Array
    amplitude: Array
    choppiness: Array
    phase: Array

    @property
    def omega(self) -> Array:
        """The deep-water dispersion relation."""
        omega: Array = np.sqrt(GRAVITY * np.hypot(self.kx, self.ky))
        return omega

    def coefficients(self) -> NDArray[np.complex128]:
        """Return each mode's constant, in one row for each of these terms.

        The push (x, y) and its gradient (xx, xy, yy); the rise and its gradient (x, y);
        the velocity (x, y, z).
        """
        kx, ky = self.kx, self.ky
        k = np.hypot(kx, ky)
        rise = self.amplitude * np.exp(1j * self.phase)
        push = 1j * self.choppiness * rise / np.where(k > 0, k, 1)
        x, y = push * kx, push * ky
        along_x, along_y, in_time = 1j * kx, 1j * ky, -1j * self.omega
        return np.array(
            [
                *(x, y, x * along_x, x * along_y, y * along_y),
                *(rise, rise * along_x, rise * along_y),
                *(x * in_time, y * in_time, rise * in_time),
            ]
        )


def gerstner_modes(trains: Sequence[GerstnerWave]) -> Modes:
    """Return one mode for each wave train."""
    length, direction, amplitude, choppiness, phase = np.array(
        [(w.length, w.direction, w.amplitude, w.choppiness, w.phase) for w in trains]
    ).T
    k = math.tau / length
    kx, ky = k * np.cos(direction), k * np.sin(direction)
    return Modes(kx, ky, amplitude, choppiness, phase)


def random_modes(spectrum: WaveSpectrum, count: int) -> Modes:
    """Draw one wave from each of `count` bands of frequency."""
    random = Random(spectrum.seed)
    # Bands narrow only a little towards the peak. With equal energy in each, the whole
    # tail would go to one short, steep wave, which would stripe the sea.
    shape = _jonswap(_BAND, spectrum.peakedness)
    density = shape**0.25
    shares = [(band + random.random()) / count for band in range(count)]
    frequency = np.interp(shares, np.cumsum(density) / density.sum(), _BAND)
    energy = np.interp(frequency, _BAND, shape / density)
    # Directions are spread evenly too, and dealt to the bands at random.
    spread = NormalDist(spectrum.direction, spectrum.spread)
    fan = [spread.inv_cdf((sector + 0.5) / count) for sector in range(count)]
    direction = sorted(fan, key=lambda _: random.random())
    k = (frequency * _peak_omega(spectrum)) ** 2 / GRAVITY
    kx, ky = k * np.cos(direction), k * np.sin(direction)
    return _scaled(spectrum, kx, ky, energy, random)


def tile_modes(spectrum: WaveSpectrum, resolution: int, size: float) -> Modes:
    """Return the modes that fit a tile, as square arrays in the FFT's order."""
    steps = np.fft.fftfreq(resolution, 1 / resolution)
    column, row = np.meshgrid(steps, steps)
    kx, ky = column * math.tau / size, row * math.tau / size
    # A wave with fewer than three points would not survive interpolation.
    squared = column**2 + row**2
    kept = (squared > 0) & (squared <= (resolution / 3) ** 2)
    k = np.where(kept, np.hypot(kx, ky), 1)
    frequency = np.sqrt(GRAVITY * k) / _peak_omega(spectrum)
    turn = (np.arctan2(ky, kx) - spectrum.direction + math.pi) % math.tau - math.pi
    # The power of k turns a density in frequency and direction into one in kx and ky.
    energy = _jonswap(frequency, spectrum.peakedness) * k**-1.5 * kept
    energy *= np.exp(-0.5 * (turn / spectrum.spread) ** 2)
    return _scaled(spectrum, kx, ky, energy, Random(spectrum.seed))


def _peak_omega(spectrum: WaveSpectrum) -> float:
    return math.tau / spectrum.peak_period


def _jonswap(frequency: Array, peakedness: float) -> Array:
    """Return the spectrum's shape, at multiples of the peak frequency."""
    width = np.where(frequency <= 1, 0.07, 0.09)
    peak = peakedness ** np.exp(-0.5 * ((frequency - 1) / width) ** 2)
    shape: Array = frequency**-5 * np.exp(-1.25 * frequency**-4) * peak
    return shape


def _scaled(
    spectrum: WaveSpectrum, kx: Array, ky: Array, energy: Array, random: Random
) -> Modes:
    """Share the sea's variance between the modes, and give each a random phase."""
    variance = (spectrum.significant_height / 4) ** 2
    amplitude = np.sqrt(2 * variance * energy / energy.sum())
    phase = np.reshape([random.random() * math.tau for _ in range(kx.size)], kx.shape)
    # The sharpest crest: all modes at once, or six deviations when they are many.
    slopes = amplitude * np.hypot(kx, ky)
    sharpest = min(slopes.sum(), 6 * math.sqrt((slopes**2).sum() / 2))
    choppiness = spectrum.choppiness * MAX_SHARPNESS / max(sharpest, MAX_SHARPNESS)
    return Modes(kx, ky, amplitude, np.full(kx.shape, choppiness), phase)
