import os

import pytest

from autogen.saves import write_save


def test_it_makes_the_folder_and_replaces_the_file(tmp_path):
    path = tmp_path / "saves" / "wörld.save"
    for data in b"first\r\n", b"second":
        write_save(str(path), data)
        assert path.read_bytes() == data
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_save_and_no_litter(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space left")

    path = tmp_path / "world.save"
    write_save(path, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        write_save(path, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_and_the_permissions_stay(tmp_path):
    path, link = tmp_path / "world.save", tmp_path / "latest"
    path.touch(0o600)
    link.symlink_to(path)
    write_save(link, b"new")
    assert link.is_symlink() and path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600
