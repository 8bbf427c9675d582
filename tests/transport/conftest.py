import pytest

from tests.transport.support import Loopback


@pytest.fixture
def net(monkeypatch):
    with Loopback() as loopback:
        for module in "quic.listener", "quic.dialer", "impaired":
            monkeypatch.setattr(
                f"autogen.transport.{module}.perf_counter", lambda: loopback.now
            )
        yield loopback
