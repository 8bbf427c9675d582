import os
import shutil
import subprocess
import sys

from tests.compiler.support import INPUT


def test_output_is_the_same_from_any_directory_order_seed_and_locale(project):
    project.types('<Enum Name="E"><Value Name="A"/></Enum>')
    project.component("Door", INPUT)
    project.component("Bell", INPUT.replace("float", "E"), namespace="Other")
    project.generate()
    expected = project.files()
    moved = shutil.move(project.definitions, project.folder / "déjà vu")
    shutil.rmtree(project.output)
    paths = sorted(os.listdir(moved), reverse=True)
    command = [
        sys.executable,
        "-m",
        "autogen",
        "generate",
        *paths,
        "-o",
        project.output,
    ]
    environment = {
        **os.environ,
        "PYTHONHASHSEED": "7",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
    }
    subprocess.run(command, cwd=moved, env=environment, check=True)
    assert project.files() == expected
