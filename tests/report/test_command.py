"""`autogen report` as a command: what it writes, and what it refuses."""

import errno
import re
import tempfile
from pathlib import Path

import pytest

from autogen.report import contents, history
from tests.game.recorded import Match
from tests.tooling.support import autogen

RECORDING, PAGE = Path("match.rec"), Path("match.html")


@pytest.fixture(scope="module")
def recorded():
    match = Match()
    for _ in range(150):
        match.step()
    match.session.close()
    return match.files["server"].getvalue()


@pytest.fixture(autouse=True)
def folder(recorded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RECORDING.write_bytes(recorded)


def report(*options):
    return autogen("report", "match.rec", *options).stderr


def refused(*arguments):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    message = autogen("report", *arguments, exit_code=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    return message


def test_it_replaces_its_own_page_with_the_same_bytes():
    assert "Wrote match.html" in report()
    whole = PAGE.read_bytes()
    assert "31 ticks, from 0:01.000 to 0:02.000" in report(
        "--from", "1", "--to", "0:02"
    )
    assert PAGE.read_bytes() != whole
    report()
    assert PAGE.read_bytes() == whole


def test_it_writes_over_nothing_else():
    PAGE.write_text("<!doctype html><p>Mine")
    assert "is not a report" in refused("match.rec")
    assert "is not a report" in refused("match.rec", "-o", "match.rec")
    for output in "", ".", "absent/.", "absent/match.html":
        assert "a folder that exists" in refused("match.rec", "-o", output)


def test_a_page_that_cannot_be_written_is_named(monkeypatch):
    def refuse(*args, **options):
        raise PermissionError(errno.EACCES, "Permission denied", ".saving-1234")

    monkeypatch.setattr(tempfile, "mkdtemp", refuse)
    assert "cannot write match.html: Permission denied" in refused("match.rec")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.rec", "absent.rec is not a file"),
        (".", "is not a file"),
        ("match.rec -o -", "- must be a file"),
        ("match.rec -o pages/", "pages/ must be a file"),
        ("match.rec --from nan", "--from takes a time such as"),
        ("match.rec --to -1", "--to takes a time such as"),
        ("match.rec --from 1:00:00", "the recording goes from 0:00.033 to 0:05"),
        ("match.rec --from 2 --to 1", "no tick is between"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    assert cause in refused(*arguments.split())


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "cut short"), (b"some words" * 9, "not a recording")]
)
def test_another_kind_of_file_is_refused(data, cause):
    RECORDING.write_bytes(data)
    assert cause in refused("match.rec")


def test_a_crashed_recording_is_reported_up_to_the_crash(recorded):
    RECORDING.write_bytes(recorded[: len(recorded) // 2])
    assert re.search(r"to 0:0[23]\.", report())


def follow_advice(message):
    ticks = re.search(r"(\d+) ticks", report(*message.split("such as")[1].split()))
    assert 10 < int(ticks[1]) < 150


def test_a_corrupt_tick_is_refused_with_the_part_that_is_sound(recorded):
    damaged = bytearray(recorded)
    damaged[recorded.index(b"secret ", len(recorded) // 2)] ^= 1
    RECORDING.write_bytes(damaged)
    message = refused("match.rec")
    assert "the recording is corrupt" in message
    follow_advice(message)


@pytest.mark.parametrize(
    ("limit", "most"), [("MAX_DATA_BYTES", 20_000), ("MAX_FIGURES", 3_000)]
)
def test_too_much_is_refused_with_a_part_that_fits(monkeypatch, limit, most):
    monkeypatch.setattr(contents, limit, most)
    monkeypatch.setattr(history, "CHUNK_CHANGES", 1)
    monkeypatch.setattr(history, "_CHANGES_FOR_EACH_STARTING_VALUE", 0.5)
    message = refused("match.rec")
    assert "too large for one page" in message
    follow_advice(message)


def test_a_world_that_no_chunk_holds_is_refused(monkeypatch):
    monkeypatch.setattr(history, "MAX_CHUNK_SIZE", 50)
    assert "too large for one page" in refused("match.rec")
