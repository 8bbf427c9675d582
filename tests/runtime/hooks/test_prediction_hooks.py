"""on_save_prediction and on_restore_prediction.

The saved state is a trail of the steps so far, and the property `steps` counts them. So
a restored trail is right if it is the start of the server's, and `steps` long.
"""

import pytest

from autogen.runtime import LocalComponent, PredictionHooks, Prefab
from autogen.testing import Session
from tests.game.generated.lab import Lamp
from tests.game.prefabs import BAD, Transform
from tests.runtime.hooks.probes import join, move


def check_restores(kit, session, client, entity):
    def check(member):
        steps = kit.controller(client, entity).steps
        assert member.trail == kit.trail(session.server, entity)[:steps]
        assert len(member.trail) == steps

    client.context.does["restore"] = check


def start(kit, session):
    alice = join(session)
    entity = kit.spawn(session.server, owner=alice)
    check_restores(kit, session, alice, entity)
    session.run_until(lambda: alice.owned)
    return alice, entity, kit.controller(session.server, entity)


def assert_agreed(kit, session, client, entity):
    mine, servers = kit.trail(client, entity), kit.trail(session.server, entity)
    assert mine[: len(servers)] == servers
    assert len(mine) == kit.controller(client, entity).steps


def test_each_step_is_saved_and_a_right_prediction_restores_nothing(kit):
    with kit.session(latency=0.1) as session:
        spectator = join(session)
        alice, entity, _ = start(kit, session)
        kit.controller(alice, entity).bump()
        session.step()
        assert alice.context.values("save") == [(), (1,), (1, "bump"), (1, "bump", 2)]
        session.run(1)
        assert not alice.context.take("restore")
        for world in (session.server, spectator):
            assert not world.context.take("save", "restore")


def test_a_correction_restores_once_and_saves_each_replayed_step(kit):
    with kit.session(latency=0.1) as session:
        alice, entity, truth = start(kit, session)
        session.run(1)
        truth.offset = 5
        seen = []
        alice.context.does["restore"] = alice.context.does["save"] = lambda _: (
            seen.append((kit.controller(alice, entity).offset, alice.is_replaying))
        )
        while not alice.corrections:
            alice.context.take(), seen.clear()
            session.step()
        replayed = alice.corrections[0].replayed
        names = [name for name, *_ in alice.context.take("restore", "input", "save")]
        assert replayed > 3 and names == [
            "restore",
            *["input", "save"] * (replayed + 1),
        ]
        assert seen == [(5, True)] * (replayed + 1) + [(5, False)]


@pytest.mark.parametrize("link", [{}, {"latency": 0.1}, BAD], ids=str)
def test_repeated_corrections_among_predicted_calls_restore_the_confirmed_state(
    kit, link
):
    with kit.session(seed=2, **link) as session:
        alice, entity, truth = start(kit, session)
        for tick in range(60):
            truth.offset += tick % 5 < 3
            if tick % 4 == 0:
                kit.controller(alice, entity).bump()
            session.step()
        session.run(1)
        assert len(alice.context.values("restore")) == alice.stats.corrections > 10
        assert_agreed(kit, session, alice, entity)


def test_a_correction_before_any_confirmation_restores_the_first_state(kit):
    with kit.session(latency=0.1) as session:
        alice, _, truth = start(kit, session)
        truth.offset = 1
        session.run(1)
        assert alice.context.values("restore") == [()]


@pytest.mark.parametrize("lane", ["to_server", "to_client"])
def test_forgotten_steps_count_only_if_the_server_ran_them(kit, lane):
    with kit.session(latency=0.05) as session:
        alice, _, truth = start(kit, session)
        session.run(1)
        cut = getattr(session.link(alice), lane)
        cut.intercept = lambda datagram: None
        session.run(4.5)
        if lane == "to_client":
            cut.intercept = None
        truth.offset = 1
        session.run(0.5)
        assert alice.context.values("restore")


def test_steps_that_are_confirmed_only_after_they_are_forgotten_stay_in_the_state(kit):
    with kit.session(latency=0.05) as session:
        alice, entity, _ = start(kit, session)
        session.run(1)
        del alice.context.does["restore"]
        session.link(alice).to_client.set(latency=4.3)
        session.run(5)
        assert alice.context.values("restore")
        made = kit.controller(alice, entity).made
        assert kit.trail(alice, entity) == (*range(1, made + 1),)


def test_a_forgotten_call_that_never_ran_is_undone(kit):
    with kit.session(latency=0.05) as session:
        alice, entity, truth = start(kit, session)
        session.run(1)
        session.link(alice).to_server.intercept = lambda datagram: None
        kit.controller(alice, entity).bump()
        session.run(4.5)
        truth.offset = 1
        session.run(0.5)
        assert "bump" not in kit.trail(alice, entity)


def test_without_inputs_only_an_unconfirmed_call_is_undone():
    class Switch(LocalComponent, PredictionHooks):
        def on_save_prediction(self):
            return self.entity.get(Lamp).lit

        def on_restore_prediction(self, state):
            restored.append(state)

    restored = []
    with Session([Prefab("lamp", Transform, Lamp, Switch)], latency=0.05) as session:
        alice = join(session)
        truth = session.server.spawn("lamp", owner=alice.id).get(Lamp).controller
        session.run(1)
        truth.lit = True
        session.run(1)
        mine = alice.owned[0].get(Lamp).controller
        assert mine.lit and restored == []

        session.link(alice).to_server.intercept = lambda datagram: None
        mine.flick()
        session.run(4.5)  # The call is lost, and its step is forgotten.
        move(truth.entity, 1)
        session.run(1)
        assert mine.lit and restored == [True]


def test_a_call_during_activation_saves_only_what_is_active(kit):
    class Early(LocalComponent):
        def on_activate(self, migrating):
            if self.is_autonomous:
                self.entity.get(kit.Probe).controller.bump()

    class Late(kit.Local):
        def on_activate(self, migrating):
            self.ready = "late"

        def on_save_prediction(self):
            return self.ready

        def on_restore_prediction(self, state):
            restored.append(state)

    restored = []
    prefab = Prefab("early", Transform, *kit.parts, Early, Late)
    with kit.session(prefab, latency=0.1) as session:
        alice = join(session)
        entity = session.server.spawn(prefab, owner=alice.id)
        session.step(2)
        kit.controller(session.server, entity).offset = 1
        session.run(1)
        assert restored == ["late"]


@pytest.mark.parametrize("in_replay", [False, True])
def test_a_predicted_call_from_the_save_hook_keeps_the_steps_in_order(kit, in_replay):
    with kit.session(latency=0.1) as session:
        alice, entity, truth = start(kit, session)
        session.run(1)
        log, mine = alice.context, kit.controller(alice, entity)

        def bump_in_next_save(member=None):
            log.once("save", lambda _: mine.bump())

        if in_replay:
            log.once("restore", bump_in_next_save)
        else:
            bump_in_next_save()
        truth.offset = 1
        session.run(1)
        assert len(alice.corrections) == 1
        assert kit.trail(session.server, entity).count("bump") == (not in_replay)
        assert_agreed(kit, session, alice, entity)


def test_a_new_owner_saves_and_the_old_one_stops(kit):
    with kit.session(latency=0.05) as session:
        bob = join(session)
        alice, entity, truth = start(kit, session)
        session.server.set_owner(entity, bob.id)
        session.run(1)
        alice.context.take()
        truth.offset = 1
        session.run(1)
        assert not alice.context.take("save", "restore")
        [state] = bob.context.values("restore")
        assert state == (*range(1, len(state) + 1),) != ()
