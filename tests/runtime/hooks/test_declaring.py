"""Which classes have hooks, and which mistakes a prefab refuses."""

import sys
from functools import wraps

import pytest

from autogen.runtime import (
    LocalComponent,
    PredictionHooks,
    Prefab,
    PrefabError,
    ReplicationHooks,
    RewindHooks,
    Server,
)
from autogen.testing import Session
from tests.game.prefabs import Transform

# For each hook: its mixin, whether it is the controller's, and an override.
HOOKS = {
    "on_pre_replicate": (ReplicationHooks, True, lambda self: None),
    "on_replicated": (ReplicationHooks, False, lambda self, changed: None),
    "on_rewind_begin": (RewindHooks, False, lambda self: None),
    "on_rewind_end": (RewindHooks, False, lambda self: None),
    "on_save_prediction": (PredictionHooks, True, lambda self: None),
    "on_restore_prediction": (PredictionHooks, True, lambda self, state: None),
}


def derive(hooked, name, on_controller, members, *mixins):
    """Return a component for a prefab, with these members on one of its two classes."""
    component, controller = getattr(hooked, name), getattr(hooked, f"{name}Controller")
    if on_controller:
        derived = type("Mine", (controller, *mixins), members)
        return component.configure(controller=derived)
    return type("Mine", (component, *mixins), members)


def hooks_called(hooked, *components):
    """Play until every hook has had its occasion, and return those that Python ran."""
    called = set()

    def watch(frame, event, argument):
        if event == "call":
            called.add(frame.f_code.co_name)

    with Session([Prefab("p", Transform, *components)], latency=0.05) as session:
        server, alice = session.server, session.connect()
        entity = server.spawn("p", owner=alice.id)
        session.step(8)
        probe = entity.find(hooked.Probe) or entity.get(hooked.Plain)
        probe.controller.offset = 1
        previous = sys.getprofile()
        sys.setprofile(watch)
        try:
            session.step(4)
            with server.rewind(server.tick - 1):
                server.sync_rewind((0, 0, 0), 1)
        finally:
            sys.setprofile(previous)
        assert alice.corrections
    return called & set(HOOKS)


def named(hook):
    function = HOOKS[hook][2]
    return type(function)(function.__code__.replace(co_name=hook), {})


@pytest.mark.parametrize("hook", HOOKS)
def test_only_the_hook_that_is_overridden_is_called(hooked, hook):
    mixin, on_controller, _ = HOOKS[hook]
    members = {hook: named(hook)}
    local = type("Local", (LocalComponent, mixin), members)
    for components in (
        [derive(hooked, "Probe", on_controller, members)],
        [derive(hooked, "Plain", on_controller, members, mixin)],
        [hooked.Probe, local],
    ):
        assert hooks_called(hooked, *components) == {hook}


def test_a_method_with_a_hooks_name_is_the_games_own_without_the_mixin(hooked):
    members = {hook: named(hook) for hook in HOOKS}
    local = type("Local", (LocalComponent,), members)
    for on_controller in (False, True):
        plain = derive(hooked, "Plain", on_controller, members)
        assert hooks_called(hooked, plain, local) == set()


@pytest.mark.parametrize("hook", HOOKS)
def test_a_hook_on_the_wrong_side_is_refused(hooked, hook):
    mixin, on_controller, function = HOOKS[hook]
    side = "controller" if on_controller else "component"
    for wrong in (
        derive(hooked, "Probe", not on_controller, {hook: function}),
        derive(hooked, "Plain", not on_controller, {hook: function}, mixin),
    ):
        with pytest.raises(PrefabError, match=f"Mine.{hook} would never .* the {side}"):
            Prefab("p", wrong)


def test_a_hook_is_refused_if_only_the_other_side_has_its_mixin(hooked):
    class Feeder(hooked.PlainController):
        def on_pre_replicate(self): ...

    class Reader(hooked.Plain, ReplicationHooks): ...

    with pytest.raises(
        PrefabError, match="add ReplicationHooks to the bases of Feeder"
    ):
        Prefab("p", Reader.configure(controller=Feeder))


def test_a_group_that_was_not_asked_for_takes_no_names(hooked):
    members = {"on_replicated": lambda self: None}
    prefab = Prefab("p", derive(hooked, "Rewinder", False, members))
    assert not issubclass(prefab.components[0], ReplicationHooks)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"on_replicated": lambda self: None}, r"must take \(self, changed\)"),
        ({"on_rewind_began": lambda self: None}, "did you mean on_rewind_begin"),
    ],
)
def test_a_misspelt_hook_or_a_missing_parameter_is_refused(hooked, members, message):
    with pytest.raises(PrefabError, match=message):
        Prefab("p", derive(hooked, "Probe", False, members))


def test_an_override_that_copies_the_stubs_attributes_is_still_called():
    ticks = []

    class Body(LocalComponent, ReplicationHooks):
        @wraps(ReplicationHooks.on_pre_replicate)
        def on_pre_replicate(self):
            ticks.append(self.world.tick)

    with Server([Prefab("p", Body)]) as server:
        server.spawn("p")
        server.update(server.dt)
    assert ticks == [1]


@pytest.mark.parametrize(
    ("runs_on", "expected"),
    [
        ("server", {"on_pre_replicate", "on_rewind_begin", "on_rewind_end"}),
        ("client", {"on_replicated", "on_save_prediction", "on_restore_prediction"}),
    ],
)
def test_a_local_component_has_hooks_only_where_it_runs(hooked, runs_on, expected):
    bases = (LocalComponent, ReplicationHooks, RewindHooks, PredictionHooks)
    local = type("Local", bases, {h: named(h) for h in HOOKS} | {"runs_on": runs_on})
    assert hooks_called(hooked, hooked.Plain, local) == expected
