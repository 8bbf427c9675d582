"""`Prefab.with_component`."""

import pytest

from autogen.components.mounting import (
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import LocalComponent, Prefab, PrefabError
from autogen.testing import Session


class Sprite(LocalComponent):
    def __init__(self, image="", size=1):
        self.look = image, size


class Blinking(Sprite):
    pass


class Tuned(VehicleComponent):
    pass


CAR = Prefab(
    "car",
    Sprite.configure(image="car.png"),
    NetworkTransformComponent,
    MountableComponent.configure(seats=[Seat(drives=True)]),
    VehicleComponent.configure(top_speed=40, braking=3),
    priority=2,
    former_names=["cart"],
)


def spawned(prefab):
    with Session([prefab]) as session:
        entity = session.server.spawn(prefab)
        vehicle = entity.get(VehicleComponent)
        values = vehicle.top_speed, vehicle.braking, vehicle.drag
        return values, entity.get(Sprite).look, type(vehicle.controller)


def test_only_the_given_settings_change_and_only_in_the_copy():
    # 25 is the Init, which `configure` also gives when it is left out.
    changed = CAR.with_component(VehicleComponent, top_speed=25, drag=5)
    changed = changed.with_component(Sprite, size=2)
    assert spawned(changed)[:2] == ((25, 3, 5), ("car.png", 2))
    assert spawned(CAR)[:2] == ((40, 3, 2), ("car.png", 1))
    assert changed.components == CAR.components
    assert (changed.name, changed.priority, changed.former_names) == (
        "car",
        2,
        ("cart",),
    )


def test_derived_classes_and_controllers_take_over_and_stay():
    class Driver(spawned(CAR)[2]):
        pass

    changed = CAR.with_component(Tuned, controller=Driver).with_component(Blinking)
    changed = changed.with_component(VehicleComponent, drag=5)
    assert spawned(changed) == ((40, 3, 5), ("car.png", 1), Driver)
    assert (changed.components[0], changed.components[3]) == (Blinking, Tuned)


def test_a_new_component_comes_last_and_is_checked():
    assert CAR.with_component(RiderComponent).components[-1] is RiderComponent
    with pytest.raises(PrefabError, match="'bare': RiderComponent requires"):
        Prefab("bare").with_component(RiderComponent)
    with pytest.raises(PrefabError, match="no seats"):
        CAR.with_component(MountableComponent, seats=[])
    with pytest.raises(TypeError, match="top_sped"):
        CAR.with_component(VehicleComponent, top_sped=1)
    with pytest.raises(TypeError, match="without configure"):
        CAR.with_component(Sprite.configure(size=2))
