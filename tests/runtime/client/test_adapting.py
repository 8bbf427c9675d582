"""A client plays on a server of another build, or is told why it cannot."""

import logging
import zlib

import pytest

from autogen.runtime import (
    Cause,
    Client,
    ConnectError,
    Prefab,
    PrefabError,
    Server,
    Validated,
    limits,
)
from autogen.testing import Session
from autogen.transport import connect, listen
from tests.cluster.waiting import wait_for
from tests.game.builds import (
    archetype,
    build,
    element,
    enum,
    field,
    net_input,
    param,
    prop,
    rpc,
    struct,
)
from tests.game.prefabs import BAD, capture, on, record

OMITTED = 'OmitFromClientServerVersionHandshake="true"'
PREDICTED = {"IsPredictable": "true"}


def box(body, types=""):
    game = build(types, Box=body)
    return game, Prefab("box", game.Box)


def patched(server, client, versions=(2, 1), **options):
    session = Session(server, version=versions[0], **options)
    return session, session.connect(prefabs=client, version=versions[1])


def refusal(server, client, versions=(2, 1), **options):
    with pytest.raises(ConnectError) as caught:
        patched(server, client, versions, **options)
    assert caught.value.disconnect.cause is Cause.MISMATCH
    return caught.value.disconnect


def runner(game, *more, **settings):
    """Return a prefab that is moved by whatever inputs and settings its build has."""

    class Legs(game.RunnerController):
        def create_input(self, dt):
            return game.RunnerInput(push=0.7)

        def process_input(self, input, dt):
            self.place += self.speed * input.push * getattr(input, "gear", 1) * dt
            if hasattr(self, "stamina"):
                self.stamina -= dt

        def predict_leap(self, length, *more):
            self.place += length

        def handle_leap(self, sender, length, *more):
            self.place += length
            self.entity.world.context.append(more)

    return Prefab("runner", *more, game.Runner.configure(controller=Legs, **settings))


OLD_RUNNER = (
    archetype("Speed", Init="4.1")
    + prop("Stamina", Init="9", **PREDICTED)
    + prop("Place", **PREDICTED)
    + net_input("Push")
    + rpc("Wave")
    + rpc("Leap", param("Length"))
)
NEW_RUNNER = (
    archetype("Grip")
    + archetype("Speed", Init="4.1")
    + prop("Place", **PREDICTED)
    + prop("Mood", "string")
    + net_input("Gear", "uint8", Init="1")
    + net_input("Push")
    + rpc("Leap", param("Length"), param("Style", "uint8", DefaultValue="7"))
)


@pytest.mark.parametrize("client_is_older", [True, False])
def test_prediction_rpcs_and_inputs_work_across_a_patch(client_is_older):
    old, new = build(Runner=OLD_RUNNER), build(Runner=NEW_RUNNER, Hat=prop("Size"))
    if client_is_older:
        games, ours, theirs = (new, old), runner(new, new.Hat, speed=5.3), runner(old)
    else:
        games, ours, theirs = (old, new), runner(old, speed=5.3), runner(new, new.Hat)
    session, client = patched([ours], [theirs], latency=0.05, context=[])
    entity = session.server.spawn(ours, owner=client.id)
    session.run(1)
    mine, truth = on(client, entity, games[1].Runner), entity.get(games[0].Runner)
    before = mine.place
    mine.controller.leap(100)
    assert mine.place == pytest.approx(before + 100)
    session.run(1)
    assert session.server.context == [(7,) if client_is_older else ()]
    assert truth.place == pytest.approx(100 + 5.3 * 0.7 * 1.9, abs=0.5)
    assert mine.place > truth.place
    assert (mine.speed, client.corrections) == (5.3, ())
    assert client.entities[entity.id].prefab is theirs
    if client_is_older:
        assert mine.stamina == 9
        mine.controller.wave()
        assert client.stats.drops == {"unknown RPC": 1}


def test_what_a_client_adopts_changes_no_prefab_and_no_other_client():
    game = build(Box=archetype("Size", Init="1") + prop("Fill", ExposeToEditor="true"))
    small = Prefab("box", game.Box)
    sizes = []
    for size in 2.0, 3.0:
        large = Prefab("box", game.Box.configure(size=size, fill=size / 10))
        session, client = patched([large], [small])
        entity = session.server.spawn(large)
        session.step(2)
        sizes.append(on(client, entity, game.Box))
    assert [(each.size, each.fill) for each in sizes] == [(2, 0.2), (3, 0.3)]
    assert Server([small]).spawn(small).get(game.Box).size == 1


def test_a_component_can_refuse_the_settings_of_the_server():
    game, _ = box(archetype("Size", Init="1"))

    class Picky(game.Box, Validated):
        def check_settings(self):
            if self.size > 2:
                raise ValueError("too large to draw")

    large = Prefab("box", game.Box.configure(size=3))
    assert "Box: too large to draw" in refusal([large], [Prefab("box", Picky)]).reason


def test_values_arrive_by_name_on_a_bad_link():
    old, old_box = box(
        prop("Health", "uint16", GenerateEventBindings="true")
        + prop("Team", "Team")
        + prop("Buffs", "Buffs")
        + prop("Loot", "Item", Container="Vector", Count="9"),
        enum("Team", "Red", "Blue", "Green")
        + enum("Buffs", "Haste", "Shield", tag="Flags")
        + struct("Item", field("Count", "uint8"), field("Worth", Init="2")),
    )
    new, new_box = box(
        prop("Loot", "Item", Container="Vector", Count="5")
        + prop("Extra", "string")
        + prop("Buffs", "Buffs")
        + prop("Team", "Team")
        + prop("HitPoints", "uint8", FormerName="Health"),
        enum("Team", element("Value", Name="Navy", FormerName="Blue"), "Red")
        + enum("Buffs", "Shield", "Haste", tag="Flags")
        + struct("Item", field("Label", "string"), field("Count", "uint8")),
    )
    session, client = patched([new_box], [old_box], seed=3, **BAD)
    entity = session.server.spawn(new_box)
    truth = entity.get(new.Box).controller
    truth.loot = [new.Item(count=n) for n in range(4)]
    session.run_until(lambda: entity.id in client.entities)
    seen = on(client, entity, old.Box)
    changes = record(seen.health_changed)
    for tick in range(60):
        truth.hit_points, truth.extra = tick, str(tick)
        truth.loot[tick % 2] = new.Item(label="x", count=tick)
        session.step()
    truth.buffs = new.Buffs.SHIELD
    session.run(3)
    assert (seen.health, seen.team, seen.buffs) == (59, old.Team.BLUE, old.Buffs.SHIELD)
    assert type(seen.team) is old.Team
    assert list(seen.loot) == [old.Item(count=n, worth=2) for n in (58, 59, 2, 3)]
    assert changes == sorted(changes) and changes[-1] == 59


@pytest.mark.parametrize("reliable", ["true", "false"])
def test_calls_to_a_client_arrive_by_name_or_are_counted(reliable):
    down = {"source": "Authority", "to": "Client", "IsReliable": reliable}
    old, old_box = box(rpc("Ping", param("A"), param("Gone", DefaultValue="3"), **down))
    new, new_box = box(
        rpc("Shine", **down)
        + rpc(
            "Pong", param("New"), param("B", FormerName="A"), FormerName="Ping", **down
        )
    )
    session, client = patched([new_box], [old_box])
    entity = session.server.spawn(new_box)
    session.step(2)
    calls = record(on(client, entity, old.Box).ping_received)
    entity.get(new.Box).controller.shine()
    entity.get(new.Box).controller.pong(1, 2)
    session.step(3)
    assert (calls, client.stats.drops) == ([(2, 3)], {"unknown RPC": 1})


def test_an_owners_properties_reach_the_server_by_name():
    up = {"source": "Autonomous", "to": "Authority"}
    old, old_box = box(prop("Gone", **up) + prop("Aim", "uint8", Init="4", **up))
    new, new_box = box(
        prop("Aim", "int32", Init="8", **up) + prop("New", Init="5", **up)
    )
    session, client = patched([new_box], [old_box])
    entity = session.server.spawn(new_box, owner=client.id)
    session.step(4)
    truth, mine = entity.get(new.Box), on(client, entity, old.Box).controller
    assert (truth.aim, truth.new) == (4, 5)
    mine.aim, mine.gone = 200, 1
    session.step(3)
    assert (truth.aim, truth.new) == (200, 5)


def test_a_client_without_inputs_gives_the_server_the_defaults():
    new = build(Runner=NEW_RUNNER.replace('"Push"', '"Push" Init="1"'))
    old = build(Runner=prop("Place", **PREDICTED))
    session, client = patched([runner(new)], [Prefab("runner", old.Runner)])
    entity = session.server.spawn("runner", owner=client.id)
    session.run(1)
    assert on(client, entity, old.Runner).place == pytest.approx(4.1, abs=0.5)


def test_entities_of_an_unknown_prefab_are_skipped_through_their_whole_life():
    game, known = box(prop("Fill") + rpc("Ping", source="Authority", to="Client"))
    renamed = Prefab("crate", game.Box, former_names=["box"])
    session, client = patched([Prefab("barrel", game.Box), renamed], [known])
    server, other = session.server, session.connect()
    barrel, crate = server.spawn("barrel"), server.spawn("crate")
    for owner in None, other.id, client.id, None:
        server.set_owner(barrel, owner)
        for entity in barrel, crate:
            entity.get(game.Box).controller.fill += 1
        barrel.get(game.Box).controller.ping()
        session.step(2)
    server.despawn(barrel)
    session.step(2)
    assert client.is_connected and list(client.entities) == [crate.id]
    assert on(client, crate, game.Box).fill == 4


def test_a_former_name_of_a_prefab_must_be_free():
    with pytest.raises(PrefabError, match="both answer to 'box'"):
        Server([Prefab("box"), Prefab("crate", former_names=["box"])])


TEAMS = enum("Team", "Red"), enum("Team", "Red", "Blue")
TO_OWNER = {"source": "Authority", "to": "Autonomous"}


@pytest.mark.parametrize(
    ("old", "new", "sentence"),
    [
        (
            prop("A", "uint8"),
            prop("A", "uint16"),
            "a is uint16 on the server, but uint8",
        ),
        (prop("A", "uint8"), prop("A"), "a is float on the server, but uint8"),
        (prop("A", "Team"), prop("A", "Team"), "a is an enum with BLUE on the server"),
        (prop("A"), prop("A", **TO_OWNER), "a is from Authority to Autonomous on"),
        (prop("A"), prop("A", **PREDICTED), "a is predictable on the server, but not"),
        (
            prop("A"),
            prop("A", Container="Array", Count=1),
            'float with Container="Array"',
        ),
        (rpc("A"), rpc("A", IsReliable="false"), "a is not reliable on the server"),
        (
            rpc("A", param("B")),
            rpc("A", param("B", "half")),
            "a.b is half on the server",
        ),
        (net_input("A", "int16"), net_input("A", "int8"), "a is int8 on the server"),
        (archetype("A", "uint8"), archetype("A", "int16", Init=256), "a is int16 on"),
    ],
)
def test_a_refusal_names_the_member_and_how_it_differs(old, new, sentence):
    session = Session([box(new, TEAMS[1])[1]], version=2)
    refused, joined = record(session.server.refused), record(session.server.connected)
    with pytest.raises(ConnectError) as caught:
        session.connect(prefabs=[box(old, TEAMS[0])[1]], version=1)
    session.step(2)
    disconnect = caught.value.disconnect
    assert disconnect.for_player == "update the game"
    assert "Game::Box." in disconnect.reason and sentence in disconnect.reason
    assert [each for _, each in refused] == [disconnect] and joined == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (archetype("A", "uint8"), archetype("A", "int16", Init=255)),
        (archetype("A", "Team"), archetype("A", "Team")),
        (net_input("A", "Team"), net_input("A", "Team")),
        (prop("A", to="Server"), prop("A", "string", to="Server")),
        (prop("A"), prop("A", IsRewindable="true", Description="Other")),
    ],
)
def test_what_cannot_reach_the_client_does_not_refuse_it(old, new):
    assert patched([box(new, TEAMS[1])[1]], [box(old, TEAMS[0])[1]])[1].is_connected


def test_a_newer_client_is_not_told_to_update():
    disconnect = refusal([box(prop("A"))[1]], [box(prop("A", "bool"))[1]], (1, 2))
    assert disconnect.for_player == "the server has an older version of the game"


@pytest.mark.parametrize("versions", [(None, None), (2, None), (None, 1)])
def test_without_both_versions_the_builds_must_be_equal(versions):
    old = box(prop("A") + archetype("Size", Init=1) + rpc("Gone"))[1]
    new = box(prop("A", "half") + archetype("Size", Init=2) + prop("B"))[1]
    disconnect = refusal([new], [old], versions)
    assert disconnect.for_player == "update the game"
    for sentence in (
        "Box.a is half on the server, but float on the client",
        "Box.size is set to 2.0 on the server, but set to 1.0 on the client",
        "Box.b is only on the server",
        "Box.gone is only on the client",
    ):
        assert sentence in disconnect.reason


def sent_to(session, **options):
    client = session.connect(wait=False, **options)
    datagrams = capture(session.link(client).to_client)
    session.run(1)
    return client, b"".join(datagrams)


def test_the_description_is_sent_only_after_the_version_check_and_accept():
    new, old = box(prop("A") + prop("B"))[1], box(prop("A"))[1]
    asked = []

    def accept(connection):
        asked.append(connection.token)
        return connection.token == "ok"

    session = Session([new], version=3, oldest_client=2, accept=accept)
    description = session.server._loop_.catalog.for_clients
    for token, version, cause in [
        ("old", 1, Cause.MISMATCH),
        ("none", None, Cause.MISMATCH),
        ("bad", 2, Cause.REFUSED),
        ("ok", 2, None),
    ]:
        client, wire = sent_to(session, prefabs=[old], token=token, version=version)
        assert (client.ended and client.ended.cause) == cause
        assert (description in wire) == (cause is None)
    assert asked == ["bad", "ok"]


def test_a_client_that_is_too_old_is_refused_even_with_equal_definitions():
    disconnect = refusal([], [], (3, 1), oldest_client=2)
    assert disconnect.reason == (
        "update the game: it is version 1, and the server takes 2 or later"
    )


def test_the_description_has_no_starting_value_that_clients_do_not_receive():
    secret = {"ExposeToEditor": "true", "Init": "&quot;sesame&quot;"}
    game = build(
        struct("Lock", field("Code", "string", Init=secret["Init"])),
        Box=prop("A", "string", to="Server", **secret)
        + prop("B", "string", "Autonomous", "Authority", **secret)
        + prop("C", "Lock", to="Server")
        + prop("D", "string", Init="&quot;public&quot;"),
    )
    server = Server([Prefab("box", game.Box.configure(a="hidden", b="hidden"))])
    text = zlib.decompress(server._loop_.catalog.for_clients).decode()
    found = [word for word in (b"sesame", b"hidden", b"public") if word.hex() in text]
    assert found == [b"public"]


def test_a_player_who_is_kicked_or_crowded_out_while_adapting_is_refused():
    new, old = box(prop("A") + prop("B"))[1], box(prop("A"))[1]
    accepted = []

    def accept(connection):
        accepted.append(connection)
        return True

    session = Session([new], version=2, max_connections=1, latency=0.1, accept=accept)
    clients = [session.connect(prefabs=[old], version=1, wait=False) for _ in range(3)]
    session.run_until(lambda: len(accepted) == 3)
    accepted[0].disconnect("banned")
    session.run(1)
    causes = [client.ended and client.ended.cause for client in clients]
    assert causes == [Cause.REFUSED, None, Cause.FULL]


def test_an_omitted_component_may_differ_in_any_way(caplog):
    vitals = prop("HitPoints") + prop("Armour")
    overlay = archetype("Tint", Init=1) + prop("Load") + prop("Shape")
    other = (
        archetype("Tint", Init=2)
        + prop("Heat")
        + prop("Shape", "string")
        + prop("Load")
    )
    ours = build(Overlay=(OMITTED, overlay), Vitals=vitals)
    theirs = build(Overlay=(OMITTED, other), Vitals=vitals)
    prefabs = [[Prefab("knight", game.Overlay, game.Vitals)] for game in (ours, theirs)]
    with caplog.at_level(logging.WARNING):
        session, client = patched(*prefabs, versions=(None, None))
    entity = session.server.spawn("knight")
    entity.get(ours.Vitals).controller.armour = 7
    entity.get(ours.Overlay).controller.load = 3
    entity.get(ours.Overlay).controller.shape = 4
    session.step(2)
    seen, overlay = (on(client, entity, cls) for cls in (theirs.Vitals, theirs.Overlay))
    assert (seen.hit_points, seen.armour) == (0, 7)
    assert (overlay.load, overlay.shape, overlay.tint) == (3, "", 2)
    assert "Overlay.shape is float on the server" in caplog.text


@pytest.mark.parametrize(
    ("ours", "advice"),
    [(2, "update the game"), (0, "the server has an older version of the game")],
)
def test_another_wire_is_refused_in_words(monkeypatch, ours, advice):
    session = Session([])
    client = session.connect(wait=False)
    session.link(client).to_server.intercept = lambda data: bytes([3]) + data[1:]
    monkeypatch.setattr(limits, "WIRE_VERSION", 2 + ours)
    session.run(0.5)
    assert (client.ended.cause, client.ended.for_player) == (Cause.MISMATCH, advice)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"version": "1.2"}, TypeError),
        ({"version": -1}, ValueError),
        ({"oldest_client": 1}, ValueError),
        ({"version": 1, "oldest_client": 2}, ValueError),
    ],
)
def test_a_bad_version_is_named(settings, error):
    with pytest.raises(error, match="version"):
        Server([], **settings)


def test_a_description_of_many_packets_arrives_over_quic():
    names = [f"P{n * 7919 % 10007}x{n}" for n in range(400)]
    _, new_box = box("".join(prop(name, Init=n) for n, name in enumerate(names)))
    old, old_box = box(prop(names[-1]))
    listener = listen()
    with (
        Server([new_box], listener, version=2) as server,
        Client([old_box], connect(listener.join_string), version=1) as client,
    ):
        assert len(server._loop_.catalog.for_clients) > 2 * limits.MAX_DATAGRAM
        server.spawn(new_box)
        wait_for(lambda: [w.update(0.01) for w in (server, client)] and client.entities)
        assert getattr(next(client.each(old.Box)), names[-1].lower()) == 399
