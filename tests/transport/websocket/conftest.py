import pytest

from tests.transport.quic.certificate_authority import issue
from tests.transport.websocket.peers import web_loopback


@pytest.fixture
def net():
    with web_loopback() as loopback:
        yield loopback


@pytest.fixture
def certify(tmp_path):
    """Return `listen`'s arguments for a certificate, and write its authority's ca.pem."""

    def certify(name="127.0.0.1", **dates):
        root = issue("root", is_authority=True)
        leaf = issue(name, root, **dates)
        (tmp_path / "ca.pem").write_bytes("# Főtanúsítvány\n".encode() + root.chain_pem)
        (tmp_path / "chain.pem").write_bytes(leaf.chain_pem)
        (tmp_path / "key.pem").write_bytes(leaf.key_pem)
        return {"certificate": tmp_path / "chain.pem", "key": tmp_path / "key.pem"}

    return certify
