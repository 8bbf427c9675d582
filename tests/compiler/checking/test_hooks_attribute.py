"""The `Hooks` attribute, and the classes of a definition that does not have it."""

import pytest
from lxml import etree

from autogen._resources import resource_folder
from autogen.compiler.checking.analysis import analyse
from autogen.compiler.types.names import HOOK_METHODS
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import LocalComponent, Prefab
from autogen.testing import Session
from tests.compiler.support import FILE

HOOKS = [(group, hook) for group, hooks in HOOK_METHODS.items() for hook in hooks]


def door(hooks, body=""):
    return (
        f'<Component Name="Door" Namespace="Game" Hooks="{hooks}">\n{body}</Component>'
    )


def valid_by_the_xsd(text):
    schema = etree.XMLSchema(file=str(resource_folder("schemas") / "AutoComponent.xsd"))
    return schema.validate(etree.fromstring(text))


@pytest.mark.parametrize(
    ("hooks", "groups"),
    [
        ("", ()),
        ("Rewind Rewind", ("Rewind",)),
        (" Prediction\n\tReplication ", ("Replication", "Prediction")),
        ("Replication Rewind Prediction", ("Replication", "Rewind", "Prediction")),
    ],
)
def test_any_words_in_any_order_are_valid(hooks, groups):
    analysis = analyse({FILE: door(hooks)})
    assert analysis.diagnostics == []
    assert analysis.project.components[0].hooks == groups
    assert valid_by_the_xsd(door(hooks))


@pytest.mark.parametrize(
    ("hooks", "advice"),
    [
        ("Replication Rewnd", "did you mean Rewind?"),
        ("rewind", "did you mean Rewind?"),
        ("Physics", "Replication, Rewind or Prediction"),
        ("Replication,Rewind", "spaces"),
        ("Replication, Rewind", "spaces"),
        ("Rewind|Prediction", "spaces"),
        ("Rewind\xa0Prediction", "spaces"),
    ],
)
def test_a_wrong_word_is_refused_with_advice(hooks, advice):
    [found] = analyse({FILE: door(hooks)}).diagnostics
    assert found.rule == "invalid-value"
    assert advice in repr(found)
    assert not valid_by_the_xsd(door(hooks))


@pytest.mark.parametrize(("group", "hook"), HOOKS)
def test_a_member_collides_only_with_a_hook_that_is_asked_for(group, hook):
    name = hook.title().replace("_", "")
    member = f'<ArchetypeProperty Type="int" Name="{name}"/>'
    others = " ".join(HOOK_METHODS.keys() - {group})
    assert analyse({FILE: door(others, member)}).diagnostics == []
    [found] = analyse({FILE: door(group, member)}).diagnostics
    assert found.rule == "name-collision"
    assert hook in found.message


def test_it_is_an_error_for_o3de():
    text = door("Rewind").replace(
        " Hooks", ' OverrideComponent="false" OverrideController="false" Hooks'
    )
    analysis = analyse({FILE: text}, "o3de")
    [found] = analysis.diagnostics
    assert (found.rule, found.severity) == ("unknown-attribute", "error")
    assert "Hooks is for Python only" in found.message


def test_methods_with_the_hooks_names_are_left_alone_without_it(project):
    project.component(
        "Cart",
        """<NetworkInput Type="float" Name="Push"/>
        <NetworkProperty Type="float" Name="Way" ReplicateFrom="Authority"
            ReplicateTo="Client" IsPredictable="true" IsRewindable="true"/>""",
    )
    game, calls = project.load(), []
    methods = {hook: lambda *_, hook=hook: calls.append(hook) for _, hook in HOOKS}

    class Driver(type("Mine", (game.CartController,), methods)):
        def process_input(self, input, dt):
            self.way += 2 if self.is_authority else 1  # So it is always replayed.
            replays.append(self.is_replaying)

    replays = []
    cart = type("Cart", (game.Cart,), methods).configure(controller=Driver)
    local = type("Local", (LocalComponent,), methods)
    with Session(
        [Prefab("cart", NetworkTransformComponent, cart, local)], latency=0.05
    ) as session:
        server, client = session.server, session.connect()
        server.spawn("cart", owner=client.id)
        session.run(seconds=1)
        with server.rewind(server.tick - 2):
            server.sync_rewind((0, 0, 0), 10)

    assert any(replays)
    assert calls == []
