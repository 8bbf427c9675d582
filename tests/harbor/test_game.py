"""The game's own components, and the stock ones together, on a simulated network."""

import math

import pytest
from harbor import bots, terrain
from harbor.census import census
from harbor.components.ball import BallComponent
from harbor.components.chassis import Chassis
from harbor.components.chat import ChatLog
from harbor.generated.harbor import (
    FULL_TANK,
    MAX_BALLS,
    PickupComponent,
    SailorComponent,
)
from harbor.player import Player
from harbor.prefabs import BUS, CAR, CRATE, PICKUP, PREFABS
from harbor.rules import open_harbor

from autogen.components.deformation import (
    LatticeDeformationComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.components.mounting import MountPhase, RiderComponent
from autogen.components.swimming import SwimEffect, SwimState
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Quaternion
from autogen.testing import Session


@pytest.fixture
def session():
    with Session(PREFABS, latency=0.1, seed=1) as session:
        open_harbor(session.server)
        yield session


def first(world, prefab):
    return world.entities[
        min(id for id, entity in world.entities.items() if entity.prefab is prefab)
    ]


def transform(entity):
    return entity.get(NetworkTransformComponent)


def move(session, entity, x, y, yaw=0.0):
    transform(session.server.entities[entity.id]).controller.teleport(
        (x, y, terrain.ground(x, y)), Quaternion.from_yaw(yaw)
    )


def join(session, x, y, name=""):
    client = session.connect(token=name)
    session.run_until(lambda: Player.of(client))
    player = Player.of(client)
    move(session, player.entity, x, y)
    session.run(0.5)
    return player


def seat(session, player, vehicle, index=0):
    rider = session.server.entities[player.entity.id].get(RiderComponent)
    assert rider.controller.place(vehicle, index) is None
    session.run(0.5)


@pytest.mark.parametrize(("max_rewind", "score"), [(1.0, 1), (0.0, 0)])
def test_the_pistol_hits_a_runner_where_they_were_drawn(max_rewind, score):
    with Session(PREFABS, latency=0.1, max_rewind=max_rewind) as session:
        open_harbor(session.server)
        shooter, runner = join(session, 18, 2), join(session, 12, 8)
        runner.walk(0)
        session.run(1)
        drawn = transform(shooter.world.entities[runner.entity.id]).render_translation
        corrections = shooter.world.stats.corrections
        shooter.pistol.hold(shooter.bearing(drawn), trigger=True)
        session.step()
        shooter.pistol.hold(0, trigger=False)
        assert shooter.pistol.tank == FULL_TANK - 1
        session.run(0.5)
        assert shooter.sailor.score == runner.sailor.soakings == score
        assert shooter.world.stats.corrections == corrections


def test_a_ball_bursts_once_where_it_is_drawn_and_soaks_who_is_near(session):
    thrower, victim = join(session, 10, 8), join(session, 19, 8)
    bursts = []

    @victim.world.entity_added.connect
    def watch(entity):
        entity.get(BallComponent).burst.connect(
            lambda at: bursts.append((at, transform(entity).render_translation))
        )

    thrower.sailor.throw(0)
    assert thrower.sailor.balls == MAX_BALLS - 1
    session.run(3)
    ((landed, drawn),) = bursts
    assert landed.z == terrain.QUAY_HEIGHT and drawn.distance(landed) < 0.01
    assert thrower.sailor.score == victim.sailor.soakings == 1
    assert not list(session.server.each(BallComponent))


def test_a_pickup_refills_one_of_two_and_comes_back(session):
    players = join(session, 20, 8), join(session, 20, 9)
    for player in players:
        for _ in range(MAX_BALLS + 1):
            player.sailor.throw(0)
    session.run(0.5)
    assert len(list(session.server.each(BallComponent))) == 2 * MAX_BALLS
    pickup = first(players[0].world, PICKUP)
    for player in players:
        move(session, player.entity, *transform(pickup).translation[:2])
    session.run(0.5)
    assert sorted(player.sailor.balls for player in players) == [0, MAX_BALLS]
    assert not pickup.get(PickupComponent).available
    session.run(4)
    assert [player.sailor.balls for player in players] == [MAX_BALLS] * 2


def test_chat_reaches_everyone_tidied(session):
    speaker, listener = join(session, 0, 8, "Ann\0" + "é" * 20), join(session, 1, 8)
    for line in (" ahoy\n", "", "é" * 100):
        speaker.say(line)
    session.run(0.5)
    name = "Ann" + "é" * 6
    for player in (speaker, listener):
        heard = list(player.world.service(ChatLog).lines)
        assert heard == [(name, "ahoy"), (name, "é" * 40)]


def test_a_crate_is_pushed_off_the_quay_and_floats(session):
    crate = session.server.spawn(
        CRATE,
        init=lambda e: transform(e).controller.teleport(terrain.on_quay(0, 1)),
    )
    player = join(session, 0, 1.9)
    player.walk(-math.pi / 2)
    session.run(2)
    _, y, z = transform(player.world.entities[crate.id]).translation
    assert y < 0 and -1.1 < z < 0


def test_a_crash_dents_at_once_sheds_a_part_and_is_repaired(session):
    driver, watcher = join(session, 0, 8), join(session, 1, 1)
    car = first(session.server, CAR)
    seat(session, driver, car)
    driver.rider.drive(throttle=1)
    predicted = driver.world.entities[car.id].get(LatticeDeformationComponent)
    session.run_until(lambda: predicted.pending_count)
    assert not car.get(LatticeDeformationComponent).lattice.any()
    driver.rider.drive(brake=1)
    session.run(1)
    parts = watcher.world.entities[car.id].get(VehiclePartsComponent)
    seen = parts.lattice_deformation_component
    assert seen.lattice.any() and (seen.lattice == predicted.lattice).all()
    assert parts.state("bumper") is PartState.DETACHED

    watcher.sailor.repair()
    session.run(0.5)
    assert not seen.lattice.any() and parts.state("bumper") is PartState.ATTACHED


def test_the_servers_bots_ride_crash_shoot_and_drown_for_all_to_see(session):
    company = bots.company(session.server, len(bots.TOURS))
    watcher, phases = session.connect(), set()
    for _ in range(15 * 30):
        session.step()
        for bot in company:
            next(bot)
        phases |= {
            (rider.entity.get(SailorComponent).name, rider.state.phase)
            for rider in watcher.each(RiderComponent)
        }
    seated = {name for name, phase in phases if phase is MountPhase.SEATED}
    assert seated == {"driver", "passenger", "busman"}
    sailors = {sailor.name: sailor for sailor in watcher.each(SailorComponent)}
    assert sailors["gunner"].score > 0 and sailors["diver"].rescues == 1
    assert ("passenger", "That will buff out") in watcher.service(ChatLog).lines


def test_ramming_the_bus_dents_both(session):
    driver = join(session, 0, 1)
    car, bus = first(session.server, CAR), first(session.server, BUS)
    move(session, car, 10, transform(bus).translation.y, math.pi)
    seat(session, driver, car)
    driver.rider.drive(throttle=1)
    session.run(2.5)
    for vehicle in (car, bus):
        body = driver.world.entities[vehicle.id].get(LatticeDeformationComponent)
        assert body.lattice.any()


def test_drive_into_the_sea_get_out_and_swim_while_the_passenger_drowns(session):
    driver, passenger = join(session, 20, 8), join(session, 21, 8)
    for player in (driver, passenger):
        session.link(player.world).set(loss=0.05)
    car = first(session.server, CAR)
    move(session, car, 0, 6, -math.pi / 2)
    car.get(LatticeDeformationComponent).controller.apply_hit((2, 0, 1), (-1, 0, 0), 9)
    seat(session, driver, car)
    seat(session, passenger, car, 1)
    story = []
    passenger.swimmer.effect.connect(story.append)

    driver.rider.drive(throttle=1)
    session.run_until(lambda: SwimState.SUBMERGED in driver.swimmer.state_tags)
    assert car.get(Chassis).is_flooded
    driver.get_in_or_out()
    session.run(1.5)
    assert driver.rider.state.phase is MountPhase.ON_FOOT and car.owner is None
    driver.walk(driver.bearing((18, -1)), up=1)
    session.run_until(lambda: driver.swimmer.state_tags == SwimState.SWIMMING)
    corrections = driver.world.stats.corrections

    session.run_until(lambda: SwimEffect.REVIVED in story)
    session.run(0.5)
    assert passenger.rider.mount is None and passenger.sailor.rescues == 1
    assert passenger.position.z == terrain.QUAY_HEIGHT
    wreck = census(session.server)[car.id]
    assert wreck["dents"] and census(passenger.world)[car.id] == wreck

    session.run_until(lambda: driver.swimmer.state_tags == SwimState.WADING)
    assert driver.world.stats.corrections == corrections
    driver.walk(None)

    session.run_until(lambda: not car.get(Chassis).is_flooded)
    assert not car.get(LatticeDeformationComponent).lattice.any()
