"""`python -m autogen.cluster`, with a script that stands in for a server."""

import os
import signal
import subprocess
import sys

import pytest

from tests.cluster.waiting import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

SCRIPT = """
import os, time, redis
zone, store = os.environ["AUTOGEN_ZONE"], redis.from_url(os.environ["AUTOGEN_REDIS"])
if zone == "doomed":
    raise SystemExit(3)
try:
    os.write(1, f"{zone} {store.config_get('appendonly')['appendonly']}\\n".encode())
    time.sleep(60)
except KeyboardInterrupt:
    os.write(1, f"{zone} leaves {store.ping()}\\n".encode())
"""


@pytest.fixture
def launch(tmp_path):
    (tmp_path / "server.py").write_text(SCRIPT)
    (tmp_path / "tmp").mkdir()
    launchers = []

    def launch(*zones, script="server.py", **environment):
        launcher = subprocess.Popen(
            [sys.executable, "-m", "autogen.cluster", tmp_path / script, *zones],
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        launchers.append(launcher)
        return launcher

    yield launch
    for launcher in launchers:
        with launcher:
            launcher.terminate()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_servers_outlive_one_that_dies_and_all_stop_on_a_signal(
    redis_installed, launch, tmp_path, stop
):
    launcher = launch("west", "doomed", "east")
    pids = [int(launcher.stderr.readline().split()[3].strip(",")) for _ in range(4)]
    assert launcher.stderr.readline() == "doomed ended with status 3\n"
    assert {launcher.stdout.readline() for _ in range(2)} == {
        "west yes\n",
        "east yes\n",
    }
    launcher.send_signal(stop)
    assert launcher.wait(PATIENCE) == 0
    assert set(launcher.stdout) == {"west leaves True\n", "east leaves True\n"}
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.getpgid(pid)
    assert list((tmp_path / "tmp").iterdir()) == []


def test_it_fails_once_every_server_has(redis_installed, launch):
    assert launch("doomed").wait(PATIENCE) == 1


def test_what_is_missing_is_named(launch):
    for launcher, words in (
        (launch("west", PATH=""), "apt install redis-server"),
        (launch("west", script="absent.py"), "absent.py is not a file"),
    ):
        assert launcher.wait(PATIENCE) == 2 and words in launcher.stderr.read()
