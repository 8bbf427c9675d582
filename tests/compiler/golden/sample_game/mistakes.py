"""Wrong code. Each checker reports an `ignore` that it did not need."""

from autogen.runtime import Entity
from sample_game.barge import Barge, BargeController, Heavy
from sample_game.expected import game


def write_on_the_component(it: Barge, crate: game.Crate) -> None:
    it.fuel = 1.0  # type: ignore[misc]  # pyright: ignore[reportAttributeAccessIssue]
    it.lamps[0] = it.lamps[1]  # type: ignore[index]  # pyright: ignore[reportIndexIssue]
    _ = it.crates.append  # type: ignore[attr-defined]  # pyright: ignore


def write_what_is_fixed(it: BargeController, crate: game.Crate) -> None:
    it.speed = 1.0  # type: ignore[misc]  # pyright: ignore[reportAttributeAccessIssue]
    crate.mass = 1.0  # type: ignore[misc]  # pyright: ignore[reportAttributeAccessIssue]


def use_a_wrong_type(it: BargeController) -> None:
    it.fuel = "full"  # type: ignore[assignment]  # pyright: ignore[reportAttributeAccessIssue]
    it.crates.append(1)  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]
    it.lamps[0] = 1  # type: ignore[call-overload]  # pyright: ignore
    it.load("salt")  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]
    it.fuel_changed.connect(len)  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]
    len(game.MAX_CRATES)  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]
    Barge.configure(speed="fast")  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]
    game.Crate(mass="heavy")  # type: ignore[arg-type]  # pyright: ignore[reportArgumentType]


def use_what_is_not_there(it: Barge, entity: Entity) -> None:
    _ = game.Raft  # type: ignore[attr-defined]  # pyright: ignore
    _ = it.load  # type: ignore[attr-defined]  # pyright: ignore
    entity.find(Heavy).mass()  # type: ignore[union-attr]  # pyright: ignore[reportOptionalMemberAccess]


class WrongHook(Barge):
    def on_replicated(self, changed: int) -> None: ...  # type: ignore[override]  # pyright: ignore[reportIncompatibleMethodOverride]
