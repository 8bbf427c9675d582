import math

import pytest

from autogen.runtime import Prefab, RoleError, Server, UsageError, Vector3
from tests.game.generated.lab import Health, Item, LedgerBase, Mover
from tests.game.prefabs import (
    BOOK,
    CRATE,
    PLAYER,
    PREFABS,
    Ledger,
    Transform,
    join,
    on,
    play,
)


@pytest.fixture
def crate():
    return Server(PREFABS).spawn(CRATE)


def test_a_bad_value_fails_in_the_setter_and_changes_nothing(crate):
    ledger, transform = crate.get(Ledger).controller, crate.get(Transform).controller
    for controller, name, value in [
        (ledger, "level", -1),
        (ledger, "ratio", math.inf),
        (ledger, "label", b"x"),
        (ledger, "slots", [1, 2]),
        (transform, "translation", Vector3(1.0, math.nan, 0.0)),
        (transform, "translation", Vector3("1", 2, 3)),
    ]:
        before = repr(getattr(controller, name))
        with pytest.raises((TypeError, ValueError), match=rf"\.{name}: "):
            setattr(controller, name, value)
        assert repr(getattr(controller, name)) == before


def test_a_vector_setter_takes_any_iterable(crate):
    transform = crate.get(Transform)
    transform.controller.translation = (part for part in [1, 2, 3])
    assert repr(transform.translation) == "Vector3(x=1.0, y=2.0, z=3.0)"


def test_nothing_can_be_edited_in_place_or_shared_by_default(crate):
    other = crate.world.spawn(CRATE)
    ledger = crate.get(Ledger)
    ledger.controller.items.append(Item(tags=[1]))
    ledger.controller.slots[1] = 7
    with pytest.raises(AttributeError):
        crate.get(Transform).controller.translation.x = 1.0
    with pytest.raises(AttributeError):
        ledger.controller.items[0].kind = 2
    with pytest.raises(TypeError):
        ledger.controller.items[0].tags[0] = 2
    with pytest.raises(RoleError):
        ledger.slots[0] = 1
    assert (other.get(Ledger).items, other.get(Ledger).slots) == ([], [0, 0, 0, 0])


def test_a_vector_is_a_list_with_a_limit(crate):
    marks = crate.get(Health).controller.marks
    marks += [1, 2, 3]
    marks.insert(0, 9)
    marks[1:3] = [5]
    marks.reverse()
    assert (marks.pop(), marks, marks.index(5)) == (9, [3, 5], 1)
    for refused in (range(6), [1, "two"]):
        with pytest.raises((TypeError, ValueError), match=r"Health\.marks"):
            marks.extend(refused)
    assert marks == [3, 5]
    with pytest.raises(ValueError, match="expected 7"):
        crate.get(Health).controller.grid[:2] = []


def test_each_role_reads_and_writes_only_its_own():
    with play() as session:
        owner, other = join(session, 2)
        entity = session.server.spawn(PLAYER, owner=owner.id)
        session.step(2)
        truth, mine, seen = (
            on(w, entity, Ledger) for w in (session.server, owner, other)
        )
        on(owner, entity, Mover).controller.sprinting = True
        mine.controller.sensitivity = 2.0
        assert mine.secret == ""
        for forbidden in [
            lambda: seen.controller,
            lambda: seen.secret,
            lambda: seen.notes,
            lambda: seen.sensitivity,
            lambda: seen.interpolated("secret"),
            lambda: mine.plan,
            lambda: mine.controller.plan,
            lambda: setattr(mine.controller, "level", 0),
            lambda: mine.controller.slots.__setitem__(0, 1),
            lambda: setattr(truth.controller, "sensitivity", 1.0),
            lambda: setattr(truth, "level", 1),
            lambda: owner.spawn(BOOK),
            lambda: owner.despawn(mine.entity),
        ]:
            with pytest.raises(RoleError):
                forbidden()


def test_a_despawned_entity_can_be_read_but_not_written(crate):
    ledger = crate.get(Ledger)
    ledger.controller.level = 4
    crate.world.despawn(crate)
    assert (crate.alive, ledger.level) == (False, 4)
    with pytest.raises(RoleError, match="despawned"):
        ledger.controller.level = 5


def test_a_component_is_found_by_its_generated_or_derived_class(crate):
    assert crate.get(LedgerBase) is crate.get(Ledger)
    assert crate.find(Mover) is None
    with pytest.raises(
        UsageError, match=r"no Mover here; it has NetworkTransformComponent, Ledger"
    ):
        crate.get(Mover)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("ledger.announce(1)", "use .controller.announce"),
        ("ledger.items.append(None)", "write .controller.items"),
        ("ledger.slots[0] = 1", "write .controller.slots"),
        ("del ledger.items[:]", "write .controller.items"),
        ("ledger.items += [None]", "write .controller.items"),
    ],
)
def test_using_the_component_for_its_controller_says_so(mistake, advice):
    with play() as session:
        ledger = session.server.spawn(BOOK).get(Ledger)
        with pytest.raises(AttributeError, match=advice):
            exec(mistake, {"ledger": ledger})


def test_a_mixins_member_may_share_an_rpcs_name():
    class Herald:
        def announce(self):
            return "hear ye"

    class Crier(Ledger, Herald):
        pass

    prefab = Prefab("crier", Crier)
    with play(prefab) as session:
        assert session.server.spawn(prefab).get(Crier).announce() == "hear ye"
