"""Run a cluster on this machine: a private Redis, and one process of SCRIPT for each ZONE.

Each finds Redis's URL in AUTOGEN_REDIS and its zone's name in AUTOGEN_ZONE. The others
carry on when one ends. Ctrl-C stops them all, and Redis's data is then deleted.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from .local import LocalRedis

_GRACE_SECONDS = 10
_IS_POSIX = os.name == "posix"


def main() -> int:
    """Run the servers until all have ended or a signal comes. Return the exit status."""
    parser = argparse.ArgumentParser("python -m autogen.cluster", description=__doc__)
    parser.add_argument("script", metavar="SCRIPT", type=Path, help="a server's main")
    parser.add_argument("zones", metavar="ZONE", nargs="+", help="a server's home")
    arguments = parser.parse_args()
    if not arguments.script.is_file():
        parser.error(f"{arguments.script} is not a file")

    # A handler that raised could lose a process that is being started.
    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP") if _IS_POSIX else ("SIGINT", "SIGTERM"):
        signal.signal(getattr(signal, name), lambda number, _: signals.append(number))

    with ExitStack() as stack:
        try:
            redis = stack.enter_context(LocalRedis())
        except OSError as error:
            parser.exit(2, f"{error}\n")
        _say(f"Redis is process {redis.process.pid}, on port {redis.port}")
        servers: dict[subprocess.Popen[bytes], str] = {}
        stack.callback(_stop, servers)
        for zone in arguments.zones:
            server = subprocess.Popen(
                [sys.executable, arguments.script],
                env=os.environ | {"AUTOGEN_REDIS": redis.url, "AUTOGEN_ZONE": zone},
                stdin=subprocess.DEVNULL,
                # Or Ctrl-C would interrupt it twice, the second time as it closes.
                start_new_session=True,
            )
            servers[server] = zone
            _say(f"{zone} is process {server.pid}")

        has_failed = False
        while servers and not signals:
            time.sleep(0.05)
            for server in [each for each in servers if each.poll() is not None]:
                _say(f"{servers.pop(server)} ended with status {server.returncode}")
                has_failed |= server.returncode != 0
            if redis.process.returncode is None and redis.process.poll() is not None:
                _say(f"Redis ended with status {redis.process.returncode}")
        return int(has_failed and not signals)


def _stop(servers: dict[subprocess.Popen[bytes], str]) -> None:
    """Interrupt them, so that each can say goodbye, and kill those that take too long."""
    if _IS_POSIX:  # On Windows, the console's Ctrl-C has reached them.
        for server in servers:
            server.send_signal(signal.SIGINT)
    deadline = time.monotonic() + _GRACE_SECONDS
    for server in servers:
        try:
            server.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
