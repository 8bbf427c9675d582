"""The lattice over a network."""

from random import Random

import numpy as np
import pytest

from autogen.components.deformation import (
    Impact,
    ImpactAuthority,
    LatticeDeformationComponent,
    LatticeDeformationComponentController,
    Refusal,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, RoleError
from autogen.testing import Session
from autogen_stock.deformation import PackedImpact
from tests.components.deformation.helpers import (
    BACK,
    FORWARD,
    NOSE,
    TAIL,
    body,
    car,
    drive,
    is_damaged,
    random_hit,
    record,
    same,
    watch,
)


@pytest.mark.parametrize("seed", [1, 2])
def test_everyone_ends_with_the_same_lattice(seed):
    random = Random(seed)
    with Session([car()], latency=0.2, jitter=0.03, loss=0.1, seed=seed) as session:
        first, entity = drive(session)
        second, spectator = watch(session, entity), watch(session, entity)
        truth = body(session.server, entity)
        hits, plan = 0, [120, 250, 380]
        while hits < 500:
            for client in first, second:
                hits += body(client, entity).hit(*random_hit(random))
                body(client, entity).scrape(random_hit(random)[0], 5, 1 / 30)
            if plan and hits >= plan[0]:
                if plan.pop(0) == 250:
                    session.server.set_owner(entity, second.id)
                else:
                    truth.controller.repair()
            if random.random() < 0.05:
                truth.controller.apply_hit(*random_hit(random))
            session.step(random.randrange(2))
        late = watch(session, entity)
        session.run(5)
        views = [body(client, entity) for client in (first, second, spectator, late)]
        assert is_damaged(truth) and same(truth, *views)
        assert [view.pending_count for view in views] == [0] * 4
        assert [view.stats.expired for view in views] == [0] * 4
        assert truth.generation == 2 and truth.stats.accepted > 300
        assert truth.stats.refusals[Refusal.GENERATION]
        assert views[0].stats.refusals[Refusal.NOT_SOURCE]


def test_the_driver_sees_each_dent_at_once_and_it_never_changes_again():
    random = Random(3)
    with Session([car()], latency=0.1, jitter=0.05, loss=0.2, seed=3) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        for tick in range(150):
            if tick < 60:
                assert view.hit(*random_hit(random))
                drawn, revision = view.lattice, view.revision
                assert view.pending_count
            session.step()
            assert np.array_equal(view.lattice, drawn) and view.revision == revision
        assert same(view, body(session.server, entity)) and not view.pending_count


def test_only_changed_chunks_are_sent():
    with Session([car()]) as session:
        entity = session.server.spawn("car")
        view, truth = body(watch(session, entity), entity), body(session.server, entity)
        truth.hit(TAIL, FORWARD, 10)
        session.run(1)
        before = view.stats.received
        with session.server.measure() as traffic:
            truth.hit(NOSE, BACK, 10)
            session.run(1)
        assert 0 < view.stats.received - before <= 12 and same(truth, view)
        assert traffic.properties["LatticeDeformationComponent.chunks"] < 12 * 76


def test_by_default_the_server_judges_and_clients_predict_nothing():
    with Session([Prefab("car", LatticeDeformationComponent)], latency=0.05) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        assert not view.hit(NOSE, BACK, 10) and not view.scrape(NOSE, 5, 0.1)
        assert not is_damaged(view)
        assert truth.hit(NOSE, BACK, 10)
        session.run(1)
        assert is_damaged(view) and same(view, truth) and view.stats.sent == 0


def test_the_server_judges_an_ownerless_car_and_a_hosts_own():
    with Session([car()], host_plays=True) as session:
        server = session.server
        driver, entity = drive(session)
        truth, heard = body(server, entity), record(body(server, entity).impacted)
        assert not truth.hit(NOSE, BACK, 10)
        for owner in None, server.id:
            server.set_owner(entity, owner)
            assert truth.hit(NOSE, BACK, 10)
        session.run(1)
        assert same(truth, body(driver, entity)) and len(heard) == 2


def test_hits_before_activation_and_just_before_a_despawn_arrive():
    with Session([car()]) as session:
        client = session.connect()
        entity = session.server.spawn(
            "car", init=lambda e: e.get(LatticeDeformationComponent).hit(NOSE, BACK, 9)
        )
        session.run(0.5)
        view, truth = body(client, entity), body(session.server, entity)
        assert is_damaged(view)
        truth.hit(TAIL, FORWARD, 9)
        session.server.despawn(entity)
        session.run(0.5)
        assert same(view, truth) and not view.hit(NOSE, BACK, 9)


def test_a_body_is_rebuilt_from_its_network_properties():
    with Session([car()]) as session:
        old = session.server.spawn("car").get(LatticeDeformationComponent)
        old.hit(NOSE, BACK, 9)
        session.step()

        def restore(entity):
            new = entity.get(LatticeDeformationComponent).controller
            new.chunks = old.controller.chunks

        entity = session.server.spawn("car", init=restore)
        new = body(session.server, entity)
        for each in old, new:
            each.hit(NOSE, BACK, 9)
        session.step()
        assert same(old, new, body(watch(session, entity), entity))
        assert len(new.controller.chunks) == len(old.controller.chunks)


# Limits on the client.


def test_reports_leave_in_batches_of_eight_within_the_budget():
    with Session([car()], latency=0.05) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        assert all(view.hit(NOSE, BACK, 3) for _ in range(60))
        drawn = view.lattice
        assert not view.hit(TAIL, FORWARD, 10)
        assert np.array_equal(view.lattice, drawn) and view.stats.over_budget == 1
        session.step()
        assert view.stats.sent == 8
        assert [view.hit(NOSE, BACK, 3) for _ in range(3)] == [True, True, False]
        session.run(1)
        assert (view.stats.accepted, view.stats.rejected) == (62, 0)


def test_scrapes_are_spaced_and_capped():
    with Session([car()], latency=0.05) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        heard = record(truth.impacted)
        for _ in range(31):
            view.scrape(NOSE, 6, 1 / 30)
            session.step()
        view.scrape(NOSE, 6, 2.0)
        session.run(1)
        assert [scrape.duration for scrape in heard] == [0.034, *[0.1] * 10, 0.25]
        assert all(scrape.is_scrape and scrape.speed == 6 for scrape in heard)
        assert is_damaged(truth) and same(view, truth)


def test_a_prediction_without_an_answer_expires():
    with Session([car()], latency=0.05, timeout=30) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        session.link(driver).partitioned = True
        view.hit(NOSE, BACK, 10)
        session.run(9.9)
        assert is_damaged(view) and view.pending_count == 1
        session.run(0.2)
        assert not is_damaged(view)
        assert (view.pending_count, view.stats.expired) == (0, 1)
        session.link(driver).partitioned = False
        session.run(3)
        assert is_damaged(view) and same(view, body(session.server, entity))


def test_a_former_source_drops_what_it_had_not_sent():
    with Session([car(max_reports_per_batch=1)], latency=0.05) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        session.server.set_owner(entity, None)
        assert all(view.hit(NOSE, BACK, 5) for _ in range(30))
        session.run_until(lambda: not view.is_source)
        session.step()
        assert not is_damaged(view) and not view.pending_count
        assert view.stats.sent < 5


def test_a_driver_who_returns_is_believed_again():
    with Session([car()], latency=0.1) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        for _ in range(3):
            view.hit(NOSE, BACK, 5)
            drawn = view.lattice
            session.run(1)
            assert np.array_equal(view.lattice, drawn)
            session.server.set_owner(entity, None)
            session.server.set_owner(entity, driver.id)
            session.run(1)
        assert view.stats.accepted == 3


# Refusals.


def lax(**settings):
    """Return a component whose clients go by looser settings than its server."""

    def setting(name, value):
        strict = getattr(LatticeDeformationComponent, name)
        return property(
            lambda self: (
                strict.__get__(self)
                if not hasattr(self, "stats") or self.is_authority
                else value
            )
        )

    members = {name: setting(name, value) for name, value in settings.items()}
    return type("Lax", (LatticeDeformationComponent,), members)


class NoNoseJobs(LatticeDeformationComponentController):
    def allow_impact(self, sender, impact):
        return impact.point.x < 0


def hit(point=NOSE, speed=10):
    return lambda session, view, truth: view.hit(point, BACK, speed)


def scrape(speed, dt):
    return lambda session, view, truth: view.scrape(NOSE, speed, dt)


def after_repair(session, view, truth):
    truth.controller.repair()
    view.hit(NOSE, BACK, 10)


def after_handover(session, view, truth):
    session.server.set_owner(truth.entity, None)
    view.hit(NOSE, BACK, 10)


def after_others(count):
    def act(session, view, truth):
        for _ in range(count):
            view.hit(TAIL, FORWARD, 3)
        view.hit(NOSE, BACK, 10)

    return act


def scrape_every_tick(session, view, truth):
    # The bucket holds 15, and gains one in three ticks.
    for _ in range(22):
        view.scrape(TAIL, 5, 0.03)
        session.step()
    view.scrape(NOSE, 30, 0.03)


def reuse_a_number(session, view, truth):
    tail = PackedImpact(point=(-2300, 0, 600), direction=(1, 0, 0), speed=500)
    view.controller.report_impacts(0, 0, 50, [tail])
    view.hit(NOSE, BACK, 10)


OWNER = ImpactAuthority.OWNING_CLIENT
CASES = [
    (
        Refusal.NOT_SOURCE,
        {"cls": lax(authority=OWNER), "authority": ImpactAuthority.SERVER},
        hit(),
    ),
    (Refusal.NOT_SOURCE, {}, after_handover),
    (Refusal.GENERATION, {}, after_repair),
    (Refusal.BATCH_TOO_LARGE, {"cls": lax(max_reports_per_batch=20)}, after_others(8)),
    (
        Refusal.OVER_BUDGET,
        {
            "cls": lax(max_reports_per_second=60),
            "max_reports_per_second": 4,
        },
        after_others(6),
    ),
    (Refusal.MALFORMED, {}, reuse_a_number),
    (Refusal.OUTSIDE, {}, hit(point=(2.31, 0, 0.6))),
    (Refusal.TOO_FAST, {"ram_allowance": 100}, hit(speed=40.1)),
    (Refusal.SLIDE_TOO_FAST, {}, scrape(40.1, 0.1)),
    (Refusal.SCRAPE_TOO_LONG, {"cls": lax(max_scrape_duration=1)}, scrape(5, 0.26)),
    (Refusal.SCRAPE_TOO_OFTEN, {"cls": lax(scrape_interval=0.01)}, scrape_every_tick),
    (Refusal.ABOVE_PEAK_SPEED, {}, hit(speed=15.1)),
    (Refusal.VETOED, {"controller": NoNoseJobs}, hit()),
]


def test_every_reason_has_a_case():
    assert {reason for reason, _, _ in CASES} == set(Refusal)


@pytest.mark.parametrize(
    ("reason", "settings", "act"), CASES, ids=[case[0].name for case in CASES]
)
def test_a_refused_dent_appears_and_goes(reason, settings, act):
    with Session([car(**settings)], latency=0.1) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        act(session, view, truth)
        session.step()
        assert view.lattice[8:].any()
        session.run(1)
        assert not view.lattice[8:].any() and same(view, truth)
        assert view.stats.refusals == {reason: 1}
        assert (view.pending_count, view.stats.expired) == (0, 0)
        if act is not after_handover:  # The runtime drops an ex-owner's calls.
            assert truth.stats.refusals == {reason: 1}


def test_the_servers_bucket_holds_ninety():
    with Session([car()]) as session:
        driver, entity = drive(session)
        report = PackedImpact(point=(0, 0, 600), direction=(1, 0, 0), speed=500)
        for first in range(1, 100, 5):
            body(driver, entity).controller.report_impacts(0, 0, first, [report] * 5)
        session.run(0.5)
        stats = body(session.server, entity).stats
        assert (stats.accepted, stats.refusals) == (90, {Refusal.OVER_BUDGET: 10})


def test_a_report_without_a_direction_is_malformed():
    with Session([car()]) as session:
        driver, entity = drive(session)
        report = PackedImpact(speed=500)
        body(driver, entity).controller.report_impacts(0, 0, 2**32 - 1, [report] * 2)
        session.run(0.5)
        assert body(session.server, entity).stats.refusals == {Refusal.MALFORMED: 1}


def test_speed_counts_while_it_is_recent_and_a_teleport_never():
    with Session([car()]) as session:
        driver, entity = drive(session)
        view = body(driver, entity)
        transform = entity.get(NetworkTransformComponent).controller

        def is_accepted(speed):
            before = view.stats.accepted
            view.hit(NOSE, BACK, speed)
            session.run(0.2)
            return view.stats.accepted > before

        transform.teleport((500, 0, 0))
        assert is_accepted(15) and not is_accepted(16)
        # 20 m/s, in the jerks that lost inputs make.
        for _ in range(5):
            transform.translation += (3 * 20 / 30, 0, 0)
            session.step(3)
        assert is_accepted(34.9) and not is_accepted(35.1)
        session.run(2)
        assert not is_accepted(16)
        body(session.server, entity).controller.note_speed(30)
        assert is_accepted(40)


def test_a_veto_that_raises_refuses_and_spares_the_rest_of_the_batch():
    class Faulty(LatticeDeformationComponentController):
        def allow_impact(self, sender, impact):
            return {True: True}[impact.point.x < 0]

    with Session([car(controller=Faulty)], raise_errors=False) as session:
        errors = record(session.server.error)
        driver, entity = drive(session)
        view = body(driver, entity)
        view.hit(NOSE, BACK, 10)
        view.hit(TAIL, FORWARD, 10)
        session.run(0.5)
        assert [type(error) for error in errors] == [KeyError]
        assert (view.stats.accepted, view.stats.rejected, view.pending_count) == (
            1,
            1,
            0,
        )


# Repair, wash, sounds and stats.


def test_repair_and_wash_are_the_servers():
    with Session([car()], latency=0.05) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        for action in view.controller.repair, view.controller.wash:
            with pytest.raises(RoleError, match="runs on the server"):
                action()
        view.hit(NOSE, BACK, 10)
        view.dirt, truth.dirt = 0.7, 0.2
        session.run(0.5)
        assert (view.dirt, truth.dirt) == (0.7, 0.2)
        truth.controller.wash()
        session.run(0.5)
        assert (view.dirt, truth.dirt, view.wash_count) == (0, 0, 1)
        assert is_damaged(view)
        truth.controller.repair()
        session.run(0.5)
        assert not is_damaged(view) and not is_damaged(truth) and view.generation == 1


def test_the_generation_wraps():
    with Session([car()], latency=0.1) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        view.hit(NOSE, BACK, 10)
        session.run(1)
        for repairs in 256, 255:
            for _ in range(repairs):
                truth.controller.repair()
            session.run(1)
            assert not is_damaged(view)
        assert view.generation == 255
        after_repair(session, view, truth)
        session.run(1)
        assert view.generation == 0 and not is_damaged(view)
        assert truth.stats.refusals == {Refusal.GENERATION: 1}
        view.hit(TAIL, FORWARD, 10)
        session.run(1)
        assert is_damaged(truth) and same(view, truth)


@pytest.mark.parametrize("authority", ImpactAuthority)
def test_everyone_hears_a_hit_once_and_a_late_joiner_never(authority):
    conditions = {"latency": 0.1, "loss": 0.2, "duplication": 0.2, "host_plays": True}
    with Session([car(authority=authority)], **conditions) as session:
        driver, entity = drive(session)
        worlds = session.server, driver, watch(session, entity)
        heard = [record(body(world, entity).impacted) for world in worlds]
        for world, sounds in zip(worlds, heard, strict=True):
            assert body(world, entity).hit(NOSE, BACK, 10) == bool(sounds)
        late = session.connect(wait=False)
        session.link(late).partitioned = True
        session.run(2)
        old = []
        late.entity_added.connect(lambda e: body(late, e).impacted.connect(old.append))
        session.link(late).partitioned = False
        session.run(3)
        assert heard == [[Impact(NOSE, BACK, 10, 0)]] * 3
        assert is_damaged(body(late, entity)) and not old


def test_the_stats_line():
    with Session([car()]) as session:
        driver, entity = drive(session)
        view, truth = body(driver, entity), body(session.server, entity)
        view.hit(NOSE, BACK, 10)
        view.hit(NOSE, BACK, 50)
        assert "client view, generation 0, 2 pending, 0 chunks" in view.stats_line()
        session.run(0.5)
        chunks = truth.stats.published
        assert view.stats_line() == (
            f"car 1: client view, generation 0, 0 pending, {chunks} chunks | hits 2, "
            "over budget 0, sent 2, accepted 1, rejected 1, published 0, "
            f"received {chunks}, bad 0, expired 0, parts off sent 0, accepted 0, "
            "rejected 0 | refused: too_fast 1"
        )
        assert truth.stats_line().startswith("car 1: server lattice")
