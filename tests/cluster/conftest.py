import os

import pytest

from autogen.cluster.local import LocalRedis, find_redis


@pytest.fixture
def redis_installed():
    if find_redis() is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("neither redis-server nor valkey-server is on the PATH")


@pytest.fixture
def redis(redis_installed):
    with LocalRedis() as redis:
        yield redis
