"""Loose parts, glass, breakable units and felled trees."""

import math

import pytest

from autogen.components.deformation import (
    BreakableComponent,
    FelledTreesComponent,
    GlassCrack,
    ImpactAuthority,
    PartState,
    Refusal,
    VehiclePartsComponent,
    VehiclePartsComponentController,
)
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.components.deformation.helpers import NOSE, body, car, drive, record, watch


class Welded(VehiclePartsComponentController):
    def allow_part(self, sender, part, state):
        return part != "roof"

    def allow_crack(self, sender, pane, crack):
        return pane != "armoured"


PARTS = VehiclePartsComponent.configure(
    parts=["bumper", "door", "roof"], panes=["front", "armoured"], controller=Welded
)


def parts(world, entity):
    return world.entities[entity.id].get(VehiclePartsComponent)


def join_listening(session, cls, *events):
    """Connect a client that listens from the moment it has the entity."""
    late, heard = session.connect(wait=False), []

    @late.entity_added.connect
    def listen(entity):
        for event in events:
            getattr(entity.get(cls), event).connect(lambda *args: heard.append(args))

    session.run(2)
    return next(late.each(cls)), heard


@pytest.mark.parametrize("authority", ImpactAuthority)
def test_every_machine_lets_a_part_go_on_the_replicated_word(authority):
    with Session([car(PARTS, authority=authority)], latency=0.1, loss=0.1) as session:
        driver, entity = drive(session)
        worlds = session.server, driver, watch(session, entity)
        copies = [parts(world, entity) for world in worlds]
        changes = [record(copy.part_changed) for copy in copies]
        cracks = [record(copy.glass_cracked) for copy in copies]
        for part, state in ("door", PartState.SWINGING), ("bumper", PartState.DETACHED):
            assert sum(copy.loosen(part, state) for copy in copies * 2) == 1
            assert copies[1].state(part) is PartState.ATTACHED
            session.run(2)
        assert sum(copy.crack("front", (1, 0, 1), 0.25) for copy in copies) == 1
        session.run(2)
        crack = GlassCrack(pane=0, point=(1, 0, 1), radius=0.25)
        loose = [("door", PartState.SWINGING), ("bumper", PartState.DETACHED)]
        assert changes == [loose] * 3 and cracks == [[("front", crack)]] * 3

        late, heard = join_listening(
            session, VehiclePartsComponent, "part_changed", "glass_cracked"
        )
        assert [(part, late.state(part)) for part, _ in loose] == loose
        assert late.cracks("front") == (crack,) and not heard

        body(session.server, entity).controller.repair()
        session.run(2)
        assert heard == [("bumper", PartState.ATTACHED), ("door", PartState.ATTACHED)]
        assert not late.cracks("front")


def test_the_server_may_refuse_parts_and_cracks():
    with Session([car(PARTS)], latency=0.1) as session:
        driver, entity = drive(session)
        mine, truth = parts(driver, entity), body(session.server, entity)
        changes = record(mine.part_changed)
        truth.controller.repair()
        mine.loosen("bumper")
        session.run(1)
        mine.loosen("roof")
        mine.crack("armoured", NOSE, 0.1)
        mine.crack("front", (9, 9, 9), 0.1)
        mine.controller.report_part(1, 3, PartState.DETACHED)
        mine.controller.report_crack(1, GlassCrack(pane=2))
        for _ in range(5):
            mine.crack("front", NOSE, 0.1)
        session.run(1)
        assert not changes and len(mine.cracks("front")) == 4
        assert not mine.crack("front", NOSE, 0.1)
        for stats in truth.stats, body(driver, entity).stats:
            assert (stats.parts_accepted, stats.parts_rejected) == (4, 7)
            assert stats.refusals == {
                Refusal.GENERATION: 1,
                Refusal.VETOED: 2,
                Refusal.OUTSIDE: 1,
                Refusal.MALFORMED: 3,
            }
        assert mine.loosen("bumper")
        session.run(1)
        assert changes == [("bumper", PartState.DETACHED)]
        with pytest.raises(ValueError, match="no part 'wing'; the prefab has bumper"):
            mine.loosen("wing")


def test_each_driver_has_a_budget_of_part_reports():
    prefab = car(PARTS, max_reports_per_second=1, server_burst_factor=2)
    with Session([prefab]) as session:
        first, entity = drive(session)
        second, stats = watch(session, entity), body(session.server, entity).stats
        for turn, driver in enumerate((first, second), start=1):
            session.server.set_owner(entity, driver.id)
            session.run_until(lambda driver=driver: driver.owned)
            for _ in range(3):
                assert parts(driver, entity).crack("armoured", NOSE, 0.1)
            session.step(4)
            assert stats.refusals == {
                Refusal.VETOED: 2 * turn,
                Refusal.OVER_BUDGET: turn,
            }


def test_a_report_from_before_a_repair_does_not_hold_up_a_new_one():
    with Session([car(PARTS)], latency=0.1) as session:
        driver, entity = drive(session)
        mine = parts(driver, entity)
        body(session.server, entity).controller.repair()
        assert mine.loosen("bumper")
        session.run_until(lambda: body(driver, entity).generation)
        assert mine.loosen("bumper")
        session.run(1)
        assert mine.state("bumper") is PartState.DETACHED


def test_a_client_that_is_not_the_source_cannot_loosen_parts():
    with Session([car(PARTS, authority=ImpactAuthority.SERVER)]) as session:
        driver, entity = drive(session)
        parts(driver, entity).controller.report_part(0, 0, PartState.DETACHED)
        session.run(0.5)
        assert body(session.server, entity).stats.refusals == {Refusal.NOT_SOURCE: 1}
        assert parts(driver, entity).state("bumper") is PartState.ATTACHED


def test_units_break_in_levels():
    fence = BreakableComponent.configure(unit_count=6, max_level=2, max_recent_breaks=4)
    with Session([Prefab("fence", fence)], latency=0.05, loss=0.1) as session:
        entity = session.server.spawn("fence")
        controller = entity.get(BreakableComponent).controller
        live, heard = join_listening(session, BreakableComponent, "unit_broken")
        assert live.levels == [0] * 6
        for units in (0, 1, 1), (2, 3, 4):
            for unit in units:
                assert controller.break_unit(unit, velocity=(1, 0, 0))
            session.run(1)
        assert not controller.break_unit(1)
        broken = [(event.unit, event.level) for (event,) in heard]
        assert broken == [(0, 1), (1, 1), (1, 2), (2, 1), (3, 1), (4, 1)]

        late, old = join_listening(session, BreakableComponent, "unit_broken")
        assert late.levels == live.levels == [1, 2, 1, 1, 1, 0] and not old
        assert [event.order for event in late.recent_breaks] == [3, 4, 5, 6]
        controller.repair()
        controller.break_unit(5, levels=9)
        session.run(1)
        assert late.levels == [0, 0, 0, 0, 0, 2] and len(old) == 1
        with pytest.raises(ValueError, match="from 0 to 5"):
            controller.break_unit(-1)


def test_trees_fall_once_and_lie_still_for_a_late_joiner():
    wood = Prefab("wood", FelledTreesComponent.configure(tree_count=100))
    with Session([wood], latency=0.05) as session:
        controller = session.server.spawn(wood).get(FelledTreesComponent).controller
        live, heard = join_listening(session, FelledTreesComponent, "tree_felled")
        assert controller.fell(7, (0, 2, 0)) and not controller.fell(7, (1, 0, 0))
        session.run(1)
        assert 0.3 < live.fall_progress(7) < 0.6 and live.fall_progress(8) == 0
        late, old = join_listening(session, FelledTreesComponent, "tree_felled")
        assert late.felled[7].heading == pytest.approx(math.pi / 2)
        assert (late.fall_progress(7), len(heard), old) == (1, 1, [])
        controller.repair()
        session.run(1)
        assert not late.felled and len(heard) == 1
        with pytest.raises(ValueError, match="from 0 to 99"):
            controller.fell(100, (1, 0, 0))


def test_a_blast_fells_many_trees_in_a_few_passes_over_them():
    class Counting(FelledTreesComponent):
        passes = 0

        def _announce(self, *args):
            self.passes += 1
            super()._announce(*args)

    with Session([Prefab("wood", Counting.configure(tree_count=100))]) as session:
        truth = session.server.spawn("wood").get(Counting)
        live, heard = join_listening(session, Counting, "tree_felled")
        for trees in range(50), range(25, 75):
            truth.controller.repair()
            for tree in trees:
                truth.controller.fell(tree, (1, 1, 0))
            session.run(1)
            assert list(live.felled) == list(truth.felled) == list(trees)
        assert len(heard) == 100 and max(live.passes, truth.passes) <= 4
