"""Work on a large zone is spread over ticks."""

import gc
from itertools import count, pairwise
from math import inf

import pytest

from autogen.cluster import Zone, records
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session

THING = Prefab("thing", NetworkTransformComponent)
ZONES = [Zone("here", x=(-inf, 1000)), Zone("there", x=(1000, inf))]
COUNT = 1500


@pytest.fixture
def session():
    with Session([THING], zones=ZONES, interest_radius=10) as session:
        for _ in range(COUNT):
            session.servers["here"].spawn(THING)
        session.run(2)
        yield session


def move(server):
    for entity in server.entities.values():
        controller = entity.get(NetworkTransformComponent).controller
        controller.translation += (0.125, 0, 0)


def test_a_checkpoint_is_of_one_tick_and_keeps_no_object_for_each_entity(session):
    server, parts = session.servers["here"], session.clusters["here"]._parts
    move(server)  # An entity's first change makes a dict, which Python 3.14 tracks.
    session.run(2)
    move(server)
    first = next(iter(server.entities))
    before, parts.checkpoints._next = parts.copy.get(first), -inf
    gc.collect()
    objects = len(gc.get_objects())
    session.step()
    move(server)
    session.step(5)
    assert parts.copy.get(first) is before
    assert len(gc.get_objects()) - objects < COUNT / 2
    session.step(9)
    catalog = parts.checkpoints.codec.catalog
    found = [records.unpack(parts.copy.get(id).data, catalog) for id in server.entities]
    assert {r.values[catalog.find(THING).position].x for r in found} == {0.25}


def test_an_heir_gets_its_proxies_in_batches(session):
    session.clusters["here"].drain()
    sizes = []
    while "here" not in session.clusters["there"].zones and len(sizes) < 300:
        session.step()
        sizes.append(len(session.servers["there"].entities))
    assert sizes[-1] == COUNT
    assert max(after - before for before, after in pairwise(sizes)) < COUNT * 0.7


def test_a_slow_restore_ends_each_frame_in_time(session):
    heir, ticks = session.clusters["there"], count()
    heir._parts.recovery._now = lambda: next(ticks) / 3000  # A tick is 100 steps.
    session.clusters["here"].drain()
    session.run_until(lambda: heir._parts.membership.restoring)
    session.step(5)
    assert heir.zones == ("there",)
    session.run_until(lambda: "here" in heir.zones)
    assert heir.stats.leases_lost == 0
