"""Turns a change in a swimmer's tags into effects, in the same way on every peer."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from autogen_stock.swimming import SwimControl, SwimState


class SwimEffect(Enum):
    """Something that happened to a swimmer, for a splash, a sound or a rule."""

    ENTERED_WATER = "entered water"
    LEFT_WATER = "left water"
    STARTED_SWIMMING = "started swimming"
    STOPPED_SWIMMING = "stopped swimming"
    SUBMERGED = "submerged"
    SURFACED = "surfaced"
    STARTED_DROWNING = "started drowning"
    STOPPED_DROWNING = "stopped drowning"
    DROWNED = "drowned"
    REVIVED = "revived"
    STARTED_SPRINTING = "started sprinting"
    STOPPED_SPRINTING = "stopped sprinting"
    LOCKED_TO_SURFACE = "locked to surface"
    UNLOCKED_FROM_SURFACE = "unlocked from surface"
    STARTED_RAGDOLL = "started ragdoll"
    STOPPED_RAGDOLL = "stopped ragdoll"


class Tags(NamedTuple):
    """Holds a swimmer's state tags and control tags at one moment."""

    state: SwimState = SwimState.DRY
    control: SwimControl = SwimControl(0)


_Step = tuple[int, SwimEffect, SwimEffect]
"""A mask of tags, the effect when any becomes set, and the effect when all are clear."""

_STATES: tuple[_Step, ...] = (
    (
        SwimState.WADING | SwimState.SWIMMING,
        SwimEffect.ENTERED_WATER,
        SwimEffect.LEFT_WATER,
    ),
    (SwimState.SWIMMING, SwimEffect.STARTED_SWIMMING, SwimEffect.STOPPED_SWIMMING),
    (SwimState.SUBMERGED, SwimEffect.SUBMERGED, SwimEffect.SURFACED),
    (SwimState.DROWNING, SwimEffect.STARTED_DROWNING, SwimEffect.STOPPED_DROWNING),
    (SwimState.DROWNED, SwimEffect.DROWNED, SwimEffect.REVIVED),
)
_CONTROLS: tuple[_Step, ...] = (
    (SwimControl.SPRINTING, SwimEffect.STARTED_SPRINTING, SwimEffect.STOPPED_SPRINTING),
    (
        SwimControl.SURFACE_LOCKED,
        SwimEffect.LOCKED_TO_SURFACE,
        SwimEffect.UNLOCKED_FROM_SURFACE,
    ),
    (SwimControl.RAGDOLL, SwimEffect.STARTED_RAGDOLL, SwimEffect.STOPPED_RAGDOLL),
)


def effects_between(before: Tags, after: Tags) -> Iterator[SwimEffect]:
    """Yield the effects of going from one set of tags to another, skipping no step."""
    yield from _walk(_STATES, before.state, after.state)
    yield from _walk(_CONTROLS, before.control, after.control)


def _walk(steps: tuple[_Step, ...], before: int, after: int) -> Iterator[SwimEffect]:
    for tags, _, ended in reversed(steps):
        if before & tags and not after & tags:
            yield ended
    for tags, began, _ in steps:
        if after & tags and not before & tags:
            yield began
