from typing import assert_type

from overrides.expected.game import MAX_CRATES, CraneBase, CraneControllerBase


class Crane(CraneBase):
    def room(self) -> int:
        return MAX_CRATES - self.crates

    def ask(self) -> None:
        assert_type(self.controller, CraneController)


class CraneController(CraneControllerBase):
    def lift(self) -> None:
        assert_type(self.component, Crane)
        self.crates += min(1, self.component.room())
