import sys

import pytest

from autogen.compiler import generate
from tests.compiler.support import DOOR, INPUT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_a_file_as_people_save_it_gives_the_same_output(project, encoding):
    path = project.component("Door", INPUT)
    project.generate()
    text = path.read_text("utf-8").replace('"float"', '" float "').replace(" N", "\tN")
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- é -->\n{text}'
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert project.generate(write=False)[-2:] == ([], [])


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_folder_is_searched_once_and_a_loop_is_not_followed(project):
    door = project.component("Door", INPUT)
    library = door.parent.rename(project.folder / "library")
    (project.definitions / "linked").symlink_to(library)
    (project.definitions / "twice").symlink_to(library)
    (library / "loop").symlink_to(project.folder)
    assert project.generate().sources == [project.definitions / "linked" / door.name]
    assert generate([project.definitions, library], project.output).ok
    assert DOOR in project.files()
