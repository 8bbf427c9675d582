"""Dents, parts and scenery in saves, and across patches."""

from random import Random

import numpy as np
import pytest

from autogen.components.deformation import (
    BreakableComponent,
    Deformable,
    FelledTreesComponent,
    HistoryDeformationComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.runtime import Prefab
from autogen.testing import snapshot
from tests.components.deformation.helpers import (
    BACK,
    FORWARD,
    NOSE,
    TAIL,
    body,
    car,
    drive,
    is_damaged,
    random_hit,
    record,
    same,
)
from tests.components.saves.helpers import RESTARTS, Build, running


def truck(**settings):
    settings = {"resolution": (8, 4, 4), "snapshot_every_hits": 4} | settings
    return Prefab("car", HistoryDeformationComponent.configure(**settings))


def parts(**settings):
    return car(VehiclePartsComponent.configure(**settings))


def fence(**settings):
    return Prefab("fence", BreakableComponent.configure(**settings))


def forest(**settings):
    return Prefab("forest", FelledTreesComponent.configure(**settings))


def batter(target, count, seed=1):
    random = Random(seed)
    for _ in range(count):
        assert target.controller.apply_hit(*random_hit(random))


BODIES = pytest.mark.parametrize("prefab", [car(), truck()], ids=["lattice", "history"])


@BODIES
def test_a_save_has_the_dents_of_its_own_tick(prefab):
    with Build(prefab) as session:
        original = session.server.spawn(prefab).get(Deformable)
        batter(original, 40)
        [id] = session.server.load(session.server.save()).ids.values()
        loaded = session.server.entities[id].get(Deformable)
        assert is_damaged(loaded) and same(original, loaded)


@pytest.mark.parametrize("hits", [3, 6, 8, 23])
def test_a_history_is_left_as_it_is_without_a_patch(hits):
    with Build(truck(max_hit_history=6)) as session:
        original = session.server.spawn("car").get(Deformable)
        batter(original, 5)
        original.controller.repair()
        batter(original, hits)
        [(old, new)] = session.server.load(session.server.save()).ids.items()
        state = snapshot(session.server)
        assert state[new] == state[old]


def test_the_deepest_dents_are_not_taken_for_another_lattices():
    with Build(car(depth_per_speed=1)) as session:
        original = session.server.spawn("car").get(Deformable)
        batter(original, 200)
        [id] = session.server.load(session.server.save()).ids.values()
        assert same(original, session.server.entities[id].get(Deformable))


@BODIES
@pytest.mark.parametrize("maps_owners", [True, False])
def test_a_new_drivers_first_hit_counts(prefab, maps_owners):
    with Build(prefab) as old:
        player, entity = drive(old)
        for _ in range(3):
            assert body(player, entity).hit(NOSE, BACK, 8)
        old.run(0.5)
        dents, data = body(old.server, entity).lattice, old.server.save()
    with running(prefab) as new:
        client = new.connect()
        owners = {player.id: client.id} if maps_owners else None
        [id] = new.server.load(data, owners=owners).ids.values()
        entity = new.server.entities[id]
        new.server.set_owner(entity, client.id)
        truth = body(new.server, entity)
        heard = record(truth.impacted)
        new.run(0.5)
        mine = body(client, entity)
        assert dents.any() and np.array_equal(mine.lattice, dents)
        assert mine.hit(TAIL, FORWARD, 8)
        new.run(0.5)
        assert (truth.stats.accepted, len(heard)) == (1, 1)
        assert not np.array_equal(truth.lattice, dents)
        assert same(truth, mine, body(new.joiner(), entity))


@RESTARTS
@pytest.mark.parametrize(
    ("settings", "is_kept"),
    [
        ({"dent_radius": 1, "max_depth": 0.2}, True),
        ({"resolution": (12, 6, 5)}, False),
        ({"resolution": (17, 9, 7)}, False),
    ],
)
def test_dents_that_do_not_fit_a_patched_lattice_are_dropped(kind, settings, is_kept):
    with kind(car()) as session:
        entity = session.server.spawn("car")
        batter(entity.get(Deformable), 20)
        dents = entity.get(Deformable).lattice
        session.restart(car(**settings))
        entity = session.copy_of(entity)
        truth = entity.get(Deformable)
        assert (
            np.array_equal(truth.lattice, dents) if is_kept else not is_damaged(truth)
        )
        assert truth.hit(NOSE, BACK, 10)
        view = body(session.joiner(), entity)
        assert is_damaged(view) and same(truth, view) and not view.stats.bad


@RESTARTS
@pytest.mark.parametrize(
    ("retained", "patch", "count", "keeps_sections"),
    [
        (8, {"max_hit_history": 8}, 22, True),
        (8, {"max_hit_history": 5}, 22, True),
        (8, {"max_hit_history": 13}, 22, True),
        (8, {"max_hit_history": 30}, 22, True),
        (8, {"max_hit_history": 8, "snapshot_every_hits": 7}, 22, True),
        (8, {"max_hit_history": 8, "section_counts": (2, 1, 1)}, 8, False),
        (22, {"max_hit_history": 8}, 22, True),
        (22, {"max_hit_history": 22, "section_counts": (2, 1, 1)}, 22, False),
        (22, {"max_hit_history": 22, "hardening": 2}, 22, False),
    ],
)
def test_a_history_is_fitted_to_a_patch(kind, retained, patch, count, keeps_sections):
    with kind(truck(max_hit_history=retained)) as session:
        entity = session.server.spawn("car")
        batter(entity.get(Deformable), 22)
        sections = entity.get(Deformable).sections
        session.restart(truck(**patch))
        session.restart(truck(**patch))  # What was fitted once must stay as it is.
        entity = session.copy_of(entity)
        truth = entity.get(Deformable)
        assert truth.hit_count == count and is_damaged(truth)
        assert (truth.sections == sections) is keeps_sections
        views = [body(session.joiner(), entity)]
        for hits in 1, 11:
            batter(truth, hits, seed=hits)
            views.append(body(session.joiner(), entity))
            session.run(0.2)
            assert {(v.hit_count, v.sections) for v in views} == {
                (truth.hit_count, truth.sections)
            }
        assert truth.hit_count == count + 12


@RESTARTS
def test_every_restored_history_takes_a_hit_at_once(kind):
    with kind(truck()) as session:
        for _ in range(12):
            batter(session.server.spawn("car").get(Deformable), 2)
        session.restart(truck())
        bodies = list(session.server.each(HistoryDeformationComponent))
        for each in bodies:
            batter(each, 1)
        session.run(0.3)
        assert [each.hit_count for each in bodies] == [3] * 12


def test_a_repair_clears_a_history_that_no_longer_replicates():
    with Build(truck()) as old:
        batter(old.server.spawn("car").get(Deformable), 5)
        data = old.server.save()
    with Build(truck(replicates=False)) as new:
        [id] = new.server.load(data).ids.values()
        entity = new.server.entities[id]
        assert entity.get(Deformable).hit_count == 5
        entity.get(Deformable).controller.repair()
        assert not is_damaged(body(new.joiner(), entity))


@RESTARTS
def test_parts_and_cracks_stay_as_far_as_a_patch_has_them(kind):
    with kind(parts(parts=["hood", "door"], panes=["front", "back"])) as session:
        entity = session.server.spawn("car")
        old = entity.get(VehiclePartsComponent)
        assert old.loosen("hood", PartState.SWINGING) and old.loosen("door")
        for pane, radius in ("back", 1), ("front", 0.5), ("front", 0.25):
            assert old.crack(pane, NOSE, radius)
        session.restart(parts(parts=["hood"], panes=["front"], max_cracks_per_pane=1))
        entity = session.copy_of(entity)
        truth = entity.get(VehiclePartsComponent)
        changes = record(truth.part_changed)
        view = session.joiner().entities[entity.id].get(VehiclePartsComponent)
        for each in truth, view:
            assert each.state("hood") is PartState.SWINGING
            assert [crack.radius for crack in each.cracks("front")] == [0.5]
        assert truth.loosen("hood")
        session.run(0.3)
        assert changes == [("hood", PartState.DETACHED)]
        assert view.state("hood") is PartState.DETACHED


@pytest.mark.parametrize("start", [Build, running])
def test_scenery_keeps_its_timing_and_repeats_no_event(start):
    prefabs = fence(unit_count=3), forest(tree_count=3)
    with Build(*prefabs) as old:
        old.run(1)
        old.server.spawn("fence").get(BreakableComponent).controller.break_unit(1)
        old.server.spawn("forest").get(FelledTreesComponent).controller.fell(2, BACK)
        old.run(0.5)
        progress = next(old.server.each(FelledTreesComponent)).fall_progress(2)
        data = old.server.save()
    with start(*prefabs) as new:
        new.server.load(data)
        [wall] = new.server.each(BreakableComponent)
        [trees] = new.server.each(FelledTreesComponent)
        breaks, falls = record(wall.unit_broken), record(trees.tree_felled)
        assert list(wall.levels) == [0, 1, 0]
        assert wall.recent_breaks[0].time == pytest.approx(new.server.time - 0.5)
        assert 0 < trees.fall_progress(2) == pytest.approx(progress)
        assert wall.controller.break_unit(0) and trees.controller.fell(0, BACK)
        assert snapshot(new.joiner()) == snapshot(new.server)
        assert ([each.unit for each in breaks], [each.tree for each in falls]) == (
            [0],
            [0],
        )


@RESTARTS
@pytest.mark.parametrize(
    ("patch", "levels", "recent"),
    [
        ({"unit_count": 3, "max_level": 1}, [0, 1, 1], [2, 0]),
        ({"unit_count": 7, "max_recent_breaks": 2}, [0, 2, 1, 1, 1, 0, 0], [4, 0]),
        ({"unit_count": 5, "max_recent_breaks": 8}, [0, 2, 1, 1, 1], [1, 2, 3, 4, 0]),
    ],
)
def test_a_breakable_is_fitted_to_a_patch(kind, patch, levels, recent):
    with kind(fence(unit_count=5, max_level=2, max_recent_breaks=4)) as session:
        entity = session.server.spawn("fence")
        for unit in 1, 1, 2, 3, 4:
            assert entity.get(BreakableComponent).controller.break_unit(unit)
        session.restart(fence(**{"max_level": 2} | patch))
        wall = session.copy_of(entity).get(BreakableComponent)
        assert list(wall.levels) == levels
        view = session.joiner().entities[wall.entity.id].get(BreakableComponent)
        heard = record(view.unit_broken)
        assert wall.controller.break_unit(0)
        session.run(0.3)
        assert [each.unit for each in heard] == [0]
        assert [each.unit for each in view.recent_breaks] == recent


@RESTARTS
def test_trees_that_a_patch_removes_are_not_listed(kind):
    with kind(forest(tree_count=5)) as session:
        entity = session.server.spawn("forest")
        for tree in 4, 1:
            entity.get(FelledTreesComponent).controller.fell(tree, BACK)
        session.run(2.1)
        session.restart(forest(tree_count=3))
        trees = session.copy_of(entity).get(FelledTreesComponent)
        assert list(trees.felled) == [1] and trees.fall_progress(1) == 1
        assert trees.controller.fell(2, BACK)
        view = session.joiner().entities[trees.entity.id].get(FelledTreesComponent)
        assert list(trees.felled) == list(view.felled) == [1, 2]


@pytest.mark.parametrize(
    ("old", "patched"),
    [
        (car(), car(resolution=(12, 6, 5), depth_per_speed=0.03, dent_radius=1)),
        (truck(), truck(section_counts=(2, 1, 1), hardening=1, max_hit_history=9)),
    ],
    ids=["lattice", "history"],
)
def test_an_older_client_dents_by_the_servers_settings(old, patched):
    with Build(patched, version=2, oldest_client=1) as session:
        client = session.connect(prefabs=[old], version=1)
        entity = session.server.spawn(patched, owner=client.id)
        session.run(0.3)
        mine, truth = body(client, entity), body(session.server, entity)
        for _ in range(7):
            assert mine.hit(NOSE, BACK, 5)
        predicted = mine.lattice
        session.run(0.5)
        assert truth.stats.accepted == 7 and same(truth, mine)
        assert not predicted.any() or np.array_equal(predicted, truth.lattice)
