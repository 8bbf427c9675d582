"""Boarding, standing on and leaving a platform that moves or turns."""

from itertools import pairwise

import pytest

from autogen.components.swimming import CharacterComponent, CharacterComponentController
from autogen.components.transform import NetworkTransformComponent as Place
from autogen.runtime import Prefab, Quaternion
from autogen.testing import Session


class Boarding(CharacterComponentController):
    """Steps on to the deck, or off it, with a jump."""

    def process_input(self, input, dt):
        place = self.network_transform_controller
        if input.jump and self.entity.get(Place).parent:
            place.detach()
        elif input.jump:
            entities = self.world.entities.values()
            place.attach(next(each for each in entities if each.prefab is DECK))


DECK = Prefab("deck", Place)
PLAYER = Prefab(
    "player",
    Place.configure(translation=(0, 5, 0)),
    CharacterComponent.configure(controller=Boarding),
)


@pytest.mark.parametrize(("speed", "turn"), [(10, 0), (0, 1)], ids=["moves", "turns"])
def test_a_player_boards_and_leaves_where_they_saw_it(speed, turn):
    with Session([PLAYER, DECK], latency=0.1, seed=1) as session:
        owner, spectator = session.connect(), session.connect()
        player = session.server.spawn(PLAYER, owner=owner.id)
        deck = session.server.spawn(DECK)

        @session.server.before_tick.connect
        def move(dt):
            place = deck.get(Place).controller
            place.translation += (speed * dt, 0, 0)
            place.rotation = Quaternion.from_yaw(turn * dt) * place.rotation

        def drawn(client, entity):
            return client.entities[entity.id].get(Place).render_transform

        def film(frames):
            for _ in range(frames):
                session.frame(1 / 60)
                for client, path in paths.items():
                    path.append(drawn(client, player))

        def on_deck(client):
            return (drawn(client, deck).inverse() * drawn(client, player)).translation

        session.run(1)
        controller = owner.entities[player.id].get(CharacterComponent).controller
        paths = {owner: [], spectator: []}
        film(2)
        stepped_on = on_deck(owner)
        controller.steer(jump=True)
        controller.steer()
        film(90)
        assert player.get(Place).translation.distance(stepped_on) < 0.5
        for client in paths:
            assert on_deck(client).distance(player.get(Place).translation) < 1e-4

        stepped_off = paths[owner][-1].translation
        controller.steer(jump=True)
        controller.steer()
        film(90)
        real = player.get(Place).translation
        assert real.distance(stepped_off) < 0.5
        assert owner.stats.corrections == 0
        for path in paths.values():
            assert path[-1].translation.distance(real) < 1e-4
            for a, b in pairwise(path):
                assert a.translation.distance(b.translation) < 0.3
                assert abs((a.rotation.inverse() * b.rotation).yaw()) < 0.04


@pytest.mark.parametrize("how", ["teleported", "out of sight"])
def test_a_change_of_parent_is_not_blended_when(how):
    with Session([PLAYER, DECK], seed=1) as session:
        client = session.connect()
        crate, deck = session.server.spawn(DECK), session.server.spawn(DECK)
        session.run(0.5)
        seen, place = client.entities[crate.id].get(Place), crate.get(Place).controller
        assert seen.render_translation.x == 0
        place.attach(deck)
        if how == "teleported":
            place.teleport((50, 0, 0))
        else:
            place.translation = 50, 0, 0
            session.run(1)
        path = set()
        for _ in range(30):
            session.frame(1 / 60)
            path.add(seen.render_translation.x)
        assert path - {0} == {50}
