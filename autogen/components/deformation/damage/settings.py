"""The rules for a prefab's settings."""

import math

from autogen_stock.deformation import (
    MAX_BATCH,
    HistoryDeformationComponentBase,
    LatticeDeformationComponentBase,
)

from .impacts import MAX_SPEED

BodySettings = LatticeDeformationComponentBase | HistoryDeformationComponentBase
"""Both systems have the same settings for the box, its dents and clients' reports."""

_REACH = 30.0  # Points travel as millimetres in 16 bits.
_SMALLEST_SIDE = 0.01


def require(settings: object, name: str, low: float, high: float = math.inf) -> None:
    """Raise ValueError unless the named setting is finite and from `low` to `high`."""
    value = getattr(settings, name)
    # Settings have single precision, which must not push one over its limit.
    if not (math.isfinite(value) and low <= round(value, 6) <= high):
        span = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
        raise ValueError(f"{name} must be {span}, not {value:g}")


def check_body(settings: BodySettings) -> None:
    """Raise ValueError if a setting that both systems have is out of range."""
    for low, high in zip(settings.bounds_min, settings.bounds_max, strict=True):
        if not (low >= -_REACH and high <= _REACH and high - low >= _SMALLEST_SIDE):
            raise ValueError(
                f"bounds_min must be below bounds_max on every axis, and both within "
                f"{_REACH:g} m of the origin, not {low:g} and {high:g}"
            )
    if min(settings.resolution) < 2:
        raise ValueError(
            f"resolution needs at least 2 nodes on each axis, not {settings.resolution}"
        )
    require(settings, "min_speed", 0, MAX_SPEED)
    require(settings, "depth_per_speed", 0.0001, 10)
    require(settings, "max_depth", 0.001, _REACH)
    check_radius(settings, "dent_radius")
    require(settings, "max_reports_per_batch", 1, MAX_BATCH)
    require(settings, "max_reports_per_second", 1, 10_000)
    require(settings, "server_burst_factor", 1, 100)
    require(settings, "max_plausible_speed", settings.min_speed, MAX_SPEED)
    require(settings, "ram_allowance", 0)
    require(settings, "peak_speed_window", 0.001, 60)


def check_radius(settings: BodySettings, name: str) -> None:
    """Raise ValueError if a radius is out of range, or less than the nodes' spacing."""
    require(settings, name, 0.001, 2 * _REACH)
    sides = zip(
        settings.bounds_max - settings.bounds_min, settings.resolution, strict=True
    )
    spacing = max(side / (count - 1) for side, count in sides)
    if getattr(settings, name) < spacing - 1e-6:
        raise ValueError(
            f"{name} is {getattr(settings, name):g} m but nodes are {spacing:.3g} m "
            "apart, so damage could fall between them: raise it, or the resolution"
        )
