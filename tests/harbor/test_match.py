"""A whole match: a server and four bots, as separate processes over QUIC."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

TOURS = ("driver", "passenger", "gunner", "diver")


def test_every_peer_ends_in_the_same_state(project):
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen(
                [sys.executable, "-m", "harbor", "--headless", *arguments],
                cwd=project,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        server = start("--bots", str(len(TOURS)))
        join_string = server.stdout.readline().split()[-1]
        assert join_string.startswith("127.0.0.1:")
        flags = "--latency", "60", "--loss", "3"
        peers = [server, *(start(join_string, "--tour", t, *flags) for t in TOURS)]
        outputs = [peer.communicate(timeout=120)[0] for peer in peers]

    assert [peer.returncode for peer in peers] == [0] * len(peers)
    truth, *views = map(json.loads, outputs)
    for view in views:
        assert view["entities"] == truth["entities"]
        assert view["chat"] == views[0]["chat"]
    assert ["driver", "Hold on to something"] in views[0]["chat"]

    # Agreeing is worth something only if things happened.
    entities = list(truth["entities"].values())
    sailors = {
        each["SailorComponent.name"]: {k.split(".")[-1]: v for k, v in each.items()}
        for each in entities
        if each["prefab"] == "sailor"
    }
    car = next(each for each in entities if each["prefab"] == "car")
    assert car["dents"] and car["parts"]["bumper"] == "DETACHED"
    assert car["owner"] == sailors["driver"]["owner"]
    assert sailors["diver"]["rescues"] == 1
    assert sailors["gunner"]["score"] > 0
    assert sailors["gunner"]["score"] == sum(s["soakings"] for s in sailors.values())
