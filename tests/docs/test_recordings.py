"""docs/recordings.md."""

import pytest

from tests.docs.pages import runs


@runs("docs/recordings.md", code='record="match.rec"')
def test_a_match_is_recorded_and_played(folder, names, capsys, code):
    code.execute(names)
    assert capsys.readouterr().out == "42.5\n100.0\n"


@runs("docs/recordings.md", code="kill_cam")
def test_a_kill_cam_shows_three_seconds_at_half_speed(names, code):
    frames = []
    with names["Session"](names["PREFABS"]) as session:
        session.server.spawn("player")
        more = {"session": session, "draw": lambda w: frames.append(len(w.entities))}
        code.execute(names | more)
    assert set(frames) == {1} and len(frames) == pytest.approx(360, abs=1)
