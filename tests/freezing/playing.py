"""Runs a build of the game, with no environment variables and so with no PATH."""

import subprocess
from threading import Timer

from tests.cluster.waiting import PATIENCE


def run(*command):
    """Return the lines that a program prints. It must not fail, and not warn."""
    result = subprocess.run(
        command, env={}, capture_output=True, text=True, timeout=PATIENCE
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout.splitlines()


def assert_plays(program, redis):
    with subprocess.Popen(
        [*program, "server", redis.url],
        env={},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        watchdog = Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            first = server.stdout.readline()
            assert first.startswith("127.0.0.1:"), first + server.stdout.read()
            seen = run(*program, "client", first.strip())
            assert seen == ["RED 99", "1.0 2.0 3.0", "honk"]
            assert (server.stdout.read(), server.wait()) == ("", 0)
        finally:
            watchdog.cancel()
            server.kill()

    misspelt, short = run(*program, "check")
    assert "did you mean handle_switch?" in misspelt
    assert short.endswith("must take (self, sender, colour)")
