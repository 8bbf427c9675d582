import pytest

from tests.transport.quic.loopback import manual_loopback


@pytest.fixture
def net():
    with manual_loopback() as loopback:
        yield loopback
