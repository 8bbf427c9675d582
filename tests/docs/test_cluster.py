"""The launcher's command is run by tests/cluster/test_processes.py."""

import os
from contextlib import ExitStack

from autogen.cluster import Cluster
from autogen.cluster.local import LocalRedis, find_redis
from autogen.transport import listen
from tests.cluster.waiting import wait_for
from tests.docs.pages import runs
from tests.tooling.support import need

PAGE = "docs/cluster.md"


@runs(PAGE, code="ZONES = ")
def test_a_ball_crosses_the_border_and_leaves_a_proxy(capsys, code):
    code.execute({})
    assert capsys.readouterr().out == "AUTHORITY SERVER\nSERVER AUTHORITY\n"


@runs(PAGE, zones="ZONES = ", code="cluster = Cluster(")
def test_each_server_takes_its_zone_and_populates_it(names, monkeypatch, zones, code):
    need(find_redis() or "redis-server")
    names.update(
        Cluster=Cluster, ZONES=zones.execute({})["ZONES"], listen=listen, os=os
    )
    code = code.replace("...", "spawned.append(zone)")
    spawned, servers = [], {}
    with LocalRedis() as redis, ExitStack() as stack:
        monkeypatch.setenv("AUTOGEN_REDIS", redis.url)
        for zone in "west", "east":
            monkeypatch.setenv("AUTOGEN_ZONE", zone)
            servers[zone] = code.execute(names | {"spawned": spawned})
            stack.enter_context(servers[zone]["server"])

        def are_populated():
            for each in servers.values():
                each["server"].update(0.01)
            return len(spawned) == 2

        wait_for(are_populated)
        assert sorted(spawned) == ["east", "west"]
        for zone, each in servers.items():
            assert list(each["cluster"].zones) == [zone]
