"""A random match with a little of everything, for the tests of recordings."""

from io import BytesIO
from random import Random

from autogen.runtime.descriptions.conversion import plain
from autogen.runtime.facades.entity import state_of
from autogen.runtime.prefabs.values import slots_in
from autogen.runtime.simulation.drafts import frozen
from tests.game.bags import BAG, Bag
from tests.game.generated.lab import Item, Mover
from tests.game.prefabs import CRATE, PLAYER, PREFABS, Ledger, Transform, at, join, play

ALL = [*PREFABS, BAG]


class Match:
    """A server and one of its two clients record, each to memory."""

    def __init__(self, seed=1, **options):
        self.random = Random(seed)
        self.files = {"server": BytesIO(), "client": BytesIO()}
        options.setdefault("record", self.files["server"])
        self.session = play(BAG, seed=seed, interest_radius=20, **options)
        self.server = self.session.server
        self.client = join(self.session, record=self.files["client"])
        self.other = join(self.session)
        self.player = self.server.spawn(PLAYER, owner=self.client.id)
        self.server.spawn(PLAYER, owner=self.other.id)
        self.bag = self.server.spawn(BAG, owner=self.client.id).get(Bag).controller
        self.crates = []

    def step(self):
        """Make some changes, and run a tick."""
        random, server, number = self.random, self.server, self.random.randrange(999)
        if len(self.crates) < 6:
            self.crates.append(
                server.spawn(CRATE, init=at(random.uniform(0, 70), 0, 0))
            )
        for crate in self.crates[:4]:
            crate.get(Transform).controller.translation += (random.uniform(-3, 3), 0, 0)
        crate = random.choice(self.crates)
        ledger = random.choice([crate, self.player]).get(Ledger).controller
        match random.randrange(14):
            case 0:
                ledger.label, ledger.slots[number % 4] = "é" * (number % 9), number
            case 1:
                ledger.secret, ledger.plan = f"secret {number}", f"plan {number}"
            case 2:
                ledger.items = [Item()] * (number % 5)
            case 3:
                ledger.pages = [random.randbytes(number)] * 3  # It fits no packet.
            case 4:
                ledger.announce(number), ledger.flash(number)
            case 5:
                crate.get(Ledger).controller.level = number
                self.crates.remove(crate), server.despawn(crate)
            case 6:
                server.set_owner(crate, random.choice([None, 1, 2]))
            case 7 | 8:
                self.bag.stock[number % 20] = number
                self.bag.stock.pop(number % 19, None)
            case 9:
                self.player.get(Transform).controller.translation += (0, 0.5, 0)
            case 10 if mine := self.client.entities.get(self.player.id):
                mine.get(Mover).controller.forward = random.uniform(-1, 1)
                mine.get(Ledger).controller.sensitivity = number
        self.session.step()


def live_values(world):
    """Return what a world's recording should hold now."""
    found = {}
    for id, entity in world.entities.items():
        layout, values = (state := state_of(entity)).layout, state.values
        mask = layout.public | layout.hidden * world.is_server
        if entity.owner is not None and entity.owner == world.id:
            mask |= layout.private | layout.owner_written
        rounded = [
            p.type.round(frozen(v))
            for p, v in zip(layout.properties, values, strict=False)
        ]
        found[id] = layout.name, entity.owner, _plain(layout, rounded, mask)
    return found


def recorded_values(recording, scene):
    """Return a scene in the form of `live_values`."""
    player, found = recording.header.player, {}
    for id, entity in scene.entities.items():
        layout = entity.layout
        is_bystander = player is not None and entity.owner != player
        mask = layout.public if is_bystander else recording.header.audiences[layout]
        found[id] = layout.name, entity.owner, _plain(layout, entity.values, mask)
    return found


def _plain(layout, values, mask):
    return {s: plain(layout.properties[s].type, values[s]) for s in slots_in(mask)}
