"""Helpers for tests that run autogen as a user or another tool would."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

from autogen.cli.app import commands

CHECKOUT = Path(__file__).parents[2]
CORPUS = CHECKOUT.parent / "shared" / "corpus"
AUTOGEN = shutil.which("autogen", path=sysconfig.get_path("scripts"))
LAMP = Path("definitions/LampComponent.AutoComponent.xml")
TYPES = Path("definitions/Coast.AutoTypes.xml")
TEMPLATE = Path("templates/{namespace}/{component}.md.jinja")
SETTINGS = Path("pyproject.toml")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")


def autogen(*arguments, exit_code=0, **options):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False, **options)
    assert result.exit_code == exit_code, result.output
    return result


def run(*command, ok=True, **options):
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert (result.returncode == 0) == ok, result.stdout
    return result.stdout


def commit(folder=".", tag=None):
    """Commit everything, in a new repository if the folder is not the top of one."""
    need("git")
    settings = "user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    run(*git, "init", cwd=folder)
    run(*git, "add", "--all", cwd=folder)
    run(*git, "commit", "--allow-empty", "-m", "Change", cwd=folder)
    if tag:
        run(*git, "tag", tag, cwd=folder)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


def add_component(name, body="", folder="definitions"):
    path = Path(folder, f"{name}.AutoComponent.xml")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f'<Component Name="{name}" Namespace="Coast">\n{body}\n</Component>\n'
    path.write_text(text, "utf-8")
    return path


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Work in a copy of examples/build, at a path that needs escaping."""
    folder = tmp_path / "light house"
    ignored = shutil.ignore_patterns("build", "generated", "dist")
    shutil.copytree(CHECKOUT / "examples" / "build", folder, ignore=ignored)
    monkeypatch.chdir(folder)
    for name in ("NO_COLOR", "FORCE_COLOR", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    return folder
