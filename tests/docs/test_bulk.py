"""docs/bulk.md."""

import numpy as np

from autogen.columns import drawn_transforms
from tests.docs.pages import runs
from tests.game.prefabs import ROCK, play


@runs("docs/bulk.md", code="Columns(server, BIRD)")
def test_a_flock_flies_and_is_drawn(names, capsys, code):
    code.execute(names)
    assert capsys.readouterr().out == "(200, 8)\n"
    assert abs(names["transforms"][:, :3] - names["velocities"] * 0.9).max() < 0.3


@runs("docs/bulk.md", code="def rows_of")
def test_a_prefabs_rows_are_picked(names, code):
    code.execute(names := names | {"np": np})
    with play() as session:
        server = session.server
        *_, rock = server.spawn("crate"), server.spawn(ROCK)
        ids, _ = drawn_transforms(server)
        assert ids[names["rows_of"](server, ids, ROCK)].tolist() == [rock.id]
