"""The ring of bytes, against a plain list of past states."""

import gc
from random import Random

import pytest

from autogen.runtime import Prefab, Vector3
from autogen.runtime.facades.prefab import layout_of
from autogen.runtime.rewind import packed
from autogen.runtime.rewind.packed import PackedHistory
from tests.game.prefabs import CRATE, ROCK


def other_value(random, value):
    if isinstance(value, Vector3):
        return Vector3(random.random(), -0.0, 1e-300)
    if type(value) in (float, str):
        return type(value)(random.random())
    return random.randrange(200) if type(value) is int else value


@pytest.mark.parametrize("first_tick", [0, 2**32 - 40])
@pytest.mark.parametrize("length", [1, 2, 7, 130])
def test_it_gives_back_the_latest_states_as_slots_begin_to_vary(length, first_tick):
    random, layout = Random(length), layout_of(CRATE)
    values = [*layout.defaults, 1, first_tick]
    history, states = PackedHistory(layout, length, values), []
    for step in range(400):
        if states and random.random() < 0.1:
            states[-1] = values.copy()
            history.replace_latest(values)
        else:
            states.append(values.copy())
            history.save(history, values)
        ticks = list(history.ticks())
        assert len(ticks) >= min(len(states), length)
        kept = states[::-1][: len(ticks)]
        assert ticks == [each[-1] for each in kept]
        for age in {0, len(ticks) // 2, len(ticks) - 1}:
            assert history.state(age) == kept[age]
            assert history.find(ticks[age] + 0.5) == (age, ticks[age])
        assert history.find(ticks[-1] - 1) is None
        slot = random.randrange(min(1 + step // 12, len(values) - 1))
        values[slot] = other_value(random, values[slot])
        values[-1] += 1


def test_a_mover_keeps_60_bytes_a_state_and_no_object():
    layout = layout_of(ROCK)
    values = [*layout.defaults, 1, 0]
    history = PackedHistory(layout, 130, values)
    for tick in range(300):
        history.save(history, values)
        values[:2], values[-1] = (Vector3(tick, 0, 0), values[1].inverse()), tick + 1
    assert len(history.data) == 130 * 60 and len(list(history.ticks())) == 130
    assert not history.others and not gc.is_tracked(history.data)


def test_a_prefab_compiles_a_bounded_number_of_codecs():
    layout = layout_of(Prefab("twin", *CRATE.components))
    random = Random(1)
    for _ in range(300):
        values = [*layout.defaults, 1, 0]
        history = PackedHistory(layout, 4, values)
        values[:-2] = [random.choice([v, other_value(random, v)]) for v in values[:-2]]
        history.save(history, values)
        assert history.latest() == values
    assert len(packed._CODECS[layout]) == packed._MOST_CODECS + 1


def history_of(*states):
    """Return a history of ticks, each with an x, and a present that follows them."""
    layout = layout_of(ROCK)
    *past, present = (
        [Vector3(x, 0, 0), *layout.defaults[1:], 1, tick] for tick, x in states
    )
    history = PackedHistory(layout, 8, past[0])
    for values in past:
        history.save(history, values)
    return history, present


def test_a_rewritten_state_is_not_read_from_the_last_read():
    history, present = history_of((0, 0), (1, 2), (2, 4))
    assert history.values_at(present, [0], 0.5) == [(1, 0, 0)]
    history.replace_latest([Vector3(6, 0, 0), *history.latest()[1:]])
    assert history.values_at(present, [0], 0.5) == [(3, 0, 0)]


def test_a_state_that_was_replaced_in_the_tick_of_the_spawn_is_never_read():
    history, present = history_of((5, 99), (5, 0), (6, 2), (7, 4))
    ticks = 4, 5.5, 6.5, 4, 5
    xs = [history.values_at(present, [0], tick)[0].x for tick in ticks]
    assert xs == [0, 1, 3, 0, 0]
