"""The stock components in a playback, where time can go back."""

from io import BytesIO
from random import Random

import pytest

from autogen.components.deformation import (
    BreakableComponent,
    Deformable,
    FelledTreesComponent,
    HistoryDeformationComponent,
    ImpactAuthority,
    LatticeDeformationComponent,
)
from autogen.components.mounting import RiderComponent
from autogen.components.swimming import (
    SwimEffect,
    SwimmingComponent,
    WaterBodyComponent,
)
from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Playback, Prefab, Server
from autogen.testing import Session
from tests.components.mounting.helpers import CAR, LEFT_DOOR, PERSON, Street
from tests.game.prefabs import at, record

HIT = (2.2, 0, 0.6), (-1, 0, 0), 12


@pytest.mark.parametrize(
    "kind", [HistoryDeformationComponent, LatticeDeformationComponent]
)
def test_a_seek_gives_the_dents_of_its_moment(kind):
    prefabs, file, shapes = [Prefab("car", Transform, kind)], BytesIO(), {}
    with Server(prefabs, record=file) as server:
        body = server.spawn("car").get(Deformable)
        for action in "nhhrhh":
            if action == "h":
                assert body.controller.apply_hit(*HIT)
            elif action == "r":
                body.controller.repair()
            server.update(1)
            shapes[server.time - 0.2] = body.lattice.tobytes()
    assert len(set(shapes.values())) == 3
    playback, times = Playback(prefabs, file, raise_errors=True), list(shapes)
    for index in 5, 4, 2, 1, 0, 2, 3, 1, 5, 0:
        playback.seek(times[index])
        playback.update(0)
        assert (
            playback.entities[1].get(Deformable).lattice.tobytes()
            == shapes[times[index]]
        )


def test_a_seek_puts_a_rider_where_playing_does_once_nothing_is_smoothed():
    with Street(loss=0, jitter=0) as street:
        car, client = street.put(CAR), street.connect(record=(file := BytesIO()))
        person = street.put(PERSON, LEFT_DOOR, client.id)
        street.run(1)
        rider = client.entities[person.id].get(RiderComponent)
        changes = []
        rider.server_state_changed.connect(lambda _: changes.append(street.server.time))
        street.board(rider, car, 0)
        rider.drive(throttle=1)
        street.run(2)
        rider.request_dismount()
        street.run(3)
    played, sought = (Playback([PERSON, CAR], file, raise_errors=True) for _ in "12")

    def place(playback):
        return [each.pose.translation for each in playback.each(RiderComponent)]

    random, compared = Random(1), set()
    while played.time < played.end:
        played.update(0.1)
        sought.seek(random.uniform(sought.start, sought.end))
        place(sought)
        sought.seek(played.time)
        pairs = list(zip(place(played), place(sought), strict=True))
        if pairs and not any(-0.2 < played.time - each < 0.8 for each in changes):
            assert pairs[0][0].distance(pairs[0][1]) < 0.01
            compared.add(round(pairs[0][0].x))
    assert len(compared) > 5


def test_scenery_breaks_again_after_a_seek_back():
    prefabs = [Prefab("yard", Transform, BreakableComponent, FelledTreesComponent)]
    with Server(prefabs, record=(file := BytesIO())) as server:
        yard = server.spawn("yard")
        server.update(1)
        yard.get(BreakableComponent).controller.break_unit(0)
        yard.get(FelledTreesComponent).controller.fell(0, (1, 0, 0))
        server.update(1)
    playback = Playback(prefabs, file, raise_errors=True)
    playback.update(0)
    [fence], [wood] = map(playback.each, (BreakableComponent, FelledTreesComponent))
    breaks, falls = record(fence.unit_broken), record(wood.tree_felled)
    for times in 1, 2:
        playback.seek(0)
        assert wood.fall_progress(0) == 0
        playback.update(2)
        assert len(breaks) == len(falls) == times


def test_a_swimmer_drowns_again_after_a_seek_back():
    lungs = SwimmingComponent.configure(breath_seconds=1, drown_seconds=1)
    prefabs = [Prefab("sea", WaterBodyComponent), Prefab("diver", Transform, lungs)]
    with Server(prefabs, record=(file := BytesIO())) as server:
        server.spawn("sea"), server.spawn("diver", init=at(0, 0, -5))
        server.update(3)
    playback = Playback(prefabs, file, raise_errors=True)
    playback.update(0.2)
    effects = record(playback.entities[2].get(SwimmingComponent).effect)
    playback.update(3)
    first, effects[:] = effects.copy(), []
    playback.seek(playback.start + 0.2)
    playback.update(3)
    assert effects == first and SwimEffect.DROWNED in first


def test_a_games_swimmer_needs_nothing_for_playback():
    class Diver(SwimmingComponent):
        def on_activate(self, migrating):
            self._last_tick = "mine"

    prefabs = [Prefab("sea", WaterBodyComponent), Prefab("diver", Transform, Diver)]
    with Session(prefabs) as session:
        client = session.connect()
        session.server.spawn("sea"), session.server.spawn("diver")
        session.run(0.5)
        assert client.entities[2].get(Diver)._last_tick == "mine"


def test_the_recorders_own_impacts_are_shown():
    body = LatticeDeformationComponent.configure(
        authority=ImpactAuthority.OWNING_CLIENT
    )
    prefabs, file = [Prefab("car", Transform, body)], BytesIO()
    with Session(prefabs) as session:
        client = session.connect(record=file)
        session.server.spawn("car", owner=client.id)
        session.run(1)
        assert client.entities[1].get(Deformable).hit(*HIT)
        session.run(1)
    playback = Playback(prefabs, file, raise_errors=True)
    playback.update(0.5)
    impacts = record(playback.entities[1].get(Deformable).impacted)
    playback.update(2)
    assert len(impacts) == 1
