"""A game's overrides, which both type checkers must accept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Protocol, assert_type, runtime_checkable

from autogen.runtime import LocalComponent, RewindHooks, Vector3
from autogen.runtime.v2 import VectorView
from sample_game.expected.game import (
    MAX_CRATES,
    BargeBase,
    BargeControllerBase,
    BargeInput,
    Crate,
)


class Heavy(ABC):
    @abstractmethod
    def mass(self) -> float: ...


@runtime_checkable
class Roomy(Protocol):
    def room(self) -> int: ...


class Hull(LocalComponent, RewindHooks):
    in_the_past = False

    def on_rewind_begin(self) -> None:
        self.in_the_past = True

    def on_rewind_end(self) -> None:
        self.in_the_past = False


class Barge(BargeBase, Heavy):
    def on_activate(self, migrating: bool) -> None:
        self.received: set[str] = set()

    def on_replicated(self, changed: frozenset[str]) -> None:
        self.received |= changed

    def mass(self) -> float:
        return sum(crate.mass for crate in self.crates)

    def room(self) -> int:
        return MAX_CRATES - len(self.crates)


class BargeController(BargeControllerBase):
    drift = 0.0

    def create_input(self, dt: float) -> BargeInput:
        return BargeInput(push=1)

    def process_input(self, input: BargeInput, dt: float) -> None:
        self.drift = input.push * self.speed
        self.fuel -= dt
        self.network_transform_controller.translation += (self.drift * dt, 0, 0)

    def on_pre_replicate(self) -> None:
        self.lamps[0] = (0, 0, len(self.crates))
        assert_type(self.lamps[0], Vector3)

    def on_save_prediction(self) -> float:
        return self.drift

    def on_restore_prediction(self, state: float) -> None:
        self.drift = state

    def handle_load(self, sender: int | None, crate: Crate) -> None:
        if self.component.room():
            self.crates.append(crate)


def extend_with_tuples(path: VectorView[Vector3, Iterable[float]]) -> None:
    path += [(1, 2, 3)]
    assert_type(path[0], Vector3)
