"""Draw the three wave sources: python examples/swimming_sources.py [PICTURE.png]"""

import sys

import numpy as np

from autogen.components.swimming import (
    GerstnerWave,
    WaveField,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
    spectral_waves,
)

SPECTRUM = WaveSpectrum(significant_height=2, peak_period=5, direction=0.4, seed=3)
SOURCES = {
    "Gerstner, 3 waves": gerstner_waves(
        GerstnerWave(length=39, amplitude=0.62, direction=0.4),
        GerstnerWave(length=21, amplitude=0.3, direction=1.0),
        GerstnerWave(length=11, amplitude=0.15, direction=-0.3),
    ),
    "Spectral Gerstner, 32 waves": spectral_waves(SPECTRUM),
    "FFT, 128 by 128": fft_waves(SPECTRUM, resolution=128, tile_size=160),
}
AXIS = np.linspace(0, 160, 320)
TIME = 10.0
SUN = np.array([-0.65, -0.3, 0.7])


def main(picture: str | None = None) -> None:
    x, y = np.meshgrid(AXIS, AXIS)
    seas = {name: WaveField(waves).over(x, y, TIME) for name, waves in SOURCES.items()}
    for name, sea in seas.items():
        print(f"{name}: significant height {4 * sea.height.std():.1f} m")
    if picture is None:
        return

    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.figure import Figure

    blues = LinearSegmentedColormap.from_list("sea", ["#052440", "#14699c", "#c9eef7"])
    figure = Figure(figsize=(11, 4.9), layout="constrained")
    panels = figure.subplots(2, 3, height_ratios=(4, 1), sharex=True, sharey="row")
    for (name, sea), above, section in zip(seas.items(), *panels, strict=True):
        light = sea.normal @ SUN + 0.06 * sea.height
        above.imshow(
            light,
            blues,
            vmin=0.4,
            vmax=1,
            origin="lower",
            extent=(0, 160) * 2,
            aspect="auto",
        )
        above.axhline(80, color="white", linewidth=0.6, linestyle="--")
        above.set_title(name)
        section.fill_between(AXIS, -2, sea.height[len(AXIS) // 2], color="#14699c")
        section.set(xlabel="x (m)", xlim=(0, 160), ylim=(-2, 2))
    panels[0, 0].set_ylabel("y (m)")
    panels[1, 0].set_ylabel("height (m)")
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:2])
