import time

PATIENCE = 60
"""Seconds. Only a failing test waits this long."""


def wait_for(condition, pause=0.01):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result
