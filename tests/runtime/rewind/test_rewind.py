from enum import IntFlag
from random import Random

import pytest

from autogen.runtime import Prefab, Server, Vector3, v1
from autogen.runtime.rewind.snapshots import compile_codec
from tests.game.behaviour import MoverController
from tests.game.generated.lab import Health, Item, Mover, Team
from tests.game.prefabs import (
    CRATE,
    PLAYER,
    PREFABS,
    ROCK,
    Transform,
    at,
    join,
    on,
    play,
)


@pytest.fixture
def server():
    return Server(PREFABS, raise_errors=True)


@pytest.fixture
def health(server):
    return server.spawn(CRATE).get(Health)


def step(server, ticks=1):
    for _ in range(ticks):
        server.update(server.dt)


def read_at(health, name, tick):
    with health.world.rewind(tick):
        value = getattr(health, name)
        return list(value) if name in ("marks", "grid") else value


def test_every_tick_of_the_last_128_can_be_read(server, health):
    for tick in range(1, 301):
        health.controller.count = tick
        health.controller.held = Item(tick)
        step(server)
    for tick in range(300 - 128, 301):
        assert (
            read_at(health, "count", tick) == read_at(health, "held", tick).kind == tick
        )
    for tick in (300 - 129, 302):
        with pytest.raises(ValueError, match="history reaches back 128"):
            server.rewind(tick)


@pytest.mark.parametrize("rest", [30, 1000])
def test_a_value_at_rest_keeps_its_past(server, health, rest):
    health.controller.count = 1
    step(server, rest)
    health.controller.count = 2
    step(server, 2)
    assert [read_at(health, "count", rest + n) for n in (-29, 0, 1, 2)] == [1, 1, 2, 2]


def test_containers_rewind_with_their_length(server, health):
    controller = health.controller
    for index in range(7):
        controller.marks.append(index)
        controller.grid[index] = index
        step(server)
    controller.marks.pop()
    step(server)
    controller.marks.clear()
    step(server, 2)
    for tick in range(1, 8):
        assert read_at(health, "marks", tick) == list(range(tick))
        assert read_at(health, "grid", tick) == [i * (i < tick) for i in range(7)]
    assert [len(read_at(health, "marks", tick)) for tick in (8, 9, 10)] == [6, 0, 0]


def test_a_fraction_blends_floats_and_steps_the_rest(server, health):
    step(server)
    health.controller.hit_points, health.controller.count = 0, 8
    step(server)
    assert (read_at(health, "hit_points", 1.25), read_at(health, "count", 1.75)) == (
        75,
        0,
    )


def test_controllers_and_other_properties_stay_in_the_present(server, health):
    step(server)
    health.controller.hit_points, health.controller.glow = 50, 1
    step(server)
    with server.rewind(1):
        health.controller.hit_points -= 10
        assert (health.hit_points, health.controller.hit_points, health.glow) == (
            100,
            40,
            1,
        )
        with server.rewind(None):
            assert health.hit_points == 40
        assert health.hit_points == 100
    assert read_at(health, "hit_points", 2) == 50


def test_near_agrees_with_measuring_every_entity(server):
    random = Random(3)
    rocks = [
        server.spawn(ROCK, init=at(random.uniform(-60, 60), 0, 0)).get(Transform)
        for _ in range(40)
    ]
    rocks[0].controller.attach(rocks[1].entity)
    hits = 0
    for tick in range(200):
        for _ in range(2):
            for rock in random.sample(rocks, 10):
                jump = random.choice([3, 3, 12, 70])
                move = Vector3(
                    random.uniform(-jump, jump), random.uniform(-jump, jump), 1
                )
                rock.controller.translation = rock.translation * 0.9 + move
            if tick > 50:
                moment = random.choice(
                    [None, tick - random.uniform(0, min(tick - 1, 127))]
                )
                with server.rewind(moment):
                    point = random.choice(rocks).world_translation + Vector3(1, 1, 0)
                    distances = {
                        r.entity: r.world_translation.distance(point) for r in rocks
                    }
                    expected = sorted(
                        (e for e, d in distances.items() if d <= 6), key=distances.get
                    )
                    assert server.near(point, 6) == expected
                    hits += len(expected)
        step(server)
    assert hits > 300


def test_near_leaves_out_what_was_not_yet_spawned(server):
    step(server, 5)
    rock = server.spawn(ROCK)
    step(server)
    assert server.near((0, 0), 1) == [rock]
    with server.rewind(3):
        assert server.near((0, 0), 1) == []


def shoot_at_a_runner(shooters, **options):
    with play(latency=0.1, **options) as session:
        server, clients = session.server, [join(session) for _ in range(shooters)]
        target = server.spawn(CRATE, init=at(0, 20, 0))
        transform = target.get(Transform).controller
        server.before_tick.connect(
            lambda dt: setattr(
                transform, "translation", transform.translation + Vector3(8 * dt)
            )
        )
        for client in clients:
            server.spawn(PLAYER, owner=client.id)
        session.run(3)
        for client in clients:
            gun = client.owned[0].get(Mover).controller

            def aim(dt, gun=gun, client=client):
                del gun.create_input
                gun.shot = on(client, target, Transform).render_translation
                return gun.create_input(dt)

            gun.create_input = aim
        session.run(1)
        return target.get(Health).hit_points


def test_a_shot_at_what_the_shooter_saw_hits_and_two_both_count():
    assert shoot_at_a_runner(1, jitter=0.02, loss=0.1) == 90
    assert shoot_at_a_runner(2) == 80


def test_the_same_shot_misses_with_rewind_off():
    assert shoot_at_a_runner(1, max_rewind=0) == 100


class Watcher(MoverController):
    def process_input(self, input, dt):
        super().process_input(input, dt)
        mine, theirs = (h.count for h in self.world.each(Health))
        self.world.context.append((mine, theirs))


def test_a_senders_own_entities_are_not_rewound():
    watcher = Prefab("watcher", Transform, Health, Mover.configure(controller=Watcher))
    with play(watcher, latency=0.1) as session:
        server, client = session.server, join(session)
        entities = [server.spawn(watcher, owner=client.id), server.spawn(CRATE)]
        for tick in range(60):
            for entity in entities:
                entity.get(Health).controller.count = tick
            session.step()
        mine, theirs = server.context[-1]
        assert mine == 59
        assert 6 <= mine - theirs <= 10
        assert (
            theirs == client.context[len(server.context) - 1][1]
        ), "the owner saw the same"


def test_a_past_enum_and_flags_keep_their_types():
    Buffs = IntFlag("Buffs", "HASTE SHIELD")
    pack, unpack, since = compile_codec([v1.EnumOf(Team), v1.FlagsOf(Buffs)])
    values = [list(Team)[-1], Buffs.HASTE | Buffs.SHIELD, 1, 7]
    snapshot = pack(values)
    assert isinstance(snapshot, bytes) and since(snapshot) == 7
    assert unpack(snapshot) == values
    assert [type(value) for value in unpack(snapshot)[:2]] == [Team, Buffs]


def test_the_past_is_kept_exactly_and_numbers_alone_are_hidden_from_the_collector():
    with play() as session:
        rock, crate = session.server.spawn(ROCK), session.server.spawn(CRATE)
        for entity in (rock, crate):
            transform = entity.get(Transform)
            transform.controller.teleport((0.1, 1e-300, 3e38))
            transform.controller.scale = 1 / 3
            session.step()
            then = session.server.tick
            transform.controller.teleport((0, 0, 0))
            transform.controller.scale = 1.0
            session.step()
            with session.server.rewind(then):
                assert transform.translation == (0.1, 1e-300, 3e38)
                assert (transform.scale, transform.reset_count) == (1 / 3, 1)
                assert transform.parent_entity_id == 2**64 - 1
        assert not rock._state.history.others
