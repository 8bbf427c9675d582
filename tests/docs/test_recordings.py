"""docs/recordings.md."""

import pytest

from tests.docs.pages import runs
from tests.docs.shell import shell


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


@runs("docs/recordings.md", command="autogen report")
def test_a_report_is_written_beside_its_recording(folder, names, command):
    with names["Server"](names["PREFABS"], record=folder / "match.rec") as server:
        server.spawn("player")
        server.update(1)
    shell(command.text, folder)
    assert "<h2>Timeline</h2>" in (folder / "match.html").read_text("utf-8")
