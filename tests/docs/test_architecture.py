"""The architecture page is a map, so all that it names must be there."""

import re

from tests.docs.pages import CHECKOUT, read, runs

PAGE = "docs/architecture.md"
SOURCE = CHECKOUT / "autogen"
LABELS = {"generated classes", "inputs and", "state and", "the game writes"}


@runs(PAGE, diagram="COMPILER")
def test_the_diagram_names_real_modules(diagram):
    phrases = set(re.findall(r"\b[a-z_]+(?: [a-z_]+)*\b", diagram.text))
    modules = {path.stem for path in SOURCE.rglob("*")}
    assert phrases - modules == LABELS | {"replays", "compares"}


def test_each_file_to_open_is_in_the_folder_that_its_table_names():
    named, folder = [], None
    for line in read(PAGE).partition("## To change X")[2].splitlines():
        if heading := re.match(r"\| To change \| Open, in `(.*)`", line):
            folder = CHECKOUT / heading[1]
        elif line.startswith("| "):
            named += [
                folder / name for name in re.findall("`(.*?)`", line.split("|")[2])
            ]
    assert len(named) > 100
    assert [path for path in named if not path.exists()] == []
