import pytest

from autogen.transport import connect, impair, listen
from autogen.transport.quic.addresses import JoinString, format_address

PRINT = "ab" * 32


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        (f"127.0.0.1:1/{PRINT}", f"127.0.0.1:1/{PRINT}"),
        (f" [::1]:65535/{':'.join(['AB'] * 32)}\n", f"[::1]:65535/{PRINT}"),
        ("bücher.test:7777", "xn--bcher-kva.test:7777"),
    ],
)
def test_join_strings_are_read(text, tidy):
    assert str(JoinString.parse(text)) == tidy


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "host is missing"),
        ("localhost", "port is missing"),
        ("localhost:0", "1 to 65535"),
        ("localhost:65536", "1 to 65535"),
        ("localhost:٣", "1 to 65535"),
        ("::1:7777", "brackets"),
        ("[nope]:7777", "not an IPv6 address"),
        ("a b:7777", "neither a host name"),
        ("a..b:7777", "neither a host name"),
        ("127.0.0:7777", "neither a host name"),
        ("localhost:7777/", "64 hexadecimal"),
        (f"localhost:7777/{PRINT[:-1]}", "64 hexadecimal"),
    ],
)
def test_a_malformed_join_string_names_its_fault(text, cause):
    with pytest.raises(ValueError, match=cause):
        JoinString.parse(text)


def test_connect_raises_at_once():
    with pytest.raises(ValueError, match="not a join string"):
        connect("127.0.0.1")


def test_an_argument_of_the_wrong_kind_is_named():
    with pytest.raises(TypeError, match="public_address is text"):
        listen(public_address=("game.test", 7777))
    with pytest.raises(TypeError, match=r"what connect\(\) or listen\(\) returns"):
        impair(f"127.0.0.1:1/{PRINT}", latency=0.1)


def test_an_ipv4_peer_of_an_ipv6_socket_is_shown_plainly():
    assert format_address(("::ffff:127.0.0.1", 5, 0, 0)) == "127.0.0.1:5"


@pytest.mark.parametrize(
    ("public", "start"), [("game.test", "game.test:{}/"), ("[::1]:9", "[::1]:9/")]
)
def test_a_public_address_goes_in_the_join_string(public, start):
    listener = listen(public_address=public)
    listener.close()
    assert listener.join_string.startswith(start.format(listener.port))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"port": 70000}, "0 to 65535"),
        ({"port": "7777"}, "0 to 65535"),
        ({"host": "game.test"}, "public_address"),
        ({"public_address": "a b"}, "neither a host name"),
        ({"public_address": "0.0.0.0"}, "pass host="),
        ({"public_address": "[::]:7777"}, "pass host="),
        ({"key": "key.pem"}, "needs the certificate"),
        ({"identity": "a", "certificate": "b"}, "not both"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        listen(**settings)
