"""A hook that raises, despawns, kicks or closes tears no tick and leaves nothing rewound."""

import math
from contextlib import suppress

import pytest

from autogen.testing import snapshot
from tests.game.prefabs import record
from tests.runtime.hooks.probes import join, move

ON_SERVER = ["pre_replicate", "replicated", "begin", "end"]
ON_CLIENT = ["replicated", "begin", "end", "save", "restore"]
EVERY_HOOK = [("server", h) for h in ON_SERVER] + [("client", h) for h in ON_CLIENT]


class BoomError(Exception):
    pass


def explode(member):
    raise BoomError


class Match:
    """Has two players who shoot at each other and are corrected, so every hook runs."""

    def __init__(self, kit, session):
        self.kit, self.session, self.server = kit, session, session.server
        self.client, other = join(session), join(session)
        self.worlds = [self.server, self.client, other]
        for owner in (self.client, other, other):
            kit.spawn(self.server, owner=owner)
        self.errors = [record(world.error) for world in self.worlds]
        for world in self.worlds:
            world.context.does["input"] = self.shoot
        self.ticks = record(self.server.after_update)
        self.play(8)

    def shoot(self, member):
        member.world.sync_rewind((0, 0, 0), math.inf)

    def play(self, ticks):
        """Return how many steps raised BoomError."""
        survived = 0
        for _ in range(ticks):
            for entity in self.server.entities.values():
                move(entity, self.server.tick)
                self.kit.controller(self.server, entity).offset += 1
            for entity in self.client.owned:
                self.kit.controller(self.client, entity).wish += 1
            with suppress(BoomError):
                self.session.step()
                survived += 1
        return ticks - survived

    def check(self):
        """Check that hooks came in a legal order, and that those who are left agree."""
        for world in self.worlds:
            begun, gone = set(), set()
            for name, id, _ in world.context.calls:
                assert id not in gone, f"{name} after on_deactivate"
                if name in ("begin", "end"):
                    assert (id in begun) == (name == "end")
                    begun ^= {id}
                elif name == "deactivate":
                    assert id not in begun
                    gone.add(id)
            assert not begun and not world.is_replaying
        self.session.step(6)
        for client in self.session.clients:
            assert settled(client) == settled(self.server)


def settled(world):
    return {
        id: {name: v for name, v in values.items() if not name.endswith(".steps")}
        for id, values in snapshot(world).items()
    }


@pytest.mark.parametrize("raise_errors", [False, True])
@pytest.mark.parametrize(("side", "hook"), EVERY_HOOK)
def test_an_exception_is_reported_and_play_goes_on(kit, side, hook, raise_errors):
    with kit.session(latency=0.04, raise_errors=raise_errors) as session:
        match = Match(kit, session)
        getattr(match, side).context.once(hook, explode)
        assert match.play(4) == raise_errors
        counts = [len(errors) for errors in match.errors]
        assert counts == [side == "server", side == "client", 0]
        assert len(match.ticks) == 12
        match.check()
        assert len(session.clients) == 2


def test_an_exception_that_nobody_handles_is_logged(kit, caplog):
    with kit.session(raise_errors=False) as session:
        kit.spawn(session.server)
        session.server.context.once("pre_replicate", explode)
        session.step()
    assert [entry.exc_info[0] for entry in caplog.records] == [BoomError]


@pytest.mark.parametrize("hook", ["begin", "end"])
def test_between_ticks_a_rewind_hooks_error_is_raised_with_all_ended(kit, hook):
    with kit.session() as session:
        server = session.server
        kit.spawn(server), kit.spawn(server)
        session.step(2)
        server.context.does[hook] = explode
        with pytest.raises(BoomError), server.rewind(1):
            server.sync_rewind((0, 0, 0), 1)
        calls = [call[:2] for call in server.context.take("begin", "end")]
        assert calls == [("begin", 1), ("begin", 2), ("end", 2), ("end", 1)]
        session.step()


def test_a_state_that_could_not_be_saved_is_not_restored(kit):
    with kit.session(latency=0.04, raise_errors=False) as session:
        match = Match(kit, session)
        match.client.context.does["save"] = explode
        match.play(6)
        match.client.context.take()
        corrections = record(match.client.corrected)
        match.play(3)
        assert corrections and not match.client.context.values("restore")


def despawn_it(member):
    member.world.despawn(member.entity)


def despawn_all(member):
    for entity in member.world.entities.values():
        member.world.despawn(entity)


def kick_all(member):
    for connection in list(member.world.connections.values()):
        connection.disconnect()


def close(member):
    member.world.close()


@pytest.mark.parametrize(
    ("side", "hook", "action"),
    [
        *[("client", hook, close) for hook in ON_CLIENT],
        *[
            ("server", hook, action)
            for hook in ON_SERVER
            for action in (despawn_it, despawn_all, kick_all, close)
        ],
    ],
)
def test_a_hook_may_despawn_kick_or_close(kit, side, hook, action):
    with kit.session(latency=0.04) as session:
        match = Match(kit, session)
        world = getattr(match, side)
        world.context.once(hook, action)
        match.play(6)
        assert len(world.entities) == (2 if action is despawn_it else 0)
        match.check()


def test_closing_in_the_save_before_a_predicted_call_skips_the_call(kit):
    with kit.session() as session:
        alice = join(session)
        alice.entity_added.connect(lambda e: e.get(kit.Probe).controller.bump())
        alice.context.once("save", close)
        kit.spawn(session.server, owner=alice)
        session.step(2)
        assert alice.ended and not alice.context.values("bump")
