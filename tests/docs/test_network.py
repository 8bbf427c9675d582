"""Every socket here is on loopback, whatever address the page gives."""

import os
from functools import partial
from pathlib import Path

import pytest

from autogen.runtime import Cause, Client, Server
from autogen.transport import connect, impair, listen
from tests.docs.pages import runs
from tests.transport.quic.certificate_authority import issue
from tests.transport.quic.loopback import PREFABS, TICK
from tests.transport.websocket.peers import Bare, open_raw, web_loopback

PAGE = "docs/network.md"


@pytest.fixture
def loopback():
    with web_loopback() as loopback:
        yield loopback


def listener_of(call, port):
    made = []
    call.replace("7777", str(port)).execute(
        {"listen": lambda *args, **options: made.append(listen(*args, **options))}
    )
    return made.pop()


@runs(PAGE, code="while not (client.is_connected")
def test_a_client_connects(code):
    names = code.execute({})
    with names["server"] as server, names["client"] as client:
        assert client.is_connected and list(server.connections) == [client.id]


@runs(PAGE, call='identity="server.pem"')
def test_an_identity_keeps_the_join_string(folder, loopback, call):
    call = call.replace('"0.0.0.0"', '"127.0.0.1"')
    first = listener_of(call, port=0)
    first.close()
    loopback.serve(listener_of(call, first.port))
    assert loopback.join(first.join_string).is_connected
    assert os.name != "posix" or Path("server.pem").stat().st_mode & 0o777 == 0o600


@runs(PAGE, call='certificate="fullchain.pem"')
def test_a_real_certificate_gives_a_join_string_with_no_fingerprint(
    folder, loopback, call
):
    root = issue("root", is_authority=True)
    leaf = issue("localhost", root)
    Path("ca.pem").write_bytes(root.chain_pem)
    Path("fullchain.pem").write_bytes(leaf.chain_pem)
    Path("privkey.pem").write_bytes(leaf.key_pem)
    call = call.replace('"::"', '"127.0.0.1"').replace("play.example.com", "localhost")
    listener = listener_of(call, port=0)
    loopback.serve(listener)
    assert listener.join_string == f"localhost:{listener.port}"
    assert loopback.join(connect(listener.join_string, trust="ca.pem")).is_connected


@runs(PAGE, code="web = Client(")
def test_both_kinds_of_player_join(loopback, code):
    names = {"PREFABS": PREFABS, "Client": Client, "Server": Server}
    names = code.execute(names | {"listen": listen, "connect": connect})
    server, native, web = (loopback.add(names[n]) for n in ("server", "native", "web"))
    loopback.until(lambda: native.is_connected and web.is_connected)
    assert set(server.connections) == {native.id, web.id}


@runs(PAGE, call="websocket_port=8443")
def test_a_real_certificate_gives_a_secure_websocket(folder, loopback, call):
    root = issue("root", is_authority=True)
    leaf = issue("localhost", root)
    Path("ca.pem").write_bytes(root.chain_pem)
    Path("chain.pem").write_bytes(leaf.chain_pem)
    Path("key.pem").write_bytes(leaf.key_pem)
    call = call.replace('"::"', '"127.0.0.1"').replace("play.example.com", "localhost")
    loopback.serve(listener_of(call.replace("8443", "0"), port=0))
    url = loopback.listener.web_join_string
    assert url.startswith("wss://localhost:")
    assert loopback.join(connect(url, trust="ca.pem")).is_connected


@runs(PAGE, call="proxies=[")
def test_a_proxy_brings_the_players_address(loopback, call):
    call = call.replace('"0.0.0.0"', '"127.0.0.1"').replace("8080", "0")
    server = loopback.add(Bare(listener_of(call, port=0)))
    assert server.transport.web_join_string == "wss://example.com/play"
    headers = {"Origin": "https://example.com", "X-Forwarded-For": "203.0.113.5"}
    open_raw(loopback, server, **headers)
    assert server.opened[0].address.startswith("203.0.113.5:")


@pytest.fixture
def sign_in(names, loopback):
    """Run the block with a ticket. Return its two worlds and the player's messages."""

    def sign_in(code, ticket):
        listener, messages = listen(), []
        names.update(
            listen=lambda: listener,
            connect=connect,
            join_string=listener.join_string,
            accounts={"good": "Ann"},
            ticket=ticket,
            show_message=messages.append,
        )
        code.execute(names)
        return loopback.add(names["server"]), loopback.add(names["client"]), messages

    return sign_in


@runs(PAGE, code="def accept(")
def test_a_known_ticket_gets_an_entity(sign_in, loopback, capsys, code):
    server, client, _ = sign_in(code, "good")
    loopback.until(lambda: client.owned)
    player = server.connections[client.id]
    assert player.data == "Ann"
    client.close()
    loopback.until(lambda: not server.connections)
    assert capsys.readouterr().out.startswith(f"{player.address} {Cause.CLOSED} ")


@runs(PAGE, code="def accept(")
def test_an_unknown_ticket_is_told_to_sign_in(sign_in, loopback, code):
    server, client, messages = sign_in(code, "stale")
    loopback.until(lambda: client.ended)
    assert client.ended.cause is Cause.REFUSED and not server.entities
    assert messages == ["please sign in again"]


@runs(PAGE, code="link = impair(")
def test_an_impaired_link_adds_its_round_trip(loopback, code):
    loopback.serve()
    names = {
        "PREFABS": PREFABS,
        "Client": Client,
        "connect": connect,
        "impair": partial(impair, seed=1),
        "join_string": loopback.listener.join_string,
    }
    client = loopback.add(code.execute(names)["client"])
    loopback.until(lambda: client.is_connected)
    loopback.step(300)
    # By the manual clock. Each direction also waits for up to two updates.
    assert 0.15 <= client.stats.round_trip < 0.15 + 4 * TICK
    assert 0.1 < client.stats.loss < 0.45
