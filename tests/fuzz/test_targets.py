"""The fuzz targets keep working, on their seeds and on seeded damage to them."""

from random import Random

import pytest

from tests.fuzz import targets


@pytest.mark.parametrize("name", ["server", "client", "types", "inits"])
def test_no_input_raises(name):
    random, seeds = Random(1), targets.seeds(name)
    assert len(seeds) > 5
    for seed in random.choices(seeds, k=300):
        damaged = bytearray(seed)
        for _ in range(random.randrange(3)):
            damaged[random.randrange(len(damaged))] = random.choice(
                [0, 1, 0x7F, 0xFF, *seed]
            )
        getattr(targets, name)(bytes(damaged))
