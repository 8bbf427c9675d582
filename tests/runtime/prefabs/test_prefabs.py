import pytest

from autogen.runtime import (
    LocalComponent,
    Prefab,
    PrefabError,
    Server,
    UsageError,
    Validated,
)
from autogen.testing import Session
from tests.game.behaviour import LedgerController, MoverController
from tests.game.generated.lab import (
    Health,
    LedgerBase,
    LedgerControllerBase,
    Mover,
    MoverControllerBase,
)
from tests.game.prefabs import BOOK, Ledger, Transform


def test_components_activate_after_those_they_depend_on():
    prefab = Prefab("p", Mover, LedgerBase, Health, Transform)
    assert prefab.components == (Transform, Health, Mover, Ledger)


def test_relations_give_the_other_component_or_none():
    full, bare = Prefab("full", Mover, Transform, Health), Prefab(
        "bare", Mover, Transform
    )
    server = Server([full, bare])
    entity = server.spawn("full")
    assert entity.get(Mover).health is entity.get(Health)
    assert (
        entity.get(Mover).controller.network_transform_controller
        is entity.get(Transform).controller
    )
    assert server.spawn(bare).get(Mover).controller.health_controller is None


def having(**methods):
    return Ledger.configure(controller=type("Mine", (LedgerControllerBase,), methods))


def test_helpers_may_have_names_like_handlers():
    helpers = having(
        handle_collision=lambda self, other: 0,
        on_hit=lambda self: 0,
        punish=lambda self, sender: 0,
    )
    assert Prefab("p", helpers).components == (Ledger,)


class Lazy(MoverControllerBase):
    def create_input(self, dt): ...


class Misspelt(LedgerController):
    def on_activte(self, migrating): ...


class Misplaced(LedgerController):
    def handle_announce(self, sender, number): ...


class Fussy(Mover, Validated):
    def check_settings(self):
        if self.thrust < 0:
            raise ValueError("thrust must not be negative")


@pytest.mark.parametrize(
    ("components", "message"),
    [
        ([Mover], "prefab 'p': Mover requires NetworkTransformComponent"),
        ([Ledger, LedgerBase], "Ledger is listed twice"),
        ([Transform, Mover.configure(controller=Lazy)], "must define process_input"),
        (
            [Ledger.configure(controller=MoverController)],
            "subclass of LedgerControllerBase",
        ),
        ([Ledger.configure(controller=Misspelt)], "did you mean on_activate"),
        ([Ledger.configure(controller=Misplaced)], "handled on the component"),
        ([Ledger()], "list the class Ledger, not an instance"),
        (
            [having(handle_nugde=lambda self, sender, number: 0)],
            "did you mean handle_nudge",
        ),
        (
            [having(hanlde_audit=lambda self, sender, number: 0)],
            "did you mean handle_audit",
        ),
        (
            [having(handle_Audit=lambda self, sender, number: 0)],
            "did you mean handle_audit",
        ),
        ([having(predict_nugde=lambda self, number: 0)], "did you mean predict_nudge"),
        ([having(handle_shoot=lambda self, sender: 0)], "no such RPC"),
        (
            [having(handle_audit=lambda self, number: 0)],
            r"must take \(self, sender, number\)",
        ),
        ([having(on_activate=lambda self: 0)], r"must take \(self, migrating\)"),
        ([LedgerController], "is not a component"),
        ([Transform, Fussy.configure(thrust=-1)], "Mover: thrust must not be negative"),
    ],
)
def test_a_wrong_prefab_says_what_is_wrong(components, message):
    with pytest.raises(PrefabError, match=message):
        Prefab("p", *components)


def test_a_setting_belongs_to_one_prefab():
    strong = Prefab(
        "strong", Transform, Mover.configure(thrust=50), Ledger.configure(level=3)
    )
    plain = Prefab("plain", Transform, Mover, Ledger)
    with Session([strong, plain]) as session:
        client = session.connect()
        ids = [session.server.spawn(prefab).id for prefab in (strong, plain)]
        session.step()
        seen = [client.entities[id] for id in ids]
        assert [(e.get(Mover).thrust, e.get(Ledger).level) for e in seen] == [
            (50, 3),
            (20, 0),
        ]


def test_only_a_servers_own_prefabs_spawn():
    with pytest.raises(
        UsageError, match="'boook' is not one of this server's prefabs: 'book'"
    ):
        Server([BOOK]).spawn("boook")


class Sprite(LocalComponent):
    runs_on = "client"

    def __init__(self, image):
        self.image = image


class Body(LocalComponent):
    runs_on = "server"


@pytest.mark.parametrize("host_plays", [False, True])
def test_local_components_exist_where_they_say_and_are_outside_the_hash(host_plays):
    drawn = Prefab("thing", Sprite.configure(image="a.png"), Ledger, Body)
    with Session([drawn], host_plays=host_plays) as session:
        client = session.connect()
        headless = session.connect(prefabs=[Prefab("thing", Ledger)])
        entity = session.server.spawn(drawn)
        session.step()
        assert entity.find(Body) and bool(entity.find(Sprite)) == host_plays
        assert client.entities[entity.id].get(Sprite).image == "a.png"
        assert client.entities[entity.id].find(Body) is None
        assert entity.id in headless.entities


class AboveGround(Transform, Validated):
    def check_settings(self):
        if self.translation.z < 0:
            raise ValueError(f"it starts at {self.translation.z}")


def test_a_component_can_refuse_the_starting_value_of_a_network_property():
    Prefab("p", Health, AboveGround.configure(translation=(0, 0, 1)))
    with pytest.raises(PrefabError, match="it starts at -2"):
        Prefab("p", Health, AboveGround.configure(translation=(0, 0, -2)))
