from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.game.behaviour import Ledger
from tests.game.generated.lab import Health, Lamp, Mover

BOOK = Prefab("book", Ledger)
CRATE = Prefab("crate", Transform, Ledger, Health)
PLAYER = Prefab("player", Transform, Mover, Health, Ledger)
LAMP = Prefab("lamp", Lamp)
ROCK = Prefab("rock", Transform)
PREFABS = [BOOK, CRATE, PLAYER, LAMP, ROCK]

BAD = {
    "latency": 0.06,
    "jitter": 0.03,
    "loss": 0.3,
    "duplication": 0.1,
    "reordering": 0.1,
}


def play(*extra, **options):
    """Return a session whose server logs to its context."""
    return Session([*PREFABS, *extra], context=[], **options)


def join(session, count=1, **options):
    clients = [session.connect(context=[], **options) for _ in range(count)]
    return clients[0] if count == 1 else clients


def on(world, entity, cls):
    """Return a peer's copy of one of an entity's components."""
    return world.entities[entity.id].get(cls)


def at(*position):
    def init(entity):
        entity.get(Transform).controller.translation = position

    return init


def logged(world, kind):
    return [entry[-1] for entry in world.context if entry[0] == kind]


def record(event):
    calls = []
    event.connect(lambda *args: calls.append(args[0] if len(args) == 1 else args))
    return calls


def drop_next(lane, count):
    """Lose the next few datagrams in one direction."""
    left = [count]

    def intercept(datagram):
        left[0] -= 1
        return datagram if left[0] < 0 else None

    lane.intercept = intercept


def capture(lane):
    datagrams = []
    lane.intercept = lambda datagram: datagrams.append(datagram) or datagram
    return datagrams
