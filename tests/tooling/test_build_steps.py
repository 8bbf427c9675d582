from pathlib import Path

import pytest

from tests.tooling.support import (
    AUTOGEN,
    LAMP,
    TEMPLATE,
    TYPES,
    add_component,
    append,
    edit,
    need,
    run,
)

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize("tool", ["make", "Ninja", "Unix Makefiles"])
def test_a_build_generates_exactly_when_an_input_changes(tool, project):
    far = Path("shared types/Far.AutoTypes.xml")
    far.parent.mkdir()
    far.write_text('<Types Namespace="Coast"><Alias Name="Range" Type="int"/></Types>')
    add_component("Horn", f'<Include File="{far.as_posix()}"/>')
    if tool == "make":
        need("make")
        command, output = ["make", f"AUTOGEN='{AUTOGEN}'"], Path("generated")
    else:
        need("cmake", "ninja" if tool == "Ninja" else "make")
        run("cmake", "-B", "build", "-G", tool, f"-DAUTOGEN={AUTOGEN}")
        command, output = ["cmake", "--build", "build"], Path("build/generated")

    def generates():
        log = run(*command)
        return "Wrote" in log or "generated is up to date" in log

    assert generates()
    Path("lighthouse/__init__.py").write_text("")
    assert not generates()
    changes = [
        lambda: edit(LAMP, "Beam::Steady", "Beam::Off"),
        lambda: append(TYPES, "<!-- This changes no output. -->"),
        lambda: edit(far, '"int"', '"float"'),
        lambda: append(TEMPLATE, "The end."),
        lambda: add_component("Bell", folder="definitions/deeper"),
    ]
    for number, change in enumerate(changes):
        change()
        assert generates(), number
        assert not generates(), number
    assert (output / "coast/bell.md").read_text().endswith("The end.")

    edit(LAMP, '"Client"', '"Clint"')
    for _ in range(2):
        assert "invalid-value" in run(*command, ok=False)
    LAMP.unlink()
    assert generates()
    assert not (output / "coast/_lamp_component.py").exists()
    assert not generates()
