import os
import queue
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from tests.tooling.support import (
    AUTOGEN,
    LAMP,
    SETTINGS,
    TEMPLATE,
    TYPES,
    add_component,
    append,
    autogen,
    edit,
    need,
    run,
)

pytestmark = pytest.mark.usefixtures("project")
HATCHLING = [sys.executable, "-m", "hatchling", "build"]


def wheel_names():
    [wheel] = Path("dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return wheel, archive.namelist()


def test_a_wheel_built_from_an_sdist_has_the_code_that_git_ignores(monkeypatch):
    run(*HATCHLING, "-t", "sdist")
    assert not Path("generated").exists()
    run(sys.executable, "-m", "tarfile", "-e", *Path("dist").glob("*.gz"), "unpacked")
    monkeypatch.chdir(next(Path("unpacked").iterdir()))
    run(*HATCHLING, "-t", "wheel")
    wheel, names = wheel_names()
    assert "generated/coast/lamp_component.md" in names
    assert not [name for name in names if "__pycache__" in name]
    script = "import generated.coast as c; print(c.__file__, c.Beam(2).name)"
    options = {
        "cwd": "dist",
        "env": {**os.environ, "PYTHONPATH": str(wheel.absolute())},
    }
    place, member = run(sys.executable, "-c", script, **options).rsplit(maxsplit=1)
    assert ".whl" in place
    assert member == "FLASHING"


def test_a_wheel_has_each_file_once_when_the_output_is_inside_a_src_package():
    Path("src").mkdir()
    Path("lighthouse").rename("src/lighthouse")
    append(SETTINGS, 'output = "src/lighthouse/net"\n')
    append(Path(".gitignore"), "*.private\n")
    Path("src/lighthouse/net").mkdir()
    Path("src/lighthouse/net/notes.private").touch()
    run(*HATCHLING, "-t", "wheel")
    _, names = wheel_names()
    assert names.count("lighthouse/net/coast/_lamp_component.py") == 1
    assert "lighthouse/net/notes.private" not in names

    edit(LAMP, '"Client"', '"Clint"')
    output = run(*HATCHLING, "-t", "wheel", ok=False)
    assert "error[invalid-value]" in output
    assert "Traceback" not in output


def test_an_editable_install_generates_in_place_and_holds_no_copy():
    append(SETTINGS, '[tool.hatch.build]\ndev-mode-dirs = ["."]\n')
    run(*HATCHLING, "-t", "wheel:editable")
    assert Path("generated/coast/_lamp_component.py").exists()
    assert not [name for name in wheel_names()[1] if "generated" in name]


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


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_watching_survives_broken_files_and_finds_new_ones():
    process = subprocess.Popen(
        [AUTOGEN, "generate", "--watch"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A suite that runs in the background has inherited SIG_IGN.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    lines = queue.Queue()
    reader = threading.Thread(target=lambda: list(map(lines.put, process.stdout)))
    reader.start()

    def expect(text):
        while text not in lines.get(timeout=60):
            pass

    try:
        expect("Wrote")
        edit(LAMP, '"Client"', '"Clint"')
        expect("invalid-value")
        edit(SETTINGS, "templates =", "tempates =")
        expect("did you mean templates?")
        edit(SETTINGS, "tempates =", "templates =")
        edit(LAMP, '"Clint"', '"Server"')
        expect("Wrote")
        assert "to Server" in Path("generated/coast/lamp_component.md").read_text()
        bell = add_component("Bell", folder="definitions/new/deeper")
        expect("Wrote")
        bell.unlink()
        expect("removed 2")
        append(TEMPLATE, "{{ oops }}")
        expect("'oops' is undefined")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        reader.join()
        process.stdout.close()


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [("watchfiles", "generate --watch", "watch"), ("pygls", "lsp", "lsp")],
)
def test_a_missing_extra_gives_the_install_command(module, command, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    message = autogen(*command.split(), exit_code=2).stderr
    assert f'pip install "autocomponents[{extra}]"' in message


def test_a_bare_generate_with_nothing_to_do_loads_no_library():
    autogen("generate")
    log = run(sys.executable, "-X", "importtime", "-m", "autogen", "generate")
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert {"generated is up to date.", "tomllib"} <= loaded
    assert not loaded & {"click", "jinja2", "lxml", "pydantic"}
