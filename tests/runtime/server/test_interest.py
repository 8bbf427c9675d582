import math
from random import Random

import pytest

from autogen.runtime import Prefab, Removal
from tests.game.prefabs import (
    BAD,
    BOOK,
    CRATE,
    PLAYER,
    ROCK,
    Ledger,
    Transform,
    at,
    capture,
    join,
    on,
    play,
    record,
)


def test_a_client_has_all_within_the_radius_and_nothing_beyond_twice_that():
    random = Random(1)
    with play(interest_radius=20) as session:
        server, client = session.server, join(session)
        eye = server.spawn(ROCK, owner=client.id)
        rocks = [
            eye,
            *[
                server.spawn(
                    ROCK, init=at(random.uniform(-60, 60), random.uniform(-60, 60), 0)
                )
                for _ in range(150)
            ],
        ]
        for _ in range(100):
            for rock in rocks:
                rock.get(Transform).controller.translation += (
                    random.uniform(-2, 2),
                    random.uniform(-2, 2),
                    0,
                )
            session.step()
            for rock in rocks:
                position = rock.get(Transform).translation
                distance = math.dist(position, eye.get(Transform).translation)
                if rock.id in client.entities:
                    assert distance < 40
                    assert on(client, rock, Transform).translation == pytest.approx(
                        position, abs=1e-4
                    )
                else:
                    assert distance > 20


def test_viewpoints_and_the_always_relevant():
    beacon = Prefab("beacon", Transform, always_relevant=True)
    with play(beacon, interest_radius=10) as session:
        server, client = session.server, join(session)
        far = [
            server.spawn(prefab, init=at(500, 0, 0)) for prefab in (ROCK, ROCK, beacon)
        ]
        placeless = server.spawn(BOOK)
        removed = record(client.entity_removed)
        session.step()
        assert set(client.entities) == {far[2].id, placeless.id}
        server.connections[client.id].viewpoint = (495, 0, 0)
        session.step()
        assert len(client.entities) == 4
        server.connections[client.id].viewpoint = None
        far[1].always_relevant = True
        session.step()
        assert [(entity.id, why) for entity, why in removed] == [
            (far[0].id, Removal.OUT_OF_INTEREST)
        ]


def test_a_child_is_relevant_where_its_parent_is():
    with play(interest_radius=10) as session:
        server, client = session.server, join(session)
        server.connections[client.id].viewpoint = (0, 0, 0)
        car, rider = server.spawn(ROCK), server.spawn(ROCK)
        rider.get(Transform).controller.attach(car)
        for x, count in [(0, 2), (300, 0), (3, 2)]:
            car.get(Transform).controller.translation = (x, 0, 0)
            session.step(2)
            assert len(client.entities) == count


def test_an_entity_on_a_border_does_not_flicker():
    with play(interest_radius=10) as session:
        server, client = session.server, join(session)
        server.connections[client.id].viewpoint = (0, 0, 0)
        rock = server.spawn(ROCK, init=at(14.9, 0, 0))
        added = record(client.entity_added)
        for tick in range(20):
            session.step()
            rock.get(Transform).controller.translation = (15.1 - tick % 2 * 0.2, 0, 0)
        assert len(added) == 1


def test_each_players_filter_is_their_own_and_leaks_nothing():
    with play(**BAD) as session:
        server, clients = session.server, join(session, 3)
        entity = server.spawn(PLAYER, owner=clients[0].id)
        neighbour = server.spawn(CRATE)
        hidden = {clients[0].id}
        for connection in server.connections.values():
            connection.filter = (
                lambda e, id=connection.id: e is neighbour or id not in hidden
            )
        wires = [capture(session.link(client).to_client) for client in clients]
        for round, blind in enumerate([1, 2, 1, 2]):
            hidden = {clients[0].id, clients[blind].id}
            wires[blind].clear()
            for tick in range(90):
                entity.get(Ledger).controller.label = f"round-{round}"
                for each in (entity, neighbour):
                    each.get(Ledger).controller.level = tick
                session.step()
            assert entity.id not in clients[blind].entities
            assert f"round-{round}".encode() not in b"".join(wires[blind])
            assert on(clients[blind], neighbour, Ledger).level > 60
            for sighted in (0, 3 - blind):
                assert on(clients[sighted], entity, Ledger).label == f"round-{round}"


def crowd(session, count):
    rocks = [session.server.spawn(ROCK, init=at(0, index, 0)) for index in range(count)]

    @session.server.before_tick.connect
    def move(dt):
        for index, rock in enumerate(rocks):
            rock.get(Transform).controller.translation = (
                session.server.tick / 1000,
                index,
                0,
            )

    return rocks


def ages(session, client, rocks):
    return [
        session.server.tick - round(on(client, r, Transform).translation.x * 1000)
        for r in rocks
    ]


def test_a_tight_budget_is_kept_and_starves_nothing():
    with play(bytes_per_second=12_000) as session:
        client = join(session)
        session.server.connections[client.id].viewpoint = (0, 0, 0)
        rocks = crowd(session, 150)
        rocks[-1].priority = 50
        session.run(3)
        stats = session.server.connections[client.id].stats
        before, samples = stats.bytes_sent, []
        for _ in range(150):
            session.step()
            samples.append(ages(session, client, rocks))
        assert 10_000 < (stats.bytes_sent - before) / 5 < 12_200
        worst = [max(column) for column in zip(*samples, strict=True)]
        assert max(worst) < 30
        assert worst[-1] < worst[0] < worst[-2], "priority, then nearness"


def test_the_budget_backs_off_at_a_bottleneck_and_recovers():
    with play(latency=0.03) as session:
        client = join(session)
        rocks = crowd(session, 200)
        session.run(2)
        stats = session.server.connections[client.id].stats
        session.link(client).to_client.set(bandwidth=40_000)
        session.run(8)
        lost, sent = stats.packets_lost, stats.packets_sent
        session.run(5)
        assert stats.budget < 70_000
        assert (stats.packets_lost - lost) / (stats.packets_sent - sent) < 0.15
        session.link(client).to_client.set(bandwidth=None)
        session.run(8)
        assert max(ages(session, client, rocks)) <= 2


def test_light_random_loss_is_not_taken_for_congestion():
    with play(latency=0.05, jitter=0.02, loss=0.1) as session:
        client = join(session)
        crowd(session, 200)
        session.run(10)
        assert session.server.connections[client.id].stats.budget > 150_000
        assert not client.stats.drops


def test_a_filter_never_hides_what_is_attached_to_the_players_own():
    with play() as session:
        server, client = session.server, join(session)
        car, rider, _ = (
            server.spawn(ROCK, owner=client.id),
            server.spawn(ROCK),
            server.spawn(ROCK),
        )
        rider.get(Transform).controller.attach(car)
        server.connections[client.id].filter = lambda entity: False
        session.step(2)
        assert set(client.entities) == {car.id, rider.id}
