import os
import shutil
import sys

from tests.docs.pages import CHECKOUT, runs
from tests.docs.shell import shell
from tests.tooling.support import autogen, need

PAGE = "README.md"


def copy_quick_start():
    unwanted = shutil.ignore_patterns("generated")
    example = "examples/quickstart"
    shutil.copytree(CHECKOUT / example, example, ignore=unwanted)


def assert_ends_in_agreement(output):
    assert "the spectator sees 75 hit points" in output
    assert output.splitlines()[-2].count("2.00 m") == 3
    assert "corrected 0 times" in output


@runs(PAGE, command="pip install .")
def test_pip_would_install_the_clone(command):
    options = "--dry-run --no-deps --no-build-isolation"
    output = shell(f"python -m {command.text} {options}", CHECKOUT)
    assert "Would install autocomponents-" in output


@runs(PAGE, command="make run")
def test_make_run_plays_the_quick_start(folder, command):
    need("make")
    copy_quick_start()
    shutil.copy(CHECKOUT / "Makefile", folder)
    # This environment takes the place of the one that make would install.
    os.symlink(sys.prefix, ".venv")
    assert_ends_in_agreement(shell(f"{command.text} --old-file=.venv/.installed"))


@runs(PAGE, command="autogen generate && python play.py")
def test_the_quick_start_needs_no_make(folder, command):
    copy_quick_start()
    assert_ends_in_agreement(shell(command.replace("\\", os.sep).text))


@runs(PAGE, definition="<Component", command="autogen generate", code="with Session(")
def test_the_example_prints_the_change(folder, capsys, definition, command, code):
    definition.save("definitions/HealthComponent.AutoComponent.xml")
    autogen(*command.text.split()[1:])
    code.execute({})
    assert capsys.readouterr().out == "40.0\n"
