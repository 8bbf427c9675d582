"""Bulk writes against single ones: the same bytes, events, past and errors."""

import gc
import math
import weakref
from collections import deque
from random import Random

import numpy as np
import pytest

from autogen.cluster import Zone
from autogen.columns import Columns
from autogen.columns.forms import wire_bytes
from autogen.runtime import Prefab, RoleError, Server, UsageError, Vector3, wire
from autogen.runtime.protocol.downstream import read_sections
from autogen.runtime.wire.compact import COMPACT_POSITION, COMPACT_ROTATION
from autogen.testing import Session, snapshot
from tests.columns.flock import BIRD, COMPACT_BIRD, DRAWS, GAME, Bird, point, rotation
from tests.game.builds import build, prop
from tests.game.prefabs import ROCK, Transform, at, capture, on


class Twin:
    """Plays a seeded game on one storage, and logs all that can be seen of it."""

    def __init__(self, prefab, in_columns, seed):
        self.session = Session([prefab], interest_radius=20)
        self.server, self.prefab, self.random = (
            self.session.server,
            prefab,
            Random(seed),
        )
        self.columns = Columns(self.server, prefab) if in_columns else None
        self.server._loop_.spawner.last_id = 2**16 - 20  # Ids of two widths.
        self.client = self.session.connect()
        self.server.connections[self.client.id].viewpoint = (0, 0, 0)
        self.packets = capture(self.session.link(self.client).to_client)
        self.birds, self.events = [], []
        for _ in range(30):
            self.spawn()

    def spawn(self):
        self.birds.append(self.server.spawn(self.prefab))

    def write(self, component, name):
        random = self.random
        share = random.choice([0.1, 0.5, 1])
        chosen = [i for i in range(len(self.birds)) if random.random() < share]
        values = [DRAWS[component, name](random) for _ in chosen]
        if self.columns is not None and random.random() < 0.9:
            array = np.array(values) if values else values
            self.columns.write(component, name, array, where=chosen)
            return
        if self.columns is None:
            random.random()
        for index, value in zip(chosen, values, strict=True):
            setattr(self.birds[index].get(component).controller, name, value)

    def meddle(self):
        random = self.random
        bird, roll = random.choice(self.birds), random.randrange(12)
        if roll == 0:
            self.birds.remove(bird)
            self.server.despawn(bird)
        elif roll == 1:
            self.spawn()
        elif roll == 2:
            self.server.set_owner(bird, random.choice([None, self.client.id]))
        elif roll == 3:
            bird.get(Bird).controller.name = str(random.random())
        elif roll == 4:
            for name in "energy", "age", "mood":
                event = getattr(bird.get(Bird), f"{name}_changed")
                event.connect(lambda v, n=name: self.events.append((bird.id, n, v)))

    def tick(self):
        random, server = self.random, self.server
        self.events.clear()
        self.packets.clear()
        for _ in range(random.choice([0, 0, 1, 4])):
            self.write(*random.choice([*DRAWS, *[(Transform, "translation")] * 8]))
            self.meddle()
        self.session.step()
        with server.rewind(server.tick - random.uniform(0, min(server.tick, 128))):
            past = [
                (b.get(Transform).world_transform, b.get(Bird).energy, b.get(Bird).mood)
                for b in self.birds
            ]
            near = [each.id for each in server.near(point(random, 20), 15)]
        records = sorted(
            (run.codec.mask, run.continuing, run.processed or 0, repr(row))
            for packet in self.packets
            for run in read_sections(packet, server._loop_.catalog, None).runs
            for row in run.rows
        )
        return records, sorted(self.events), past, near, snapshot(self.client)


@pytest.mark.parametrize(("prefab", "seed"), [(BIRD, 1), (COMPACT_BIRD, 2)])
def test_bulk_writes_give_the_records_events_and_past_of_single_ones(prefab, seed):
    lists, columns = Twin(prefab, False, seed), Twin(prefab, True, seed)
    records = events = 0
    for _ in range(260):
        expected = lists.tick()
        assert columns.tick() == expected
        records, events = records + len(expected[0]), events + len(expected[1])
    assert records > 1000 and events > 20
    assert columns.server.save() == lists.server.save()
    assert columns.columns.entities == columns.birds
    for component, name in DRAWS:
        single = [getattr(b.get(component), name) for b in lists.birds]
        assert (
            columns.columns.read(component, name).tolist() == np.array(single).tolist()
        )


def test_an_array_is_encoded_as_its_values_are():
    random = Random(3)
    places = [point(random, 2.0 ** random.randrange(-5, 127)) for _ in range(2000)]
    places += [(16 - 1e-9, 0, -16), (wire.FLOAT.high,) * 3, (0, -0.0, 0)]
    turns = [rotation(random) for _ in range(2000)] + [(0, 0, 0, 0), (1e-6, 0, 0, 0)]
    for kind, values in (COMPACT_POSITION, places), (COMPACT_ROTATION, turns):
        rows = wire_bytes(kind, np.array(values, float))
        assert list(map(bytes, rows)) == [kind.pack(each) for each in values]


@pytest.fixture
def flock():
    with Server([BIRD, ROCK]) as server:
        columns = Columns(server, BIRD)
        for _ in range(3):
            server.spawn(BIRD)
        yield columns


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("energy", math.nan),
        ("energy", 1e39),
        ("energy", "much"),
        ("age", 256),
        ("age", -1),
        ("age", 1.0),
        ("debt", 2**63),
        ("flies", 2),
        ("mood", 3),
        ("marks", 4),
        ("fill", 1.5),
        ("nest", (0, 65, 0)),
        ("gaze", (0, 0, 0, 0)),
    ],
)
@pytest.mark.parametrize("wrap", [list, np.array])
def test_a_bad_value_is_refused_as_a_single_one_is(flock, name, bad, wrap):
    with pytest.raises((TypeError, ValueError)) as single:
        setattr(flock.entities[0].get(Bird).controller, name, bad)
    before = flock.read(Bird, name)
    with pytest.raises(single.type) as bulk:
        flock.write(Bird, name, wrap([bad] * 3))
    assert str(bulk.value) == str(single.value).replace(": ", "[0]: ", 1)
    assert (flock.read(Bird, name) == before).all()


def test_the_error_names_the_row_and_nothing_is_written(flock):
    with pytest.raises(ValueError, match=r"Bird.energy\[2\]: inf is not a finite"):
        flock.write(Bird, "energy", np.array([1, 2, np.inf]))
    assert flock.read(Bird, "energy").tolist() == [0, 0, 0]


def test_one_value_goes_to_all_or_to_those_chosen(flock):
    flock.write(Transform, "translation", (1, 2, 3))
    flock.write(Transform, "translation", Vector3(7, 8, 9), where=[-1])
    flock.write(Bird, "mood", GAME.Mood.AFRAID, where=flock.ids > 1)
    flock.write(Bird, "age", np.array([5, 6], np.int32), where=[2, 0])
    flock.write(Bird, "age", 9, where=[])
    assert flock.read(Transform, "translation")[:, 0].tolist() == [1, 1, 7]
    assert [e.get(Bird).mood.name for e in flock.entities] == ["CALM", *["AFRAID"] * 2]
    assert [type(e.get(Bird).age) for e in flock.entities] == [int] * 3
    assert flock.read(Bird, "age").tolist() == [6, 0, 5]


def test_an_array_that_is_made_from_no_entities_can_be_written(flock):
    flock.write(Transform, "translation", np.array([]), where=[])
    with pytest.raises(ValueError, match=r"expected the shape \(3, 3\)"):
        flock.write(Transform, "translation", np.array([]))


def test_any_sequence_has_a_value_for_each(flock):
    flock.write(Bird, "age", range(3))
    flock.write(Transform, "translation", deque([(1, 2, 3)] * 3))
    assert flock.read(Bird, "age").tolist() == [0, 1, 2]
    assert flock.read(Transform, "translation").tolist() == [[1, 2, 3]] * 3


def test_a_read_is_a_copy(flock):
    flock.read(Bird, "energy")[:] = flock.ids[:] = 5
    assert flock.read(Bird, "energy").tolist() == [0] * 3
    assert flock.ids.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda c: c.read(Bird, "enrgy"), UsageError, "it has energy, age"),
        (lambda c: c.read(Bird, "name"), UsageError, "use each entity's controller"),
        (lambda c: c.read(Server, "x"), UsageError, "has no networked Server"),
        (lambda c: c.write(Bird, "zoom", 1), RoleError, "replicates from Autonomous"),
        (lambda c: c.write(Bird, "age", [1, 2]), ValueError, "expected 3 values"),
        (lambda c: c.write(Bird, "nest", np.zeros((3, 2))), ValueError, r"\(3, 3\)"),
        (
            lambda c: c.write(Bird, "nest", iter(np.eye(3))),
            TypeError,
            "array or a list",
        ),
        (lambda c: c.write(Bird, "age", 1, where=[0, -3]), ValueError, "twice"),
        (lambda c: c.write(Bird, "age", 1, where=[0.5]), TypeError, "where="),
        (lambda c: c.write(Bird, "age", 1, where=[True]), IndexError, "boolean"),
    ],
)
def test_a_mistake_is_named(flock, call, error, words):
    with pytest.raises(error, match=words):
        call(flock)


def test_columns_come_once_before_the_first_entity_and_on_a_server():
    game = build(Wide="".join(prop(f"P{number}") for number in range(65)))
    with Session([BIRD, ROCK, Prefab("wide", game.Wide)]) as session:
        server = session.server
        server.spawn(ROCK)
        Columns(server, "bird")
        for prefab, words in (
            (ROCK, "before"),
            (BIRD, "already"),
            ("wide", "at most 64"),
        ):
            with pytest.raises(UsageError, match=words):
                Columns(server, prefab)
        with pytest.raises(TypeError, match="for a Server"):
            Columns(session.connect(), BIRD)


def test_a_despawned_entity_keeps_its_values_and_frees_its_row_and_itself():
    with Session([BIRD]) as session:
        server, client = session.server, session.connect()
        columns = Columns(server, BIRD)
        bird = server.spawn(BIRD)
        session.run(0.3)
        seen = on(client, bird, Bird)
        columns.write(Bird, "age", 7)
        server.despawn(bird)
        for _ in range(100):
            server.despawn(server.spawn(BIRD))
        heir = server.spawn(BIRD)
        session.run(0.3)
        assert (bird.get(Bird).age, seen.age, heir.get(Bird).age) == (7, 7, 0)
        assert len(columns._store.table.entities) <= 16
        gone = weakref.ref(bird)
        del bird
        session.run(1)
        gc.collect()
        assert gone() is None


def test_a_write_as_late_as_in_a_filter_may_follow_a_change_of_text():
    with Session([BIRD]) as session:
        server, client = session.server, session.connect()
        columns, bird = Columns(server, BIRD), server.spawn(BIRD)
        session.run(0.3)
        bird.get(Bird).controller.name = "Wren"
        session.step()
        server.connections[client.id].filter = (
            lambda entity: columns.write(Bird, "age", 7) or True
        )
        session.run(0.3)
        assert (on(client, bird, Bird).name, on(client, bird, Bird).age) == ("Wren", 7)


def test_a_save_loads_into_columns():
    with Server([BIRD]) as old, Server([BIRD]) as new:
        old.spawn(BIRD, init=at(1, 2, 3)).get(Bird).controller.name = "Wren"
        columns = Columns(new, BIRD)
        new.load(old.save())
        assert columns.read(Transform, "translation").tolist() == [[1, 2, 3]]
        assert columns.entities[0].get(Bird).name == "Wren"


def test_a_flock_flies_from_one_server_of_a_cluster_to_the_next():
    zones = [Zone("west", (-100, 0), (-50, 50)), Zone("east", (0, 100), (-50, 50))]
    with Session([BIRD], zones=zones, interest_radius=30) as session:
        west, east = (Columns(each, BIRD) for each in session.servers.values())
        birds = [session.server.spawn(BIRD, init=at(-10, y, 0)) for y in range(5)]
        for _ in range(90):
            for columns in west, east:
                places = columns.read(Transform, "translation")
                columns.write(Transform, "translation", places + np.array([0.25, 0, 0]))
            session.step()
        assert len(west) == 0 and east.ids.tolist() == [bird.id for bird in birds]
        session.run(1)
        x = east.read(Transform, "translation")[0, 0]
        assert x > 8 and on(session.server, birds[0], Transform).translation.x == x
