"""What `Deformable` promises of both systems."""

import pytest

from autogen.components.deformation import (
    HistoryDeformationComponent,
    LatticeDeformationComponent,
    Refusal,
)
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.components.deformation.helpers import (
    BACK,
    NOSE,
    body,
    is_damaged,
    record,
    watch,
)


@pytest.fixture(params=[LatticeDeformationComponent, HistoryDeformationComponent])
def session(request):
    with Session([Prefab("car", request.param)]) as session:
        yield session


@pytest.fixture
def truth(session):
    return body(session.server, session.server.spawn("car"))


def test_the_damage_is_gone_when_a_repair_is_announced(session, truth):
    view, seen = body(watch(session, truth.entity), truth.entity), []
    truth.hit(NOSE, BACK, 10)
    session.run_until(lambda: is_damaged(view))
    view.generation_changed.connect(lambda _: seen.append(is_damaged(view)))
    truth.controller.repair()
    session.run(0.5)
    assert seen == [False]


def test_a_resting_contact_needs_no_direction(truth):
    assert not truth.hit(NOSE, (0, 0, 0), 0)
    with pytest.raises(ValueError, match="direction must not be zero"):
        truth.hit(NOSE, (0, 0, 0), 10)


def test_the_server_counts_its_own_hits_that_miss_the_body(truth):
    heard, revision = record(truth.impacted), truth.revision
    assert not truth.hit((100, 0, 0.6), BACK, 10)
    assert not truth.controller.apply_hit((3.01, 0, 0.6), BACK, 10)
    assert truth.stats.refusals == {Refusal.OUTSIDE: 2}
    assert not heard and truth.revision == revision
    assert truth.controller.apply_hit((2.5, 0, 0.6), BACK, 10) and is_damaged(truth)


def test_a_blast_may_go_on_after_a_total_loss(session, truth):
    controller = truth.controller
    truth.impacted.connect(lambda _: session.server.despawn(truth.entity))
    assert [controller.apply_hit(NOSE, BACK, 10) for _ in range(2)] == [True, False]
