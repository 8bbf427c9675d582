"""Prefabs and short cuts that the deformation tests share."""

import numpy as np

from autogen.components.deformation import (
    Deformable,
    ImpactAuthority,
    LatticeDeformationComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab

NOSE = (2.3, 0.0, 0.6)
TAIL = (-2.3, 0.0, 0.6)
BACK = (-1, 0, 0)
FORWARD = (1, 0, 0)


def car(*others, cls=LatticeDeformationComponent, **settings):
    settings.setdefault("authority", ImpactAuthority.OWNING_CLIENT)
    return Prefab("car", NetworkTransformComponent, cls.configure(**settings), *others)


def drive(session):
    """Spawn a car for a new client. Return the client, and the server's entity."""
    driver = session.connect()
    entity = session.server.spawn("car", owner=driver.id, on_disconnect="release")
    session.run_until(lambda: entity.id in driver.entities)
    return driver, entity


def watch(session, entity):
    client = session.connect()
    session.run_until(lambda: entity.id in client.entities)
    return client


def body(world, entity):
    return world.entities[entity.id].get(Deformable)


def is_damaged(body):
    return bool(body.lattice.any())


def same(*bodies):
    return all(np.array_equal(bodies[0].lattice, each.lattice) for each in bodies[1:])


def random_hit(random):
    point = random.uniform(-2.3, 2.3), random.uniform(-1, 1), random.uniform(0, 1.5)
    direction = [random.gauss(0, 1) for _ in range(3)]
    return point, direction, random.uniform(3, 15)


def record(event):
    calls = []
    event.connect(lambda *args: calls.append(args[0] if len(args) == 1 else args))
    return calls
