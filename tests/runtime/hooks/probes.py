"""A prefab whose hooks and handlers all report to the Log in their world's context."""

import math
from importlib import import_module
from pathlib import Path

import pytest

from autogen.cluster import Zone
from autogen.compiler import generate
from autogen.runtime import (
    LocalComponent,
    PredictionHooks,
    Prefab,
    ReplicationHooks,
    RewindHooks,
)
from autogen.testing import Session
from tests.game.prefabs import Transform, at

STYLES = ("generated", "by hand", "local")
ZONES = [Zone("west", x=(-math.inf, 0)), Zone("east", x=(0, math.inf))]


def generate_probes(root):
    """Generate Probe, and Plain and Rewinder: the same with no hooks and one group."""
    text = (Path(__file__).parent / "definitions/Probe.AutoComponent.xml").read_text()
    every = "Replication Rewind Prediction"
    (root / "xml").mkdir()
    for name, hooks in {"Probe": every, "Plain": "", "Rewinder": "Rewind"}.items():
        changed = text.replace('"Probe"', f'"{name}"').replace(every, hooks)
        (root / f"xml/{name}.AutoComponent.xml").write_text(changed)
    outcome = generate([root / "xml"], root / "probes")
    assert outcome.ok, outcome.diagnostics
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        return import_module("probes.hooked")


class Log:
    """Lists one world's calls. `does[name]` is run in each call of that name."""

    def __init__(self):
        self.calls = []
        self.does = {}

    def note(self, name, member, value=None):
        self.calls.append((name, member.entity.id, value))
        if name in self.does:
            self.does[name](member)

    def values(self, name):
        return [value for each, _, value in self.calls if each == name]

    def take(self, *names):
        """Return the calls of these names, and forget all calls."""
        calls, self.calls = self.calls, []
        return [call for call in calls if call[0] in names]

    def once(self, name, action):
        def run(member):
            del self.does[name]
            action(member)

        self.does[name] = run


def note(member, name, value=None):
    if member.world.context:
        member.world.context.note(name, member, value)


def x_of(member):
    return member.entity.get(Transform).translation.x


class ComponentHooks:
    def on_replicated(self, changed):
        assert type(changed) is frozenset
        note(self, "replicated", changed)

    def on_rewind_begin(self):
        note(self, "begin", x_of(self))

    def on_rewind_end(self):
        note(self, "end", x_of(self))

    def on_deactivate(self, migrating):
        note(self, "deactivate")


class ControllerHooks:
    """Its state outside properties is `trail`: every step that led to the present."""

    def on_activate(self, migrating):
        self.trail = ()

    def on_pre_replicate(self):
        note(self, "pre_replicate", self.world.tick)

    def on_save_prediction(self):
        note(self, "save", self.trail)
        return self.trail

    def on_restore_prediction(self, state):
        self.trail = state
        note(self, "restore", state)


class Kit:
    """Builds the prefab in one of the STYLES, and sessions that play with it."""

    def __init__(self, hooked, style):
        self.style = style
        name = "Probe" if style == "generated" else "Plain"
        self.Probe, input_class = getattr(hooked, name), getattr(hooked, f"{name}Input")

        class Component(self.Probe):
            def on_activate(self, migrating):
                self.level_changed.connect(lambda level: note(self, "event", level))

            def handle_ping(self, sender):
                note(self, "ping")

        class Controller(getattr(hooked, f"{name}Controller")):
            made = 0

            def create_input(self, dt):
                self.made += 1
                return input_class(self.made)

            def process_input(self, input, dt):
                self.step(input.number)
                note(self, "input", self.is_replaying)

            def predict_bump(self):
                self.step("bump")
                note(self, "bump")

            def handle_bump(self, sender):
                self.predict_bump()

            def step(self, what):
                self.steps += 1
                keeper = self.entity.find(Local) or self
                keeper.trail = (*getattr(keeper, "trail", ()), what)

        mixins = (ReplicationHooks, RewindHooks, PredictionHooks)
        Local = type(
            "Local", (ComponentHooks, ControllerHooks, LocalComponent, *mixins), {}
        )
        self.Local = Local
        if style == "local":
            self.parts = [Component.configure(controller=Controller), Local]
        else:
            extra = mixins if style == "by hand" else ()
            component = type("Probing", (ComponentHooks, Component, *extra), {})
            controller = type("Control", (ControllerHooks, Controller, *extra), {})
            self.parts = [component.configure(controller=controller)]
        self.prefab = Prefab("probe", Transform, *self.parts)

    def session(self, *prefabs, **options):
        session = Session([self.prefab, *prefabs], **options)
        for server in session.servers.values() or [session.server]:
            server.context = Log()
        return session

    def spawn(self, server, x=0, owner=None):
        return server.spawn(self.prefab, owner=owner and owner.id, init=at(x, 0, 0))

    def controller(self, world, entity):
        return world.entities[entity.id].get(self.Probe).controller

    def trail(self, world, entity):
        local = world.entities[entity.id].find(self.Local)
        return (local or self.controller(world, entity)).trail


def join(session, **options):
    return session.connect(context=Log(), **options)


def move(entity, x):
    entity.get(Transform).controller.translation = (x, 0, 0)
