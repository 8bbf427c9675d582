"""TLS, origins and proxies."""

import socket
from contextlib import closing

import pytest

from autogen.runtime import Cause
from autogen.transport import connect, impair, listen
from tests.transport.websocket.peers import bare_server, open_raw, tcp_port

BEHIND = {"websocket_url": "wss://play.example.com/game"}


def test_a_real_certificate_gives_tls(net, certify, tmp_path):
    options = certify("localhost") | {"public_address": "localhost"}
    net.serve(listen(websocket_port=0, **options))
    url = net.listener.web_join_string
    assert url == f"wss://localhost:{tcp_port(net.listener)}"
    client = net.join(connect(url, trust=tmp_path / "ca.pem"))
    assert client.is_connected
    net.server.connections[client.id].disconnect("bye")
    net.until(lambda: client.ended)
    assert client.ended == (Cause.KICKED, "bye")


def test_a_client_checks_the_authority_and_the_name(net, certify, tmp_path):
    net.serve(listen(websocket_port=0, **certify()))
    url = net.listener.web_join_string
    renamed = connect(url.replace("127.0.0.1", "localhost"), trust=tmp_path / "ca.pem")
    for target, words in (renamed, "not valid for 'localhost'"), (url, "issuer"):
        ending = net.join(target).ended
        assert ending.cause is Cause.UNTRUSTED and words in ending.reason


def test_the_wrong_scheme_is_named(net, certify):
    net.serve(listen(websocket_port=0, **certify()))
    assert "wss://" in net.join(f"ws://127.0.0.1:{tcp_port(net.listener)}").ended.reason
    net.serve(listen(websocket_port=0))
    ending = net.join(f"wss://127.0.0.1:{tcp_port(net.listener)}").ended
    assert "ws://" in ending.reason or "no TLS" in ending.reason


def test_trust_needs_tls():
    with pytest.raises(ValueError, match="not encrypted"):
        connect("ws://localhost", trust="ca.pem")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"public_address": "play.example.com"}, "without encryption"),
        (BEHIND, "needs TLS"),
        ({"proxies": "127.0.0.1"}, "need websocket_url"),
        (BEHIND | {"proxies": "nginx"}, "IP addresses"),
        ({"websocket_url": "play.example.com"}, "ws:// or wss://"),
        ({"origins": "example.com"}, "not an origin"),
        ({"origins": ["https://example.com/game"]}, "no path"),
        ({"websocket_port": True}, "websocket_port must be"),
        ({"websocket_port": None, "origins": "*"}, "need a websocket_port"),
    ],
)
def test_a_bad_setting_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        listen(**{"websocket_port": 0} | options)


@pytest.mark.parametrize(
    ("made", "options", "words"),
    [
        ({"name": "play.example.com"}, {}, "is not for 127.0.0.1"),
        ({"days": -1}, {}, "expired"),
        ({}, {"websocket_url": "ws://127.0.0.1"}, "must begin with wss://"),
    ],
)
def test_a_certificate_must_fit_the_url(certify, made, options, words):
    with pytest.raises(ValueError, match=words):
        listen(websocket_port=0, **certify(**made), **options)


def test_a_taken_port_is_named_and_the_udp_port_is_freed(net):
    taken = net.enter_context(socket.create_server(("127.0.0.1", 0)))
    (first := listen()).close()
    with pytest.raises(OSError, match=r"on TCP .* in use") as error:
        listen(first.port, websocket_port=taken.getsockname()[1])
    listen(first.port).close()
    assert error.value.errno


def test_no_encryption_can_be_asked_for(net):
    server = bare_server(net, public_address="den.test", websocket_url="ws://den.test")
    assert server.transport.web_join_string == "ws://den.test"


def test_a_listener_without_the_port_says_what_is_missing(net):
    net.serve()
    with pytest.raises(AttributeError, match="websocket_port"):
        connect(net.listener.web_join_string)


@pytest.mark.parametrize(
    ("origins", "admitted", "refused"),
    [
        (
            None,
            ["http://localhost:8000", "https://127.0.0.1", "http://[::1]:1"],
            ["https://example.com", "http://localhost.example.com", "null", "\xff"],
        ),
        (
            ["HTTPS://Example.com:443/", "http://example.org:8000"],
            ["https://example.com", "http://example.org:8000"],
            ["http://example.com", "http://example.org", "http://localhost"],
        ),
        ("*", ["https://example.com", "null"], []),
        ([], [], ["http://localhost"]),
    ],
)
def test_origins(net, origins, admitted, refused):
    server = bare_server(net, origins=origins)
    for origin in None, *admitted:
        assert open_raw(net, server, Origin=origin).frames == []
    for origin in refused:
        code, reason = open_raw(net, server, Origin=origin).goodbye
        assert code == 4003 and "does not admit a page from" in reason
    assert len(server.opened) == len(admitted) + 1


def test_the_developer_is_told_of_a_refused_origin_but_not_flooded(net, caplog):
    server = bare_server(net)
    for number in 0, *range(20):
        open_raw(net, server, Origin=f"https://{number}.example")
    assert len(caplog.messages) == len(set(caplog.messages)) == 16
    assert "'https://0.example'" in caplog.messages[0]
    assert "origins=" in caplog.messages[0]


@pytest.mark.parametrize(
    ("header", "host"),
    [
        ("203.0.113.5", "203.0.113.5"),
        ("198.51.100.1, 203.0.113.5, 10.1.2.3", "203.0.113.5"),
        ("203.0.113.5:999", "203.0.113.5"),
        ("2001:db8::5", "[2001:db8::5]"),
        ("198.51.100.1, unknown", "127.0.0.1"),
        (None, "127.0.0.1"),
    ],
)
def test_a_proxy_reports_the_players_address(net, header, host):
    server = bare_server(net, proxies=["127.0.0.1", "10.0.0.0/8"], **BEHIND)
    assert server.transport.web_join_string == BEHIND["websocket_url"]
    open_raw(net, server, X_Forwarded_For=header)
    assert server.opened[0].address.rpartition(":")[0] == host


def test_nobody_else_is_believed(net, caplog):
    server = bare_server(net)
    open_raw(net, server, X_Forwarded_For="203.0.113.5")
    assert server.opened[0].address.startswith("127.0.0.1:")
    assert "proxies=" in caplog.text


def test_nobody_goes_round_the_proxy(net, caplog):
    server = bare_server(net, proxies="10.0.0.1", **BEHIND)
    raw = open_raw(net, server, X_Forwarded_For="10.0.0.1")
    assert raw.goodbye == (4003, "this server is reached at " + BEHIND["websocket_url"])
    assert server.opened == [] and "from 127.0.0.1" in caplog.text


def test_a_game_keeps_its_own_member_called_web_join_string():
    with closing(listen()) as listener:
        for transport in impair(listener), listener:
            with pytest.raises(AttributeError, match="a websocket_port"):
                _ = transport.web_join_string
            transport.web_join_string = "mine"
            assert transport.web_join_string == "mine"
