"""The fuzz targets keep working, on their seeds and on seeded damage to them."""

from random import Random

import pytest

from autogen.runtime import Cause
from autogen.runtime.protocol import downstream
from tests.fuzz import targets
from tests.game.prefabs import play


@pytest.mark.parametrize(
    "name", ["server", "client", "types", "inits", "save", "description", "recording"]
)
def test_no_input_raises(name):
    random, seeds = Random(1), targets.seeds(name)
    assert len(seeds) > 5
    for seed in random.choices(seeds, k=100 if name == "recording" else 300):
        damaged = bytearray(seed)
        for _ in range(random.randrange(3)):
            damaged[random.randrange(len(damaged))] = random.choice(
                [0, 1, 0x7F, 0xFF, *seed]
            )
        getattr(targets, name)(bytes(damaged))


def test_a_move_to_an_address_that_does_not_exist_ends_the_search():
    with play(timeout=1) as session:
        client = session.connect()
        link = session.server._loop_.players.remote[client.id].link
        link.write(downstream.Roster(b"ticket", 0.1, ()).pack())
        link.write(downstream.Move("\t", 98).pack())
        session.run(2)
        assert client.ended.cause is Cause.UNREACHABLE
