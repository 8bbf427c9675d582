"""A game as it was generated for runtime.v2. It passes if it prints each part's name."""

import math
from contextlib import contextmanager

from autogen.components.mounting import Door, DoorSide, RiderComponent
from autogen.components.swimming import SwimState
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import (
    INVALID_ENTITY_ID,
    Prefab,
    PrefabError,
    Quaternion,
    RoleError,
    Transform,
    Vector3,
)
from autogen.testing import Session
from depot.cart import CartComponentController
from depot.rack import Paint, RackComponent
from depot.stall import StallComponent
from generated.depot import (
    BAYS,
    GATE,
    STALL,
    CartComponent,
    Marks,
    NoteComponentBase,
    Parcel,
    SamplerComponent,
    Shift,
)


class DarkCart(CartComponentController):
    has_bulb = False


RACK = Prefab(
    "rack",
    RackComponent.configure(capacity=20, signs=["in", "out"], load=1),
    SamplerComponent,
    NoteComponentBase,
    Paint,
)
CART = Prefab("cart", NetworkTransformComponent, CartComponent, RiderComponent)
DARK = Prefab(
    "dark", NetworkTransformComponent, CartComponent.configure(controller=DarkCart)
)


@contextmanager
def raises(error):
    try:
        yield
    except error:
        return
    raise AssertionError(f"no {error.__name__}")


@contextmanager
def playing(prefab, cls, loss=0.1):
    """Give the session, and the component on the server, its owner and a spectator."""
    with Session([RACK, CART, DARK, STALL], latency=0.05, loss=loss, seed=1) as session:
        owner, spectator = session.connect(), session.connect()
        id = session.server.spawn(prefab, owner=owner.id).id
        session.run_until(lambda: id in owner.entities and id in spectator.entities)
        session.run(1)
        peers = session.server, owner, spectator
        yield session, *[peer.entities[id].get(cls) for peer in peers]


def declarations():
    assert (BAYS, GATE, Shift.NIGHT, Marks.HEAVY) == (3, (1, 2, 3), 5, 2)
    definition = RackComponent.definition
    assert definition.qualified_name == "Depot::RackComponent"
    assert definition.archetypes[0].suffix == "kg"
    assert definition.properties[0].description == "What it bears now."
    with raises(PrefabError):
        Prefab("no transform", CartComponent)
    with raises(PrefabError):
        Prefab("both", NetworkTransformComponent, CartComponent, RackComponent)

    with playing(RACK, RackComponent) as (_, truth, _, seen):
        assert (seen.capacity, seen.signs, seen.model) == (20, ("in", "out"), 7)
        assert seen.load == 1
        assert seen.entity.get(NoteComponentBase).text == "mind the gap"
        assert seen.paint.colour == "green"
        sampler = truth.entity.get(SamplerComponent)
        assert truth.sampler_component is sampler
        assert truth.controller.sampler_controller is sampler.controller


def structs():
    plain = Parcel()
    assert (plain.label, plain.size, plain.route) == ("none", (1, 2, 3), ())
    assert (plain.from_, plain.side) == (INVALID_ENTITY_ID, DoorSide.BACK)
    changed = plain.replace(route=[4, 5], size=[2, 2, 2])
    assert (changed.label, changed.route, changed.size.x) == ("none", (4, 5), 2)
    assert {plain, changed} == {Parcel(), Parcel(size=(2, 2, 2), route=(4, 5))}
    with raises(AttributeError):
        plain.label = "other"
    with raises(ValueError):
        Parcel("far too long a label")


def replication():
    values = {
        "flag": False,
        "i8": -128,
        "i16": -(2**15),
        "i32": -(2**31),
        "i64": -(2**63),
        "u8": 7,
        "u16": 2**16 - 1,
        "u32": 2**32 - 1,
        "u64": 2**64 - 1,
        "half": 1.5,
        "single": 0.25,
        "double": 0.1,
        "other": 9,
        "player": 4,
        "text": "grüß",
        "label": "12345678",
        "blob": b"\0\xff",
        "tag": b"wxyz",
        "uuid": "12345678-1234-5678-1234-567812345678",
        "v2": (1, 2),
        "v3": (3, 4, 5),
        "v4": (0, 0.5, 1, 1),
        "turn": (0, 0, 1, 0),
        "pose": Transform(Vector3(1, 2, 3), Quaternion(1, 0, 0, 0), 2),
        "bits": 0xABC,
        "axis": -1,
        "spot": (8, -8),
        "many": (1, -2, 3),
        "two": (True, False),
        "pair": (1, "one"),
        "shift": Shift.DAY,
        "marks": Marks.HEAVY,
        "parcel": Parcel("box", Marks.FRAGILE, route=[1]),
        "door": Door(DoorSide.RIGHT, (0, 1, 0), 0.25, 0.75),
        "wetness": SwimState.SWIMMING | SwimState.SUBMERGED,
    }
    with playing(RACK, SamplerComponent) as (session, truth, _, seen):
        assert (seen.flag, seen.i8, seen.u8, seen.single) == (True, -1, 255, 0.5)
        assert (seen.text, seen.tag, seen.v3) == ("hello", b"ab", GATE)
        assert (seen.other, seen.player) == (INVALID_ENTITY_ID, 2**32 - 1)
        assert (seen.shift, seen.marks) == (Shift.NIGHT, Marks.FRAGILE | Marks.HEAVY)

        for name, value in values.items():
            setattr(truth.controller, name, value)
        truth.controller.packed_turn = Quaternion.from_yaw(1)
        with raises(ValueError):
            truth.controller.u8 = 256
        session.run(2)
        late = session.connect()
        session.run(2)
        for copy in seen, late.entities[truth.entity.id].get(SamplerComponent):
            assert {name: getattr(copy, name) for name in values} == values
            assert math.isclose(copy.packed_turn.yaw(), 1, abs_tol=0.01)
            assert copy.shift is Shift.DAY and copy.v3.z == 5


def audiences():
    with playing(RACK, RackComponent) as (session, truth, owned, seen):
        rack = truth.controller
        rack.wear, rack.code, rack.cost = 1, 2, 3
        owned.controller.wish = Shift.NIGHT
        session.run(2)
        assert (seen._wear, owned.code, truth.cost) == (1, 2, 3)
        assert rack.wish is Shift.NIGHT
        for component, name in (seen, "code"), (owned, "cost"), (seen, "controller"):
            with raises(RoleError):
                getattr(component, name)
        with raises(RoleError):
            owned.controller.load = 5


def containers_and_events():
    with playing(RACK, RackComponent) as (session, truth, _, seen):
        events = []
        for (
            name
        ) in "load_changed counts_changed parcels_changed parcels_resized".split():
            getattr(seen, name).connect(lambda *a, name=name: events.append((name, *a)))
        rack, box = truth.controller, Parcel("box")
        rack.parcels.append(box)
        rack.counts[2] += 8
        rack.load = 4
        session.run(2)
        assert events == [
            ("load_changed", 4),
            ("counts_changed", 2, 9),
            ("parcels_changed", 0, box),
            ("parcels_resized", 1),
        ]
        rack.parcels = [Parcel(), box]
        with raises(ValueError):
            rack.parcels.append(box)
        del rack.parcels[0]
        rack.counts = (3, 2, 1)
        session.run(2)
        assert (list(seen.counts), list(seen.parcels)) == ([3, 2, 1], [box])


def rpcs():
    with playing(RACK, RackComponent, loss=0) as (session, truth, owned, seen):
        owned.controller.store(Parcel("first"))
        owned.controller.store(Parcel("second"), weight=4)
        session.run(1)
        assert truth.controller.last_sender == owned.world.id
        assert (seen.load, owned.controller.receipts) == (7, ["first", "second"])

        received = []
        seen.creak_received.connect(received.append)
        truth.controller.creak()
        truth.controller.creak((0, 0, 1), to=owned.world.id)
        truth.empty()
        session.run(1)
        assert (seen.creaks, received) == ([(None, GATE)], [GATE])
        assert sorted(where for _, where in owned.creaks) == [(0, 0, 1), GATE]
        assert (seen.load, len(seen.parcels)) == (0, 0)
        with raises(RoleError):
            seen.empty()


def prediction():
    with playing(CART, CartComponent) as (session, truth, owned, seen):
        assert owned.rider_component is owned.entity.get(RiderComponent)
        cart = owned.controller
        cart.push = 1
        session.step()
        assert (owned.pushes, truth.pushes) == (1, 0)
        session.step(29)
        cart.push = 0
        session.run(2)
        assert (owned.pushes, truth.pushes, cart.replays) == (30, 30, 0)
        for copy in truth, owned, seen:
            x = copy.network_transform_component.translation.x
            assert math.isclose(x, 3, abs_tol=0.001)

        truth.controller.pushes = 100
        session.run(2)
        assert owned.pushes == 100 and cart.replays and owned.world.corrections

    for prefab, stays_lit in (CART, True), (DARK, False):
        with playing(prefab, CartComponent) as (session, truth, owned, seen):
            owned.controller.light(True)
            assert owned.lit and not truth.lit
            session.run(2)
            assert (owned.lit, seen.lit) == (stays_lit, stays_lit)


def maps_and_requests():
    assert (STALL.former_names, STALL.always_relevant) == (("booth",), True)
    with playing(STALL, StallComponent) as (session, truth, _, seen):
        removed = []
        seen.prices_removed.connect(removed.append)
        truth.controller.prices = {"rope": 3, "map": 12}
        truth.controller.sign = (1, 2, 3)
        session.run(1)
        assert (dict(seen.prices), seen.sign) == ({"rope": 3, "map": 12}, (1, 2, 3))
        reply = seen.buy("rope")
        session.run(2)
        assert (reply.result(), removed, seen.heard) == (5, ["rope"], {"prices", "sign"})


def rewind():
    with playing(RACK, RackComponent) as (session, truth, _, _):
        then = session.server.tick
        truth.controller.load = 3
        truth.controller.counts[0] = 6
        session.step(5)
        with session.server.rewind(then):
            assert (truth.load, truth.counts[0], truth.controller.load) == (1, 1, 3)
        with session.server.rewind(then + 0.5):
            assert truth.load == 2
        assert (truth.load, truth.counts[0]) == (3, 6)


for part in (
    declarations,
    structs,
    replication,
    audiences,
    containers_and_events,
    rpcs,
    prediction,
    maps_and_requests,
    rewind,
):
    part()
    print(part.__name__)
