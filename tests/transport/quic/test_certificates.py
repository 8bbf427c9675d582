import os

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from autogen.runtime import Cause
from autogen.transport import connect, listen
from autogen.transport.quic.certificates import Credentials, self_signed
from tests.transport.quic.certificate_authority import issue

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes")


@pytest.fixture
def join_certified(net, tmp_path):
    """Serve with a certificate from an authority's intermediate, and join by name."""

    def join(name="localhost", *, trusted=True, **details):
        root = issue("root", is_authority=True)
        middle = issue("intermediate", root, is_authority=True)
        leaf = issue(name, middle, **details)
        authority = root if trusted else issue("other", is_authority=True)
        (tmp_path / "chain.pem").write_bytes(leaf.chain_pem + middle.chain_pem)
        (tmp_path / "key.pem").write_bytes(leaf.key_pem)
        (tmp_path / "ca.pem").write_bytes(authority.chain_pem)
        net.serve(listen(certificate=tmp_path / "chain.pem", key=tmp_path / "key.pem"))
        target = f"localhost:{net.listener.port}"
        return net.join(connect(target, trust=tmp_path / "ca.pem"))

    return join


@pytest.mark.parametrize(
    "make_key",
    [
        lambda: ec.generate_private_key(ec.SECP256R1()),
        lambda: ec.generate_private_key(ec.SECP384R1()),
        lambda: rsa.generate_private_key(65537, 2048),
    ],
    ids=["P-256", "P-384", "RSA"],
)
def test_a_real_certificate_needs_no_fingerprint(join_certified, make_key):
    assert join_certified(key=make_key()).is_connected


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"name": "other.test"}, "is not for localhost, but for other.test"),
        ({"days": -1}, "expired on"),
        ({"since": 1, "days": 2}, "is not valid yet"),
        ({"trusted": False}, "is not from a trusted authority"),
    ],
)
def test_a_faulty_certificate_is_untrusted(net, join_certified, fault, words):
    ended = join_certified(**fault).ended
    assert ended.cause is Cause.UNTRUSTED and words in ended.reason
    assert not net.server.connections


def listen_as(public_address, folder, name, **details):
    leaf = issue(name, issue("root", is_authority=True), **details)
    (folder / "both.pem").write_bytes(leaf.chain_pem + leaf.key_pem)
    listener = listen(public_address=public_address, certificate=folder / "both.pem")
    listener.close()
    return listener


@pytest.mark.parametrize(
    ("public", "name"),
    [
        ("Play.Game.test.", "play.game.test"),
        ("play.game.test", "*.game.test"),
        ("127.0.0.1", "127.0.0.1"),
        ("[0::1]", "::1"),
    ],
)
def test_a_vouched_for_address_has_no_fingerprint(tmp_path, public, name):
    listener = listen_as(public, tmp_path, name)
    assert listener.join_string == f"{public}:{listener.port}"


@pytest.mark.parametrize(
    ("name", "days", "cause"),
    [
        ("game.test", 1, "is not for play.game.test, but for game.test"),
        ("*.test", 1, "is not for play.game.test"),
        ("play.game.test", -1, "expired on"),
    ],
)
def test_a_certificate_that_no_client_would_take_is_refused(
    tmp_path, name, days, cause
):
    with pytest.raises(ValueError, match=cause):
        listen_as("play.game.test", tmp_path, name, days=days)


def test_the_systems_authorities_are_trusted(net, tmp_path, monkeypatch):
    root = issue("root", is_authority=True)
    leaf = issue("localhost", root)
    (tmp_path / "ca.pem").write_bytes(root.chain_pem)
    (tmp_path / "both.pem").write_bytes(leaf.chain_pem + leaf.key_pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    net.serve(listen(public_address="localhost", certificate=tmp_path / "both.pem"))
    assert net.join().is_connected


def test_leaving_the_fingerprint_out_does_not_skip_the_check(net):
    net.serve()
    ended = net.join(f"127.0.0.1:{net.listener.port}").ended
    assert ended.cause is Cause.UNTRUSTED
    assert "whole join string" in ended.reason


def test_a_copied_certificate_is_useless_without_its_key(net):
    net.serve()
    stolen = self_signed()
    configuration = net.listener._configuration
    configuration.load_cert_chain(stolen.chain_pem)
    target = f"127.0.0.1:{net.listener.port}/{stolen.fingerprint}"
    assert net.join(target).ended.cause is Cause.UNTRUSTED


def test_an_identity_keeps_the_join_string_good(net, tmp_path):
    path = tmp_path / "state" / "server.pem"
    first = listen(identity=path)
    first.close()
    net.serve(listen(first.port, identity=path))
    assert net.join(first.join_string).is_connected
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_an_identity_is_for_its_owner_alone(tmp_path):
    path = tmp_path / "server.pem"
    listen(identity=path).close()
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    with pytest.raises(PermissionError, match="chmod 600"):
        listen(identity=path)


def test_a_damaged_identity_is_refused_and_kept(tmp_path):
    path = tmp_path / "server.pem"
    path.write_text("something else")
    with pytest.raises(ValueError, match="no certificate"):
        listen(identity=path)
    assert path.read_text() == "something else"


def test_unusable_files_are_named(tmp_path):
    chain, key = tmp_path / "chain.pem", tmp_path / "key.pem"
    chain.write_bytes(self_signed().chain_pem)
    with pytest.raises(FileNotFoundError, match=r"cannot read .*key\.pem"):
        listen(certificate=chain, key=key)
    for content, cause in [
        (b"text", "no private key"),
        (self_signed().key_pem, "does not belong"),
        (Credentials([], ed25519.Ed25519PrivateKey.generate()).key_pem, "unsupported"),
    ]:
        key.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            listen(certificate=chain, key=key)
    with pytest.raises(ValueError, match="no certificate"):
        connect("127.0.0.1:1", trust=key)
