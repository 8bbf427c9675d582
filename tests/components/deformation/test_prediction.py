"""A client's view, with chunks and answers arriving in any order.

The runtime delivers an entity's changes whole, so these tests drive the view directly.
"""

from random import Random

import numpy as np
import pytest

from autogen.components.deformation import DeformationStats
from autogen.components.deformation.damage.impacts import pack
from autogen.components.deformation.damage.lattice import Grid, Lattice
from autogen.components.deformation.lattice.prediction import LatticePrediction
from autogen.runtime import Vector3
from autogen_stock.deformation import LatticeChunk
from tests.components.deformation.helpers import random_hit

GRID = Grid((-2300, -1000, 0), (2300, 1000, 1500), (15, 7, 5), 400)
NEVER = 1e9


def damage(lattice, impact):
    lattice.dent(impact.point, impact.direction, impact.speed // 5, 900)


def impact(random):
    point, direction, speed = random_hit(random)
    return pack(Vector3(*point), Vector3(*direction), speed)


def serve(truth, hit, source, report, generation=0):
    """Apply a hit as the server does, and return the chunks that it would send."""
    before = truth.nodes.copy()
    damage(truth, hit)
    return [
        LatticeChunk(
            index=index,
            generation=generation,
            source=source,
            report=report,
            nodes=truth.read_chunk(index),
        )
        for index in truth.chunks_unlike(before)
    ]


def play(seed, refusal_rate):
    """Yield the view and the truth after each message, in a shuffled order."""
    random, truth = Random(seed), Lattice(GRID)
    view = LatticePrediction(Lattice(GRID), damage, DeformationStats())
    messages = []
    for report in range(1, 9):
        hit = impact(random)
        view.predict((1, report), hit, NEVER)
        if random.random() < refusal_rate:
            messages.append((report, None))
        else:
            chunks = serve(truth, hit, 1, report)
            messages += [*chunks, (report, tuple(chunk.index for chunk in chunks))]
    random.shuffle(messages)
    held = {}
    for message in messages:
        if isinstance(message, LatticeChunk):
            # An element never goes back, and may skip values.
            if message.index not in held or held[message.index].report < message.report:
                held[message.index] = message
            view.confirm(0, held.values())
        elif message[1] is None:
            view.drop([(1, message[0])])
        else:
            view.accept((1, message[0]), message[1], NEVER)
        view.redraw()
        yield view, truth


@pytest.mark.parametrize("seed", range(15))
def test_accepted_hits_never_flicker_or_double(seed):
    for view, truth in play(seed, 0):
        assert np.array_equal(view.drawn.nodes, truth.nodes)
    assert truth.nodes.any() and not view.pending


@pytest.mark.parametrize("seed", range(15))
def test_refused_hits_leave_no_trace(seed):
    *_, (view, truth) = play(seed, 0.4)
    assert np.array_equal(view.drawn.nodes, truth.nodes)
    assert not view.pending


@pytest.mark.parametrize(("chunk_source", "is_held"), [(1, False), (3, True)])
def test_report_numbers_count_only_within_their_source(chunk_source, is_held):
    hit, truth = impact(Random(1)), Lattice(GRID)
    view = LatticePrediction(Lattice(GRID), damage, DeformationStats())
    view.predict((2, 5), hit, NEVER)
    view.confirm(0, serve(truth, hit, chunk_source, 1 if is_held else 99))
    view.redraw()
    if not is_held:
        damage(truth, hit)
    assert np.array_equal(view.drawn.nodes, truth.nodes)


@pytest.mark.parametrize(("old", "new"), [(0, 1), (255, 0)])
def test_chunks_of_another_generation_read_as_undented(old, new):
    hit = impact(Random(1))
    view = LatticePrediction(Lattice(GRID), damage, DeformationStats())
    stale, early = (serve(Lattice(GRID), hit, 1, 1, each) for each in (old, new))
    for generation, chunks, shows in [
        (old, stale, True),
        (new, stale, False),
        (old, early, False),
        (new, early, True),
    ]:
        view.confirm(generation, chunks)
        view.redraw()
        assert view.drawn.nodes.any() == shows


def test_chunks_that_do_not_fit_are_counted_and_ignored():
    stats = DeformationStats()
    view = LatticePrediction(Lattice(GRID), damage, stats)
    ragged = LatticeChunk(index=len(GRID.chunks) - 1, nodes=b"\1" * 64)
    view.confirm(0, [LatticeChunk(index=999, nodes=b"\1"), ragged])
    assert not view.redraw()
    assert (stats.bad, stats.received) == (2, 0)
