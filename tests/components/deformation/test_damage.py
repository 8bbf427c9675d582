"""What hits and slides do to a body, on one machine."""

import hashlib
import math
from random import Random

import numpy as np
import pytest

from autogen.components.deformation import (
    BreakableComponent,
    DamageZone,
    Deformable,
    FelledTreesComponent,
    HistoryDeformationComponent,
    LatticeDeformationComponent,
    VehiclePartsComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, PrefabError, Quaternion, Server
from tests.components.deformation.helpers import BACK, NOSE, TAIL, is_damaged, same

Lattice, History = LatticeDeformationComponent, HistoryDeformationComponent
both = pytest.mark.parametrize("cls", [Lattice, History])


def offline(cls=Lattice, **settings):
    prefab = Prefab("car", NetworkTransformComponent, cls.configure(**settings))
    return Server([prefab], raise_errors=True).spawn(prefab).get(Deformable)


@both
def test_a_hit_dents_with_a_falloff(cls):
    body = offline(cls)
    vertices = np.array([NOSE, (2.3, 0.35, 0.6), (2.3, 1.0, 0.6), TAIL])
    assert body.hit(NOSE, BACK, 12)
    moved = body.deform(vertices) - vertices
    assert moved[0, 0] == pytest.approx(-0.2, abs=0.025)
    assert moved[0, 0] < moved[1, 0] < 0
    assert not moved[2:].any() and not moved[:, 1:].any()


@both
def test_no_point_goes_past_the_greatest_depth_in_any_direction(cls):
    body = offline(cls, max_depth=0.3)
    for _ in range(20):
        body.hit(NOSE, (-1, 1, -1), 40)
    lengths = np.linalg.norm(body.lattice[..., :3].astype(float), axis=-1)
    assert 124 < lengths.max() <= 127
    assert 0.28 < np.linalg.norm(body.deform([NOSE]) - NOSE) <= 0.3


@both
def test_a_gentle_touch_or_one_far_away_changes_nothing(cls):
    body = offline(cls)
    assert not body.hit(NOSE, BACK, 2)
    body.hit((1e9, 0, 0), BACK, 1e9)
    assert not is_damaged(body)


def test_a_straight_push_stops_exactly_at_the_greatest_depth():
    body = offline()
    for speed in range(20, 30):
        body.hit(NOSE, BACK, speed)
    assert body.lattice[15, 3, 2].tolist() == [-127, 0, 0, 0]


def test_a_hit_leaves_saturated_nodes_beyond_its_reach_alone():
    body = offline()
    for _ in range(5):
        body.hit(NOSE, (-3, 2, 1), 40)
    before = body.lattice
    body.hit(NOSE, (-3, 2, 1), 2.05)
    assert np.array_equal(before, body.lattice)


def test_deform_blends_the_nodes_and_keeps_the_mesh():
    body = offline()
    body.hit(NOSE, (-2, 1, -1), 15)
    offsets = body.lattice[..., :3] * 0.4 / 127
    spacing = np.array([4.6 / 15, 2 / 7, 1.5 / 5])
    cell = np.array([-2.3, -1, 0]) + spacing * (14, 3, 1)
    vertices = np.array([cell, cell + spacing / 2], np.float32)
    kept = vertices.copy()
    dented = body.deform(vertices)
    assert dented.dtype == np.float32 and np.array_equal(vertices, kept)
    expected = [offsets[14, 3, 1], offsets[14:16, 3:5, 1:3].mean(axis=(0, 1, 2))]
    assert np.allclose(dented - vertices, expected, atol=1e-5)
    assert body.deform(np.empty((0, 3))).shape == (0, 3)


def test_a_slide_scratches_and_does_not_dent():
    body = offline()
    for _ in range(9):
        body.scrape(NOSE, 4, 1 / 30)
        body.world.update(1 / 30)
    near, far = body.scratches([NOSE, TAIL])
    assert 0.2 < near < 0.6 and far == 0
    assert not body.lattice[..., :3].any()


@both
def test_a_hit_can_be_given_in_the_world(cls):
    turned, plain = offline(cls), offline(cls)
    transform = turned.entity.get(NetworkTransformComponent).controller
    transform.teleport((10, 20, 0), Quaternion.from_yaw(math.pi / 2))
    turned.hit((10, 22.3, 0.6), (0, -1, 0), 12, in_world=True)
    plain.hit(NOSE, BACK, 12)
    assert is_damaged(plain) and same(plain, turned)


@pytest.mark.parametrize(
    ("cls", "digest"), [(Lattice, "a0ecdeac51c83d05"), (History, "f0555f90f631dcc7")]
)
def test_damage_is_the_same_on_every_processor(cls, digest):
    body, random = offline(cls), Random(1)
    for _ in range(100):
        x, y, z, *direction = (int(random.random() * 200) - 100 for _ in range(6))
        body.hit((x / 50, y / 100, abs(z) / 100), direction, 3 + abs(x) / 4)
    assert hashlib.sha256(body.lattice.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda body: body.hit((0, 0), BACK, 5), "point"),
        (lambda body: body.hit(NOSE, (0, 0, 0), 5), "direction"),
        (lambda body: body.hit(NOSE, (math.nan, 0, 0), 5), "direction"),
        (lambda body: body.hit(NOSE, BACK, -5), "speed"),
        (lambda body: body.scrape(NOSE, 5, math.inf), "dt"),
        (lambda body: body.deform([1, 2, 3]), "shape"),
        (lambda body: body.deform([[math.nan, 2, 3]]), "finite"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(offline())


@pytest.mark.parametrize(
    ("cls", "name", "value"),
    [
        (Lattice, "bounds_min", (3, 0, 0)),
        (Lattice, "bounds_max", (40, 1, 1)),
        (Lattice, "resolution", (16, 1, 6)),
        (Lattice, "resolution", (64, 32, 32)),
        (Lattice, "max_depth", 0),
        (Lattice, "dent_radius", 0.1),
        (Lattice, "scratch_radius", 0.1),
        (Lattice, "max_reports_per_batch", 0),
        (Lattice, "max_reports_per_batch", 65),
        (Lattice, "max_reports_per_second", 0),
        (Lattice, "server_burst_factor", 0.5),
        (Lattice, "max_plausible_speed", 1),
        (Lattice, "ram_allowance", -1),
        (Lattice, "pending_timeout", 0),
        (Lattice, "scrape_interval", 0),
        (Lattice, "max_scrape_duration", 0),
        (History, "max_hit_history", 301),
        (History, "max_damage_deltas", 301),
        (History, "max_damage_deltas", 0),
        (History, "snapshot_every_hits", 0),
        (History, "section_counts", (8, 8, 8)),
        (History, "section_counts", (0, 2, 2)),
        (History, "resolution", (255, 255, 255)),
        (History, "zones", [DamageZone(resistance=2)]),
        (History, "zones", [DamageZone(low=(1, 0, 0))]),
        (BreakableComponent, "unit_count", 5000),
        (FelledTreesComponent, "fall_duration", 0),
    ],
)
def test_bad_settings_fail_the_prefab(cls, name, value):
    with pytest.raises(PrefabError, match=name):
        Prefab("bad", cls.configure(**{name: value}))


def test_bad_combinations_fail_the_prefab():
    with pytest.raises(PrefabError, match="different names"):
        Prefab("bad", Lattice, VehiclePartsComponent.configure(parts=["a", "a"]))
    with pytest.raises(PrefabError, match="HistoryDeformationComponent"):
        Prefab("bad", Lattice, History)
