"""The project as users get it. Dependencies come from this environment, offline."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_makes_and_runs_a_project(route, tmp_path):
    if route == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, CHECKOUT)
        [requirement] = tmp_path.glob("*.whl")
    elif shutil.which("git") and (CHECKOUT / ".git").exists():
        requirement = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, requirement)

    # Without `site`, the editable install's .pth file can't lead back to the checkout.
    path = [str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    options = {
        "cwd": tmp_path / "game",
        "env": {**os.environ, "PYTHONPATH": os.pathsep.join(path)},
    }
    options["cwd"].mkdir()
    python = [sys.executable, "-S"]
    assert str(site) in run(
        *python, "-c", "import autogen_stock as s; print(s.__file__)", **options
    )
    command = shutil.which("autogen", path=site / "bin")
    assert command
    run(*python, command, "init", **options)
    run(*python, command, "generate", **options)
    assert "onlooker 8.00 m" in run(*python, "play.py", **options)

    recording = CHECKOUT / "tests" / "api" / "format_2_stored" / "client.rec"
    run(*python, command, "report", recording, "-o", "report.html", **options)
    assert "class WorldMap" in (options["cwd"] / "report.html").read_text("utf-8")
