"""Parts that swing or come off, and glass that cracks.

Neither is predicted: a part that has been handed to physics cannot be taken back.
"""

from collections.abc import Iterable, Sequence

from autogen.runtime import Event, Validated
from autogen_stock.deformation import (
    GlassCrack,
    PartState,
    Refusal,
    VehiclePartsComponentBase,
    VehiclePartsComponentControllerBase,
)

from .damage.impacts import checked_amount, checked_vector, millimetres
from .damage.lattice import Grid
from .damage.settings import require
from .deformable import judges_here
from .lattice.state import owner_judges
from .reports.rates import TokenBucket
from .reports.stats import count_part_verdict
from .reports.validation import report_budget, vetoes


class VehiclePartsComponent(VehiclePartsComponentBase, Validated):
    """Tracks a body's loose parts and cracked glass.

    Read `state` and `cracks` on activation: the events tell only of later changes.
    """

    def __init__(self) -> None:
        self.part_changed: Event[str, PartState] = Event()
        """Let the part go, or after a repair put it back."""
        self.glass_cracked: Event[str, GlassCrack] = Event()
        """Gets the pane's name. A repair clears cracks, and fires `generation_changed`."""
        self._announced = dict.fromkeys(self.parts, PartState.ATTACHED)

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range, or a name is used twice."""
        require(self, "max_cracks_per_pane", 1, 8)
        for setting, names in ("parts", self.parts), ("panes", self.panes):
            if len(set(names)) < len(names):
                raise ValueError(f"{setting} must have different names, not {names}")

    def state(self, part: str) -> PartState:
        """Return the state of the part with this name."""
        index = _index("part", part, self.parts)
        return self._states[index] if index < len(self._states) else PartState.ATTACHED

    def cracks(self, pane: str) -> tuple[GlassCrack, ...]:
        """Return the cracks in the pane with this name."""
        index = _index("pane", pane, self.panes)
        cracks = tuple(crack for crack in self._glass_cracks if crack.pane == index)
        return cracks[: self.max_cracks_per_pane]  # A patch may have lowered it.

    def loosen(self, part: str, state: PartState = PartState.DETACHED) -> bool:
        """Tell of a part coming loose. Only the body's source acts; return whether it did.

        Let the part go in `part_changed`, not here: the server may refuse.
        """
        state = PartState(state)
        if state <= self.state(part) or not judges_here(
            self.lattice_deformation_component
        ):
            return False
        return self.controller._loosen(self.parts.index(part), state)  # noqa: SLF001

    def crack(self, pane: str, point: Iterable[float], radius: float) -> bool:
        """Tell of a crack, in the body's space. Only the source acts, as with `loosen`."""
        crack = GlassCrack(
            pane=_index("pane", pane, self.panes),
            point=checked_vector("point", point),
            radius=checked_amount("radius", radius),
        )
        if _is_full(self, crack.pane) or not judges_here(
            self.lattice_deformation_component
        ):
            return False
        if self.is_authority:
            self.controller.glass_cracks.append(crack)
        else:
            self.controller.report_crack(
                self.lattice_deformation_component.generation, crack
            )
            self.lattice_deformation_component.stats.parts_sent += 1
        return True

    def on_activate(self, migrating: bool) -> None:
        """Start firing the events, for later changes only."""
        self._announced = {part: self.state(part) for part in self.parts}
        self._states_changed.connect(self._announce_parts)
        self._states_resized.connect(self._announce_parts)
        self._glass_cracks_changed.connect(self._announce_crack)

    def _announce_parts(self, *_: object) -> None:
        for part in self.parts:
            if (state := self.state(part)) != self._announced[part]:
                self._announced[part] = state
                self.world.emit(self.part_changed, part, state)

    def _announce_crack(self, index: int, crack: GlassCrack) -> None:
        self.world.emit(self.glass_cracked, self.panes[crack.pane], crack)


class VehiclePartsComponentController(VehiclePartsComponentControllerBase):
    """Checks the owner's reports. Derive from it to override `allow_part` and `allow_crack`."""

    def __init__(self) -> None:
        self._asked: dict[tuple[int, PartState], int] = {}
        """The generation of each report that awaits its answer."""
        self._budgets: dict[int, TokenBucket] = {}
        """On the server: the present source's budget of reports, under its number."""

    def allow_part(self, sender: int, part: str, state: PartState) -> bool:
        """Return False to veto a client's report of a loose part. The server asks."""
        return True

    def allow_crack(self, sender: int, pane: str, crack: GlassCrack) -> bool:
        """Return False to veto a client's report of a crack. The server asks."""
        return True

    def set_state(self, part: str, state: PartState) -> None:
        """Loosen or refit one part on the server, whoever the source is."""
        states = [self.component.state(each) for each in self.parts]
        states[_index("part", part, self.parts)] = state
        self.states = states

    def handle_report_part(
        self, sender: int | None, generation: int, part: int, state: PartState
    ) -> None:
        """Check the owner's report of a loose part, apply it if it passes, and answer."""
        is_well_formed = part < len(self.parts) and state is not PartState.ATTACHED
        with vetoes() as ask:
            refusal = self._check(generation, is_well_formed)
            refusal = refusal or ask(self.allow_part, sender, self.parts[part], state)
            if refusal is None and state > self.component.state(self.parts[part]):
                self.set_state(self.parts[part], state)
            count_part_verdict(self.lattice_deformation_component.stats, refusal)
            self.answer_part(part, state, refusal or 0)

    def handle_report_crack(
        self, sender: int | None, generation: int, crack: GlassCrack
    ) -> None:
        """Check the owner's report of a crack, apply it if it passes, and answer."""
        body = self.lattice_deformation_component
        diagonal = body.bounds_max.distance(body.bounds_min)
        is_well_formed = (
            crack.pane < len(self.panes)
            and not _is_full(self.component, crack.pane)
            and 0 <= crack.radius <= diagonal
        )
        with vetoes() as ask:
            refusal = (
                self._check(generation, is_well_formed)
                or self._check_inside(crack)
                or ask(self.allow_crack, sender, self.panes[crack.pane], crack)
            )
            if refusal is None:
                self.glass_cracks.append(crack)
            count_part_verdict(body.stats, refusal)
            self.answer_crack(refusal or 0)

    def handle_answer_part(
        self, sender: int | None, part: int, state: PartState, refusal: int
    ) -> None:
        """Count the server's answer, and let that part be reported again."""
        self._asked.pop((part, state), None)
        self._count_answer(refusal)

    def handle_answer_crack(self, sender: int | None, refusal: int) -> None:
        """Count the server's answer."""
        self._count_answer(refusal)

    def _count_answer(self, refusal: int) -> None:
        reason = Refusal(refusal) if refusal else None
        count_part_verdict(self.lattice_deformation_component.stats, reason)

    def _check(self, generation: int, is_well_formed: bool) -> Refusal | None:
        body = self.lattice_deformation_component
        if not owner_judges(body):
            return Refusal.NOT_SOURCE
        # A new driver starts with a full budget.
        if (source := body.controller.source) not in self._budgets:
            self._budgets = {source: report_budget(body)}
        if not self._budgets[source].take():
            return Refusal.OVER_BUDGET
        if generation != body.generation:
            return Refusal.GENERATION
        return None if is_well_formed else Refusal.MALFORMED

    def _check_inside(self, crack: GlassCrack) -> Refusal | None:
        grid, point = Grid.of(self.lattice_deformation_component), [
            *map(millimetres, crack.point)
        ]
        return None if grid.contains(point) else Refusal.OUTSIDE

    def _loosen(self, part: int, state: PartState) -> bool:
        body = self.lattice_deformation_component
        if self.is_authority:
            self.set_state(self.parts[part], state)
        elif self._asked.get((part, state)) == body.generation:
            return False
        else:
            self._asked[part, state] = body.generation
            self.report_part(body.generation, part, state)
            body.stats.parts_sent += 1
        return True


def _is_full(parts: VehiclePartsComponent, pane: int) -> bool:
    return len(parts.cracks(parts.panes[pane])) >= parts.max_cracks_per_pane


def _index(kind: str, name: str, names: Sequence[str]) -> int:
    if name not in names:
        known = ", ".join(names) or "none"
        raise ValueError(f"there is no {kind} {name!r}; the prefab has {known}")
    return names.index(name)
