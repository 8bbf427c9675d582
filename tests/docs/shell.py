"""Runs the docs' commands as if this interpreter's environment were active."""

import os
import shlex
import subprocess
import sys
import sysconfig
import threading
from contextlib import contextmanager

PATIENCE = 120
"""Seconds. Only a failing test waits this long."""


def environment():
    path = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
    return inherited | {
        "PATH": os.pathsep.join([*path, os.environ["PATH"]]),
        "SDL_VIDEODRIVER": "dummy",
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "PIP_NO_INDEX": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }


def shell(command, folder="."):
    """Run a command to its end, and return what it printed."""
    result = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def started(command, folder, under=None):
    """Start a `python` command, or a script `under` that gets its arguments."""
    program, *arguments = shlex.split(command)
    assert program == "python"
    with subprocess.Popen(
        [sys.executable, *(["-c", under] if under else []), *arguments],
        cwd=folder,
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        # Not killed: the cluster's launcher must get to stop its own processes.
        watchdog = threading.Timer(PATIENCE, process.terminate)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.terminate()
