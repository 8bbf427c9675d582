"""A recording's file: crashes, full disks, and files that are not sound."""

import errno
import gzip
import struct
import zlib
from io import BytesIO, StringIO

import pytest

from autogen.runtime import Playback, Prefab, SaveError, Server, UsageError
from autogen.runtime.recording import scene, ticks
from autogen.runtime.recording.blocks import BlockReader, pack_block
from autogen.runtime.recording.header import pack_header
from autogen.runtime.recording.reader import Recording
from tests.game.prefabs import CRATE, PREFABS, Ledger, join, on, play


def count_up(server, ticks):
    ledger = server.spawn(CRATE).get(Ledger).controller
    for _ in range(ticks):
        ledger.level += 1
        server.update(server.dt)


@pytest.fixture(scope="module")
def data():
    with Server(PREFABS, record=(file := BytesIO())) as server:
        count_up(server, 5)
    return file.getvalue()


def last_level(file):
    with Playback(
        PREFABS, BytesIO(file) if isinstance(file, bytes) else file
    ) as playback:
        playback.update(playback.end)
        return playback.entities[1].get(Ledger).level


def test_a_path_is_readable_while_it_is_written(tmp_path):
    with Server(PREFABS, record=tmp_path / "match.rec") as server:
        count_up(server, 30)
        assert 22 <= last_level(tmp_path / "match.rec") < 30
    assert last_level(str(tmp_path / "match.rec")) == 30


def test_nothing_is_written_over(tmp_path):
    (path := tmp_path / "match.rec").write_bytes(b"precious")
    with pytest.raises(FileExistsError):
        Server(PREFABS, record=path)
    with path.open("r+b") as file, pytest.raises(UsageError, match="not empty"):
        Server(PREFABS, record=file)
    with path.open("rb") as file, pytest.raises(UsageError, match="for writing"):
        Server(PREFABS, record=file)
    assert path.read_bytes() == b"precious"


@pytest.mark.parametrize("file", [StringIO(), True, b"bytes"])
def test_it_takes_a_path_or_a_binary_file(file):
    with pytest.raises(TypeError, match="a path or a binary file"):
        Server(PREFABS, record=file)
    with pytest.raises(TypeError, match="a path or a binary file"):
        Playback(PREFABS, file)


def test_it_can_be_compressed_as_it_is_written(tmp_path):
    path = tmp_path / "match.rec.gz"
    with gzip.open(path, "xb") as file, Server(PREFABS, record=file) as server:
        count_up(server, 5)
    assert last_level(gzip.decompress(path.read_bytes())) == 5


class SmallDisk(BytesIO):
    def write(self, data):
        room = 4000 - self.tell()
        if super().write(data[:room]) < len(data):
            raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_stops_the_recording_and_not_the_game(caplog):
    files = SmallDisk(), SmallDisk()
    with play(record=files[0]) as session:
        client, crate = join(session, record=files[1]), session.server.spawn(CRATE)
        for level in range(100):
            crate.get(Ledger).controller.level = level
            session.step()
        assert on(client, crate, Ledger).level == 99
        endpoint = session.server._loop_.players.remote[1].link.endpoint
        assert endpoint.sent_sections is endpoint.outgoing.listener is None
    assert ["No space left" in each for each in caplog.messages] == [True, True]
    assert all(0 < last_level(file) < 99 for file in files)


@pytest.mark.parametrize("padding", [0, 4096])
def test_after_a_crash_it_plays_to_the_last_whole_tick(data, padding):
    ends = [each.offset + each.length for each in BlockReader(BytesIO(data)).scan()]
    for length in range(ends[1], len(data), 7):
        cut = data[:length] + bytes(padding)
        whole = sum(cut[:end] == data[:end] for end in ends[1:])
        assert last_level(cut) == whole


def test_damage_before_the_last_tick_is_found(data):
    *_, last = blocks = list(BlockReader(BytesIO(data)).scan())
    for place in range(blocks[0].offset + blocks[0].length - 9, last.offset - 21, 3):
        damaged = bytearray(data)
        damaged[place] ^= 4
        with pytest.raises(SaveError, match="corrupt: the checksum is wrong"):
            last_level(bytes(damaged))


def huge_block():
    fields = struct.pack("<BQII", 0, 9, 1 << 31, 0)
    return fields + struct.pack("<I", zlib.crc32(fields))


def bomb():
    header = pack_header(1 / 30, None, zlib.compress(bytes(20 << 20)), [])
    return pack_block(ticks.HEADER, 0, header)


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda data: b"", "cut short"),
        (lambda data: data[:200], "no whole tick"),
        (lambda data: b"<html>" * 9, "not a recording"),
        (lambda data: Server(PREFABS).save(), "this is a save"),
        (gzip.compress, "unpack the recording first"),
        (lambda data: data.replace(b"\r\n", b"\n"), "handled as text"),
        (lambda data: data[:12] + b"\2" + data[13:], "format 2.*update autogen"),
        (lambda data: data + huge_block(), "a tick of over"),
        (lambda data: data[:14] + bomb(), "a description of over"),
        (lambda data: data + pack_block(0, 2, b""), "out of order"),
        (lambda data: data + pack_block(0, 6, b""), "truncated, in tick 6"),
        (lambda data: data[:14] + pack_block(0, 2, b""), "no description"),
    ],
)
def test_a_bad_file_is_refused_in_words(data, change, words):
    with pytest.raises(SaveError, match=words):
        last_level(change(data))


def test_too_many_entities_are_refused(data, monkeypatch):
    monkeypatch.setattr(scene, "MAX_RECORDED_VALUES", 10)
    with pytest.raises(SaveError, match="too many entities"):
        Recording(BytesIO(data)).scene_at(0)


def test_a_file_that_is_only_open_for_writing_is_named(tmp_path):
    with open(tmp_path / "a.rec", "wb") as file, Server(PREFABS, record=file) as server:
        count_up(server, 2)
        with pytest.raises(UsageError, match="give its path"):
            Playback(PREFABS, file)


def test_a_server_at_which_nothing_happened_says_so():
    with Server(PREFABS, record=(file := BytesIO())) as server:
        server.update(1)
    with pytest.raises(SaveError, match="begins with its first entity or player"):
        Playback(PREFABS, file)


def test_another_games_prefabs_get_a_warning(data, caplog):
    Playback([CRATE], BytesIO(data)).close()
    assert not caplog.records
    Playback([Prefab("other", Ledger)], BytesIO(data)).close()
    assert "none of the recorded prefabs" in caplog.text
