"""A car that is mounted, driven into a wall and dented by its own physics."""

import pytest

from autogen.components.deformation import (
    Deformable,
    HistoryDeformationComponent,
    ImpactAuthority,
    LatticeDeformationComponent,
)
from autogen.components.mounting import MountPhase, VehicleModel
from autogen.runtime import LocalComponent, Vector3
from tests.components.deformation.helpers import (
    BACK,
    NOSE,
    body,
    is_damaged,
    record,
    same,
    watch,
)
from tests.components.mounting.helpers import (
    CAR_SEATS,
    Street,
    copy,
    transform,
    vehicle,
)

WALL = 30
PREDICTED = LatticeDeformationComponent.configure(
    authority=ImpactAuthority.OWNING_CLIENT
)
BODIES = pytest.mark.parametrize(
    "kind",
    [PREDICTED, LatticeDeformationComponent, HistoryDeformationComponent],
    ids=["owning client", "server", "history"],
)


class Physics(LocalComponent, VehicleModel):
    def __init__(self):
        self.replayed_crashes = 0

    def step(self, vehicle, motion, controls, dt):
        moved = super().step(vehicle, motion, controls, dt)
        if moved.translation.x <= WALL:
            return moved
        if moved.velocity.x > 10:
            self.replayed_crashes += vehicle.controller.is_replaying
            self.entity.get(Deformable).hit(NOSE, BACK, moved.velocity.x)
        return motion._replace(velocity=Vector3())


def set_off(street):
    entity = street.put("wreck")
    rider = street.join()
    street.board(rider, entity, 0)
    rider.drive(throttle=1)
    return rider, entity


@BODIES
def test_a_crash_dents_once_and_the_dent_outlasts_the_driver(kind):
    with Street(vehicle("wreck", CAR_SEATS, kind, Physics)) as street:
        rider, entity = set_off(street)
        worlds = street.server, rider.world, watch(street, entity)
        truth, *views = bodies = [body(world, entity) for world in worlds]
        heard = [record(each.impacted) for each in bodies]
        street.run(5)
        assert [len(sounds) for sounds in heard] == [1, 1, 1]
        # Only the speed that the server measured makes this crash plausible.
        assert heard[0][0].speed > truth.ram_allowance
        assert is_damaged(truth) and same(truth, *views)

        rider.request_dismount()
        street.run_until(lambda: rider.state.phase is MountPhase.ON_FOOT)
        assert truth.hit((0, 1, 0.6), (0, -1, 0), 10)
        street.run(2)
        assert same(truth, *views, body(watch(street, entity), entity))
        assert not truth.stats.refusals


@pytest.mark.parametrize("kind", [PREDICTED, HistoryDeformationComponent])
def test_a_crash_met_again_in_a_replay_is_not_reported(kind):
    prefab = vehicle("wreck", CAR_SEATS, kind, Physics)
    with Street(prefab, latency=0.15, jitter=0, loss=0) as street:
        rider, entity = set_off(street)
        view = body(rider.world, entity)
        street.run_until(lambda: view.stats.hits)
        # The server's car has yet to reach the wall, so the driver must crash again.
        transform(entity).controller.translation += (0, 0.5, 0)
        street.run(2)
        assert copy(rider.world, entity).get(Physics).replayed_crashes
        assert view.stats.hits == body(street.server, entity).stats.accepted == 1


@pytest.mark.parametrize("kind", [PREDICTED, HistoryDeformationComponent])
def test_hits_that_wait_are_sent_before_a_request_to_get_out(kind):
    with Street(vehicle("wreck", CAR_SEATS, kind), loss=0) as street:
        rider, entity = set_off(street)
        street.run(1)
        view, truth = body(rider.world, entity), body(street.server, entity)
        count = view.max_reports_per_batch + 1
        for _ in range(count):
            assert view.hit(NOSE, BACK, 8)
        assert rider.request_dismount() is None
        street.run(1.5)
        assert truth.stats.accepted == count
        assert is_damaged(truth) and same(truth, view)
