"""Draws the sea and the sand, from the same surface that the swimmers ride.

Heights are sampled on a coarse grid and spread over the pixels by two matrix products.
A palette then gives the colour for each depth and slope.
"""

import numpy as np
import pygame
from numpy.typing import NDArray

from autogen.components.swimming import ShallowWaterComponent, WaterBodyComponent

from .camera import SIZE, Camera, unproject

Image = NDArray[np.float32]

_PIXEL = 2
_STEP = 16
"""Window pixels between two samples of the surface."""
_TILE = 256
_DEPTHS, _TONES = 128, 64
_DRIEST, _DEEPEST = -1.0, 4.0


class Sea:
    def __init__(self) -> None:
        # One sample beyond each edge, and one more because the grid stays put as we pan.
        xs, ys = (np.arange(-1, size // _STEP + 4) * _STEP for size in SIZE)
        self._grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=2)
        self._across, self._down = (
            _spreader(size, at) for size, at in zip(SIZE, (xs, ys), strict=True)
        )
        self._shape = len(self._across), len(self._down)
        self._ripples = _noise(self._shape)
        self._canvas = pygame.Surface(self._shape, depth=32)
        self._palette = pygame.surfarray.map_array(self._canvas, _palette()).ravel()

    def draw(
        self, screen: pygame.Surface, camera: Camera, body: WaterBodyComponent
    ) -> None:
        corner = camera.corner // _STEP * _STEP
        x, y = np.moveaxis(unproject(self._grid + corner), 2, 0)
        seen = y < 2  # The quay covers the rest.
        heights = np.zeros(x.shape)
        heights[seen] = np.nan_to_num(body.heights(x[seen], y[seen]))
        grid = body.entity.get(ShallowWaterComponent).grid
        assert grid is not None
        depths = np.nan_to_num(grid.over(x, y)[1], nan=_DEEPEST) + heights
        slopes = np.gradient(heights, axis=1)

        time = body.world.time
        first = self._scrolled(corner / _PIXEL + (time * 5, time * 3))
        second = self._scrolled(corner / _PIXEL + (97 - time * 4, 41 + time * 5))
        ripples = first + second
        tone = self._spread(0.42 + heights * 0.35 - slopes * 1.45) + ripples * 0.022
        tone += (np.abs(first - second) < 0.12) * np.float32(0.05)
        crest = self._spread(heights - slopes * 0.5) - np.abs(ripples) * 0.045
        tone = np.maximum(np.minimum(tone, 0.8), (crest - 0.05) * 6.5)
        depth = self._spread(depths) + ripples * 0.035

        row = _index((depth - _DRIEST) / (_DEEPEST - _DRIEST), _DEPTHS)
        colours = self._palette.take(row * _TONES + _index(tone, _TONES))
        pygame.surfarray.blit_array(self._canvas, colours)
        image = pygame.transform.smoothscale_by(self._canvas, _PIXEL)
        screen.blit(image, (corner - camera.corner).tolist())

    def _spread(self, samples: NDArray[np.floating]) -> Image:
        return self._across @ samples.astype(np.float32) @ self._down.T

    def _scrolled(self, offset: NDArray[np.floating]) -> Image:
        (x, y), (width, height) = offset.astype(int) % _TILE, self._shape
        return self._ripples[x : x + width, y : y + height]


def _index(share: Image, count: int) -> NDArray[np.int32]:
    return np.clip(share * count, 0, count - 1).astype(np.int32)


def _spreader(size: int, samples: NDArray[np.integer]) -> Image:
    """Return the weights that blur samples into one row of pixels."""
    pixels = np.arange(0, size + _STEP, _PIXEL)
    weights = np.exp(-((np.subtract.outer(pixels, samples) / _STEP) ** 2) * 1.1)
    weights[weights < 1e-6] = 0  # Denormal numbers are slow.
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _noise(shape: tuple[int, int]) -> Image:
    """Return smooth noise that repeats every tile, and is a tile larger than `shape`."""
    frequencies = np.fft.fftfreq(_TILE)
    radius = np.hypot(frequencies[:, None] * 2, frequencies)
    spectrum = np.fft.fft2(np.random.default_rng(2).normal(size=(_TILE, _TILE)))
    tile = np.fft.ifft2(spectrum * np.exp(-(((radius - 0.06) / 0.035) ** 2))).real
    return np.pad(tile / tile.std(), [(0, size) for size in shape], "wrap").astype(
        np.float32
    )


def _palette() -> NDArray[np.uint8]:
    stops = {
        -1.0: (238, 216, 164),
        -0.25: (228, 202, 148),
        -0.03: (196, 176, 130),
        0.02: (250, 252, 248),
        0.12: (236, 250, 244),
        0.2: (136, 212, 192),
        1.0: (58, 184, 190),
        2.4: (24, 142, 178),
        4.0: (16, 108, 162),
    }
    depths = np.linspace(_DRIEST, _DEEPEST, _DEPTHS)
    channels = np.transpose(list(stops.values()))
    base = np.stack([np.interp(depths, list(stops), c) for c in channels], 1)[:, None]
    tones = np.linspace(0, 1, _TONES)[:, None]
    shade = np.interp(tones, (0, 0.4), (0.68, 1))
    glint = np.interp(tones, (0.4, 0.7, 0.9, 1), (0, 0.45, 0.8, 1))
    water = (
        base * shade
        + (np.where(tones > 0.9, (240, 252, 255), (120, 226, 238)) - base) * glint
    )
    wetness = np.clip(depths / 0.8, 0.06, 1)[:, None, None]
    return np.asarray(base + (water - base) * wetness, np.uint8)
