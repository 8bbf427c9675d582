"""A match without windows, which ends with every peer printing its state as JSON.

Once all have joined, each bot plays its tour. The server then waits for the harbor to
come to rest, and calls the roll. Nobody leaves until all have reported, since leaving
changes the state.
"""

import json
from itertools import repeat

from autogen.components.swimming import SeaComponent, Waves
from autogen.runtime import Client, Server, World

from . import bots
from .census import census
from .components.chat import ChatLog
from .generated.harbor import Order, Progress, RollCallComponent
from .loop import frames

# Frames and not seconds, so that a process that is starved of time waits longer.
_QUIET_FRAMES = 45


def referee(server: Server, players: int) -> None:
    """Run until that many bots have joined, played and reported."""
    departures: list[str] = []
    server.disconnected.connect(
        lambda player, why: departures.append(f"{player.token} left: {why}")
    )
    for _ in zip(_call_the_roll(server, players), frames([server]), strict=False):
        if departures:
            raise SystemExit(f"The match ended early. {departures[0]}")


def compete(client: Client, tour: bots.Tour) -> None:
    """Play one tour, report when called, and stay until the server closes."""
    client.disconnected.connect(lambda why: None)  # Or the end is logged as a fault.
    clock = frames([client])
    for _ in zip(_answer_the_roll(client, tour), clock, strict=False):
        if client.ended:
            raise SystemExit(f"The match ended early: {client.ended}")
    while not client.ended:
        next(clock)


def _call_the_roll(server: Server, players: int) -> bots.Steps:
    def wait_for(progress: Progress) -> bots.Steps:
        while players > sum(
            call.controller.progress >= progress
            for call in server.each(RollCallComponent)
        ):
            yield

    def give(order: Order) -> None:
        for call in server.each(RollCallComponent):
            call.controller.order = order

    yield from wait_for(Progress.PLAYING)
    give(Order.PLAY)
    yield from wait_for(Progress.FINISHED)
    for sea in server.each(SeaComponent):  # Or whatever floats would never rest.
        sea.controller.primary_waves = sea.controller.breaking_waves = Waves()
    state, quiet = census(server), 0
    while quiet < _QUIET_FRAMES:
        yield
        before, state = state, census(server)
        quiet = quiet + 1 if state == before else 0
    give(Order.REPORT)
    yield from wait_for(Progress.REPORTED)
    _report(server)


def _answer_the_roll(client: Client, tour: bots.Tour) -> bots.Steps:
    while not client.owned:
        yield
    call = client.owned[0].get(RollCallComponent)
    while call.order < Order.PLAY:
        yield
    yield from bots.play(client, tour, repeat=False)
    call.controller.progress = Progress.FINISHED
    while call.order < Order.REPORT:
        yield
    yield from repeat(None, _QUIET_FRAMES)
    _report(client)
    call.controller.progress = Progress.REPORTED


def _report(world: World) -> None:
    chat = list(world.service(ChatLog).lines)
    report = {"entities": census(world), "chat": chat}
    print(json.dumps(report, default=repr), flush=True)
