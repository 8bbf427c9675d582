"""The hit history over a network."""

from dataclasses import astuple
from random import Random

import numpy as np
import pytest

from autogen.components.deformation import (
    DamageZone,
    HistoryDeformationComponent,
    HistoryDeformationComponentController,
    RecoveryQueue,
    Refusal,
)
from autogen.components.deformation.history.replay import Replay
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, RoleError
from autogen.testing import Session
from autogen_stock.deformation import DamageSnapshot, PackedImpact
from tests.components.deformation.helpers import (
    BACK,
    FORWARD,
    NOSE,
    TAIL,
    body,
    drive,
    is_damaged,
    random_hit,
    record,
    same,
    watch,
)

MESH = np.random.default_rng(1).uniform((-2.3, -1, 0), (2.3, 1, 1.5), (500, 3))


def car(**settings):
    component = HistoryDeformationComponent.configure(**settings)
    return Prefab("car", NetworkTransformComponent, component)


def batter(session, entity, count, seed=1):
    random = Random(seed)
    for number in range(count):
        assert body(session.server, entity).hit(*random_hit(random))
        if number % 20 == 0:
            session.step()


def assert_recovered(view, truth, *, exact):
    assert view.hit_count == truth.hit_count and view.sections == truth.sections
    assert view.is_geometry_exact == exact and truth.is_geometry_exact
    assert np.array_equal(view.deform(MESH), truth.deform(MESH)) == exact
    assert is_damaged(view)


@pytest.mark.parametrize(
    ("hits", "exact"), [(10, True), (300, True), (301, False), (1000, False)]
)
def test_a_late_joiner_recovers(hits, exact):
    with Session([car()], latency=0.1, loss=0.1, seed=hits) as session:
        entity = session.server.spawn("car")
        truth, live = body(session.server, entity), body(watch(session, entity), entity)
        heard = record(live.impacted)
        batter(session, entity, hits)
        late = session.connect(wait=False)
        old = []
        late.entity_added.connect(lambda e: body(late, e).impacted.connect(old.append))
        session.run(4)
        assert_recovered(live, truth, exact=True)
        assert_recovered(body(late, entity), truth, exact=exact)
        assert body(late, entity).stats.received == min(hits, 300)
        assert (len(heard), len(old)) == (hits, 0)
        batter(session, entity, 40, seed=2)
        session.run(2)
        assert_recovered(body(late, entity), truth, exact=exact)
        assert len(old) == 40


@pytest.mark.parametrize(("hits", "exact"), [(100, True), (400, False)])
def test_a_client_that_leaves_and_returns_recovers(hits, exact):
    with Session([car()], latency=0.05, loss=0.1, interest_radius=100) as session:
        entity = session.server.spawn("car")
        client = session.connect()
        connection = session.server.connections[client.id]
        for place, count in (0, 50), (1000, hits), (0, 5):
            connection.viewpoint = (place, 0, 0)
            session.run_until(lambda p=place: (entity.id in client.entities) == (not p))
            batter(session, entity, count, seed=count)
            session.run(1)
        assert_recovered(
            body(client, entity), body(session.server, entity), exact=exact
        )


def test_an_outage_longer_than_the_window_is_recovered_from_and_a_repair_is_exact():
    with Session([car()], latency=0.05) as session:
        entity = session.server.spawn("car")
        client = watch(session, entity)
        view, truth = body(client, entity), body(session.server, entity)
        recovered = record(view.recovered)
        batter(session, entity, 20)
        session.run(1)
        session.link(client).partitioned = True
        batter(session, entity, 400, seed=2)
        session.link(client).partitioned = False
        session.run(3)
        assert_recovered(view, truth, exact=False)
        assert view.stats.received == 320 and len(recovered) == 1
        for _ in range(256):
            truth.controller.repair()
        batter(session, entity, 3)
        session.run(1)
        assert_recovered(view, truth, exact=True)
        assert view.hit_count == 3


def test_a_dent_whose_hits_are_gone_is_estimated():
    with Session([car(max_hit_history=4, snapshot_every_hits=4)]) as session:
        entity = session.server.spawn("car")
        truth = body(session.server, entity)
        for point, direction in [(NOSE, BACK)] * 4 + [(TAIL, FORWARD)] * 4:
            truth.hit(point, direction, 10)
        view = body(watch(session, entity), entity)
        assert not view.is_geometry_exact
        assert view.deform([NOSE])[0, 0] < NOSE[0] - 0.05


@pytest.mark.parametrize(
    "settings",
    [
        {"max_hit_history": 5},
        {"max_hit_history": 5, "max_damage_deltas": 3},
        {"max_hit_history": 1, "snapshot_every_hits": 1000, "max_damage_deltas": 50},
    ],
)
def test_sections_are_exact_whatever_the_limits(settings):
    with Session([car(**settings)]) as session:
        entity = session.server.spawn("car")
        for count in 61, 17:
            batter(session, entity, count, seed=count)
            view = body(watch(session, entity), entity)
            assert_recovered(view, body(session.server, entity), exact=False)


def test_a_snapshot_is_taken_every_32_hits():
    with Session([car()]) as session:
        entity = session.server.spawn("car")
        controller = body(session.server, entity).controller
        orders = []
        for count in 31, 1, 31, 1:
            batter(session, entity, count)
            orders.append(controller.snapshot.order)
        assert orders == [0, 32, 32, 64]


@pytest.mark.parametrize("seed", range(5))
def test_hits_that_arrive_in_any_order_are_applied_in_order_and_once(seed):
    with Session([car()]) as session:
        entity = session.server.spawn("car")
        batter(session, entity, 290)
        truth = body(session.server, entity)
        replay, ring = Replay(truth), list(truth.controller.hits)
        replay.catch_up(DamageSnapshot(), ring)
        batter(session, entity, 60, seed=2)
        ring += [ring[0]] * 10
        arrivals = list(enumerate(truth.controller.hits))
        Random(seed).shuffle(arrivals)
        applied = []
        for slot, hit in arrivals:
            ring[slot] = hit
            applied += replay.catch_up(truth.controller.snapshot, ring)
        assert [hit.order for hit in applied] == list(range(291, 351))
        assert np.array_equal(np.moveaxis(replay.lattice.nodes, 0, -1), truth.lattice)


@pytest.mark.parametrize(("setting", "frames"), [(None, 5), (10, 2)])
def test_twenty_wrecks_begin_four_a_frame(setting, frames):
    with Session([car()]) as session:
        client = session.connect()
        queue = client.service(RecoveryQueue)
        if setting:
            queue.components_per_frame = setting
        for _ in range(20):
            body(session.server, session.server.spawn("car")).hit(NOSE, BACK, 10)
        session.run_until(lambda: client.entities)
        views = list(client.each(HistoryDeformationComponent))
        assert len(views) == 20
        for frame in range(1, frames + 1):
            waiting = [view for view in views if view.is_recovering]
            assert len(waiting) == len(queue) == 20 - frame * 20 // frames
            assert sum(map(is_damaged, views)) == 20 - len(waiting)
            assert not any(view.is_geometry_exact for view in waiting)
            session.frame(0.001)
        with pytest.raises(ValueError, match="at least 1"):
            queue.components_per_frame = 0


def test_a_waiting_wreck_can_be_hit_or_despawned():
    with Session([car()]) as session:
        client = session.connect()
        queue = client.service(RecoveryQueue)
        queue.components_per_frame = 1
        entities = [session.server.spawn("car") for _ in range(10)]
        for entity in entities:
            body(session.server, entity).hit(NOSE, BACK, 10)
        session.run_until(lambda: client.entities)
        *_, hit, gone = [e for e in entities if body(client, e).is_recovering]
        lost = record(body(client, gone).recovered)
        body(session.server, hit).hit(NOSE, BACK, 10)
        session.server.despawn(gone)
        session.run(1)
        assert_recovered(body(client, hit), body(session.server, hit), exact=True)
        assert not lost


def test_zones_and_crushed_sections_resist():
    zone = DamageZone(low=(2, -1, 0), high=(2.3, 1, 1.5), resistance=0.5)
    with Session([car(zones=[zone])]) as session:
        entity = session.server.spawn("car")
        truth = body(session.server, entity)
        truth.hit(NOSE, BACK, 12)
        truth.hit(TAIL, FORWARD, 12)
        assert [hit.resistance for hit in truth.controller.hits] == [5000, 0]
        assert astuple(truth.section_at(NOSE)) == (0.1, 0.02, (-0.1, 0, 0))
        assert astuple(truth.section_at(TAIL)) == (0.2, 0.04, (0.2, 0, 0))
        truth.hit(TAIL, FORWARD, 12)
        assert truth.section_at(TAIL).damage == 0.392
        assert_recovered(body(watch(session, entity), entity), truth, exact=True)


def test_a_players_client_recognises_hits_and_the_server_checks_them():
    class Strict(HistoryDeformationComponentController):
        def allow_impact(self, sender, impact):
            return impact.speed != 7

    with Session([car(controller=Strict)], latency=0.05) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        heard = record(view.impacted)
        assert not truth.hit(NOSE, BACK, 10)
        for speed in 10, 7, 20, 50:
            assert view.hit(NOSE, BACK, speed)
        view.hit((3, 0, 0), BACK, 10)
        view.controller.report_impacts(9, [PackedImpact()] * 9)
        view.controller.report_impacts(0, [PackedImpact(duration=5)])
        session.run(1)
        assert truth.stats.refusals == {
            Refusal.VETOED: 1,
            Refusal.ABOVE_PEAK_SPEED: 1,
            Refusal.TOO_FAST: 1,
            Refusal.OUTSIDE: 1,
            Refusal.GENERATION: 8,
            Refusal.BATCH_TOO_LARGE: 1,
            Refusal.MALFORMED: 1,
        }
        assert truth.hit_count == len(heard) == 1 and same(view, truth)
        assert sum(view.hit(NOSE, BACK, 5) for _ in range(70)) == 60
        truth.controller.apply_hit(TAIL, FORWARD, 50)
        session.run(1)
        assert truth.hit_count == 62 and same(view, truth)
        assert "exact history, generation 0, 62 applied" in view.stats_line()
        with pytest.raises(RoleError):
            view.controller.repair()


def test_without_replication_each_machine_keeps_its_own_hits():
    with Session([car(replicates=False)]) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        with session.server.measure() as traffic:
            assert truth.hit(NOSE, BACK, 10) and view.hit(TAIL, FORWARD, 10)
            session.run(1)
        assert not traffic.components
        assert view.section_at(TAIL).damage and not view.section_at(NOSE).damage
        assert truth.section_at(NOSE).damage and not truth.section_at(TAIL).damage
        truth.controller.repair()
        session.run(1)
        assert not is_damaged(view) and not is_damaged(truth)
