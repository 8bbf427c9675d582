"""Saving a server's entities, and loading them in the same build and in later ones."""

import struct as binary
import tracemalloc
import zlib
from pathlib import Path

import pytest

from autogen.runtime import (
    INVALID_ENTITY_ID,
    Loadable,
    LocalComponent,
    Prefab,
    Quaternion,
    SaveError,
    Server,
    UsageError,
)
from autogen.runtime.saves import file
from autogen.testing import Session, snapshot
from tests.game.builds import archetype, build, enum, field, prop, struct
from tests.game.prefabs import CRATE, PREFABS, ROCK, Ledger, Transform, at, play, record
from tests.runtime.descriptions.test_reader import described


def box(body, types="", **settings):
    game = build(types, Box=body)
    return game, Prefab("box", game.Box.configure(**settings))


def saved(game, prefab, **values):
    server = Server([prefab])
    controller = server.spawn(prefab).get(game.Box).controller
    for name, value in values.items():
        setattr(controller, name, value)
    return server.save()


def loaded(game, prefab, data, **options):
    server = Server([prefab], raise_errors=True)
    result = server.load(data, **options)
    return next(server.each(game.Box)), result


def test_a_small_save_of_a_prefab_with_many_members_takes_little_memory():
    description = described(*[{"type": ["bool"]}] * 2000)
    heads = [file.ENTITY.pack(id, 0, 0, False, 1, False) for id in range(1, 3001)]
    data = file.pack_save(description, 0, [head + bytes(2) for head in heads])
    server = Server(PREFABS)
    tracemalloc.start()
    try:
        assert server.load(data).dropped == ("3,000 entities of prefab '0'",)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_every_kind_of_value_comes_back_exactly():
    values = {
        "float": 0.1,
        "half": 1 / 3,
        "AzNetworking::QuantizedValues<1, 1, 0, 1>": 0.123456,
        "AzNetworking::QuantizedValues<3, 1, 0, 1>": (0.1, 0.2, 0.3),
        "PackedQuaternion": (0.1, 0.2, 0.3, 0.4),
        "Transform": ((0.1, 0.2, 0.3), (0.5, 0.5, 0.5, 0.5), 1.1),
        "AZStd::pair<float, AZStd::vector<half>>": (0.1, (0.2, 0.3)),
        "string": "é\0",
        "bytes": b"\xff",
        "uint64": 2**64 - 1,
    }
    roles = [("Authority", to) for to in ("Client", "Autonomous", "Server")]
    body = "".join(prop(f"P{n}", kind, *roles[n % 3]) for n, kind in enumerate(values))
    game, prefab = box(body)
    by_name = {f"p{n}": value for n, value in enumerate(values.values())}
    back, _ = loaded(game, prefab, saved(game, prefab, **by_name))
    assert {name: getattr(back, name) for name in by_name} == by_name


def test_a_loaded_world_replicates_and_saves_as_the_first_did():
    first = Server(PREFABS)
    crate = first.spawn(CRATE, init=at(1, 2, 3), on_disconnect="despawn")
    crate.priority, crate.always_relevant = 2.5, True
    first.spawn(ROCK).get(Transform).controller.attach(crate)
    first.update(1.01)
    with play() as session:
        assert session.server.load(first.save()) == ({1: 1, 2: 2}, ())
        assert session.server.save() == first.save()
        assert session.server.time == first.time
        client = session.connect()
        session.step(2)
        assert snapshot(client) == snapshot(first)
        back = session.server.entities[1]
        assert (back.priority, back.always_relevant) == (2.5, True)
        assert back.on_disconnect == "despawn"


def test_ids_are_fresh_and_replaced_at_any_depth():
    game, prefab = box(
        prop("Friend", "NetEntityId")
        + prop("Number", "uint64")
        + prop("Links", "Link", Container="Vector", Count=4),
        struct("Link", field("To", "AZStd::pair<int, NetEntityId>")),
    )
    server = Server([prefab])
    a, b, outside = (server.spawn(prefab) for _ in range(3))
    first = a.get(game.Box).controller
    first.friend = first.number = b.id
    first.links = [game.Link(to=(2, e.id)) for e in (a, b, outside)]
    data = server.save([b, a, a])
    for new_a, new_b in (4, 5), (6, 7):
        assert server.load(data).ids == {a.id: new_a, b.id: new_b}
        copy = server.entities[new_a].get(game.Box)
        assert (copy.friend, copy.number) == (new_b, b.id)
        links = [link.to for link in copy.links]
        assert links == [(2, new_a), (2, new_b), (2, INVALID_ENTITY_ID)]


def test_children_are_saved_with_a_parent_and_stay_in_place_without_it():
    server = Server(PREFABS)
    top, middle, bottom, _ = (
        server.spawn(ROCK, init=at(n, 0, 0)) for n in (1, 3, 7, 9)
    )
    bottom.get(Transform).controller.attach(middle)
    middle.get(Transform).controller.attach(top)
    other = Server(PREFABS)
    ids = other.load(server.save([middle])).ids
    assert ids.keys() == {middle.id, bottom.id}
    upper, lower = (other.entities[ids[e.id]].get(Transform) for e in (middle, bottom))
    assert (upper.parent, lower.parent) == (None, upper.entity)
    assert (upper.translation, lower.world_translation) == ((3, 0, 0), (7, 0, 0))


def test_a_child_stays_in_place_when_a_patch_removes_its_parents_prefab():
    server, other = Server(PREFABS), Server([ROCK])
    parent, child = server.spawn(CRATE), server.spawn(ROCK).get(Transform)
    child.controller.attach(parent)
    child.controller.translation = (1, 0, 0)
    parent.get(Transform).controller.teleport((100, 0, 0), Quaternion.from_yaw(1))
    other.load(server.save())
    [back] = other.each(Transform)
    assert back.parent_entity_id == INVALID_ENTITY_ID
    assert back.world_transform == child.world_transform
    assert back.rotation.yaw() == pytest.approx(1)


def test_entities_load_unowned_unless_the_game_maps_owners():
    with play() as session:
        server, alice, bob = session.server, session.connect(), session.connect()
        data = server.save([server.spawn(ROCK, owner=each.id) for each in (alice, bob)])
        ids = server.load(data, owners={alice.id: bob.id}).ids
        assert [server.entities[id].owner for id in ids.values()] == [bob.id, None]
        session.step(2)
        assert [entity.id for entity in bob.owned] == [2, 3]
        with pytest.raises(UsageError, match="99"):
            server.load(data, owners={alice.id: 99})
        assert len(server.entities) == 4


@pytest.mark.parametrize("tick_rate", [30, 7])
def test_time_is_restored_before_the_first_tick_and_offset_after_it(tick_rate):
    offsets = []

    class Timer(LocalComponent, Loadable):
        def on_load(self, time_offset):
            offsets.append(time_offset)

    prefabs = [Prefab("timer", Timer)]
    first, second = Server(prefabs), Server(prefabs, tick_rate=tick_rate)
    first.spawn("timer")
    first.update(1000.5)
    second.load(first.save())
    assert second.time == pytest.approx(1000.5)
    second.update(2)
    second.load(first.save())
    assert offsets == [0, pytest.approx(2)]


def test_hooks_see_the_whole_save_and_cannot_reset_it_by_starting():
    game, _ = box(prop("Gold") + prop("Friend", "NetEntityId"))
    log = []

    class Keeper(game.BoxController, Loadable):
        def __init__(self):
            self.gold = 5

        def on_load(self, time_offset):
            self.gold += 1

        def on_activate(self, migrating):
            log.append((migrating, self.gold, self.friend in self.world.entities))

    prefab = Prefab("box", game.Box.configure(controller=Keeper))
    server = Server([prefab], raise_errors=True)
    a, b = (server.spawn(prefab).get(game.Box).controller for _ in "ab")
    a.friend, b.friend, a.gold = b.entity.id, a.entity.id, 20
    log.clear()
    server.entity_added.connect(lambda entity: log.append(entity.id))
    server.load(server.save())
    assert log == [(True, 21, True), (True, 6, True), 3, 4]


@pytest.mark.parametrize("act", ["raise", "despawn", "close"])
def test_a_hook_cannot_tear_a_load(act):
    class Trouble(LocalComponent):
        def on_activate(self, migrating):
            if self.world.context and self.entity.id == 1:
                if act == "despawn":
                    self.world.despawn(self.world.entities[2])
                elif act == "close":
                    self.world.close()
                else:
                    raise KeyError

    prefabs = [Prefab("trouble", Trouble, Ledger)]
    first, second = Server(prefabs), Server(prefabs, context=["armed"])
    added, errors = record(second.entity_added), record(second.error)
    second.load(first.save([first.spawn("trouble") for _ in range(3)]))
    expected = {"raise": [1, 2, 3], "despawn": [1, 3], "close": []}[act]
    assert list(second.entities) == [entity.id for entity in added] == expected
    assert len(errors) == (act == "raise")


def test_a_save_in_a_rewind_has_the_present():
    server = Server(PREFABS)
    rock = server.spawn(ROCK)
    server.update(0.1)
    rock.get(Transform).controller.translation = (5, 0, 0)
    server.update(0.1)
    with server.rewind(1):
        data = server.save()
    assert data == server.save()


def test_a_property_can_be_left_out():
    game, prefab = box(prop("Kept") + prop("Glow", Init=2, IsSaved="false"))
    back, result = loaded(game, prefab, saved(game, prefab, kept=1, glow=9))
    assert (back.kept, back.glow, result.dropped) == (1, 2, ())


def test_a_patch_keeps_what_it_can_and_reports_the_rest():
    old = build(
        enum("Team", "Red", "Blue")
        + struct("Item", field("Count", "uint8"), field("Rust")),
        Box=archetype("Size", Init=1)
        + prop("Gold", "uint8")
        + prop("Untouched", Init=0.1)
        + prop("Team", "Team")
        + prop("Item", "Item")
        + prop("Gone"),
        Lock=prop("Code"),
    )
    new = build(
        enum("Team", "Green", "Blue", "Red")
        + struct("Item", field("Worth", Init=3), field("Count", "int64")),
        Chest=(
            'FormerName="Box"',
            archetype("Size", Init=2)
            + prop("Keys", Init=4)
            + prop("Item", "Item")
            + prop("Team", "Team", to="Server")
            + prop("Untouched", Init=7)
            + prop("Coins", "uint16", FormerName="Gold"),
        ),
    )
    first = Server([Prefab("box", old.Lock, old.Box), Prefab("door", old.Lock)])
    was = first.spawn("box").get(old.Box).controller
    was.gold, was.item = 200, old.Item(count=5, rust=1)
    first.spawn("door"), first.spawn("door")
    second = Server([Prefab("chest", new.Chest, former_names=["box"])])
    ids, dropped = second.load(first.save())
    now = second.entities[ids[1]].get(new.Chest)
    assert (now.size, now.keys, now.untouched, now.coins) == (2, 4, 0.1, 200)
    assert (now.team, now.item) == (new.Team.RED, new.Item(worth=3, count=5))
    assert list(ids) == [1]
    assert dropped == (
        "Game::Box.item.rust",
        "Game::Box.gone",
        "Game::Lock of prefab 'box'",
        "2 entities of prefab 'door'",
    )


def test_a_changed_type_needs_a_converter_which_gets_plain_values():
    types = enum("Team", "Red", "Blue") + enum("Buffs", "Haste", "Shield", tag="Flags")
    types += struct("Item", field("Team", "Team"), field("Buffs", "Buffs"))
    old, old_box = box(prop("Loot", "Item", Container="Array", Count=1), types)
    new, new_box = box(prop("Loot", "string"))
    data = saved(old, old_box, loot=[old.Item(team=1, buffs=old.Buffs.SHIELD)])
    with pytest.raises(
        SaveError, match=r"Game::Box.loot is a struct with .* but string"
    ):
        loaded(new, new_box, data)
    converters = {"Box.loot": repr}
    back, _ = loaded(new, new_box, data, converters=converters)
    assert back.loot == "({'team': 'BLUE', 'buffs': {'SHIELD'}},)"
    again, _ = loaded(new, new_box, back.world.save(), converters=converters)
    assert again.loot == back.loot
    with pytest.raises(ValueError, match=r"did you mean 'Box\.loot'"):
        loaded(new, new_box, data, converters={"Box.lot": repr})


@pytest.mark.parametrize(
    "convert", [lambda gold: 1 // int(gold), lambda gold: 300 - int(gold) * 99]
)
def test_a_converter_that_fails_late_changes_nothing(convert):
    (old, old_box), (_, new_box) = box(prop("Gold")), box(prop("Gold", "uint8"))
    first, second = Server([old_box]), Server([new_box])
    first.spawn(old_box).get(old.Box).controller.gold = 1
    first.spawn(old_box)
    first.update(1)
    with pytest.raises(SaveError, match=r"the converter for Box\.gold failed"):
        second.load(first.save(), converters={"Box.gold": convert})
    assert (len(second.entities), second.time, second.spawn(new_box).id) == (0, 0, 1)


def sealed(data):
    """Return a save whose body was edited, with a length and a checksum that fit."""
    body = data[26:]
    return data[:14] + binary.pack("<QI", len(body), zlib.crc32(body)) + body


@pytest.fixture(scope="module")
def good():
    server = Server(PREFABS)
    server.spawn(CRATE, init=at(1, 2, 3))
    server.update(1)
    return server.save()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "cut short: it has only 0 bytes"),
        (lambda data: data[:-1], r"cut short: it has [\d,]+ of"),
        (lambda data: data + b"\0", "corrupt: its checksum"),
        (lambda data: data[:-1] + b"?", "corrupt: its checksum"),
        (lambda data: data.replace(b"\r\n", b"\n"), "handled as text"),
        (lambda data: data.decode("latin-1").encode(), "handled as text"),
        (lambda data: b"PK\3\4" + data[12:], "not a save"),
        (lambda data: data[:12] + b"\3" + data[13:], "format 3.*update the game"),
        (lambda data: sealed(data[:-1]), "corrupt: truncated"),
        (lambda data: sealed(data[:-9] + b"\xff" * 8 + b"\0"), "corrupt: .*finite"),
    ],
)
def test_a_damaged_save_is_named_and_changes_nothing(good, damage, message):
    server = Server(PREFABS)
    with pytest.raises(SaveError, match=message):
        server.load(damage(good))
    assert (len(server.entities), server.time) == (0, 0)


@pytest.mark.parametrize("limit", ["MAX_SAVE_BYTES", "MAX_SAVED_ENTITIES"])
def test_what_is_too_large_to_load_is_not_saved_either(good, monkeypatch, limit):
    server = Server(PREFABS)
    server.spawn(ROCK)
    monkeypatch.setattr(file, limit, 0)
    for act in server.save, lambda: server.load(good):
        with pytest.raises(SaveError, match="a save has at most 0"):
            act()


def test_mistakes_in_the_call_are_named(good):
    with Session(PREFABS) as session:
        server = session.server
        rock = server.spawn(ROCK)
        with pytest.raises(TypeError, match="write \\[<Entity"):
            server.save(rock)
        with pytest.raises(TypeError, match="bytes of a save"):
            server.load(Path("world.save"))
        server.despawn(rock)
        with pytest.raises(UsageError, match="was despawned"):
            server.save([rock])
    with pytest.raises(UsageError, match="closed"):
        server.load(good)
