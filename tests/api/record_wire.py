"""Play a seeded game of the format_1 project on a bad network, and print its datagrams.

Each line is a tick: the sizes of what each client sent (a>) and was sent (a<), lost
datagrams included, and a digest of their bytes. `--hex` prints the bytes in place of the
sizes, for comparing two revisions. test_wire.py says when to record again.
"""

import sys
from hashlib import sha256
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("format_1")))

from depot.rack import RackComponent

from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Prefab, Removal
from autogen.testing import Session, snapshot
from generated.depot import CartComponent, Parcel, SamplerComponent, Shift

RACK = Prefab("rack", RackComponent.configure(load=1), SamplerComponent)
CART = Prefab("cart", Transform, CartComponent)
ROCK = Prefab("rock", Transform)
NETWORK = {"latency": 0.06, "jitter": 0.03, "loss": 0.15, "duplication": 0.03}


class Recorder:
    """Connects clients, and prints what passes their links in each tick."""

    def __init__(self, session, show):
        self.session, self.show, self.sent = session, show, []
        session.server.before_tick.connect(lambda dt: self.flush())

    def connect(self, name):
        client = self.session.connect(token=name, wait=False)
        link = self.session.link(client)
        link.to_server.intercept = lambda data: self.note(f"{name}>", data)
        link.to_client.intercept = lambda data: self.note(f"{name}<", data)
        self.session.run_until(lambda: client.is_connected)
        return client

    def note(self, direction, datagram):
        self.sent.append((direction, bytes(datagram)))
        return datagram

    def flush(self):
        digest = sha256(repr(self.sent).encode()).hexdigest()[:12]
        shown = [f"{direction}{self.show(data)}" for direction, data in self.sent]
        print(self.session.server.tick, digest, *shown)
        self.sent.clear()


def use_the_rack(session, rack, owner):
    """Send RPCs both ways, containers, many types, and a property of each audience."""
    mine = owner.entities[rack.id].get(RackComponent).controller
    mine.store(Parcel("first"))
    mine.store(Parcel("second", route=[4, 5]), weight=4)
    mine.wish = Shift.NIGHT
    truth = rack.get(RackComponent).controller
    sampler = rack.get(SamplerComponent).controller
    truth.code, truth.cost = 2, 3
    for step in range(12):
        truth.counts[step % 3] += step
        truth.creak((0, 0, step))
        sampler.i64, sampler.half, sampler.axis = -(step**9), step / 4, step / 12
        session.step()
    sampler.text, sampler.many = "grüß" * 40, range(100)
    sampler.packed_turn, sampler.spot = (0, 0.6, 0, 0.8), (3, -8)
    session.run_until(lambda: mine.receipts == ["first", "second"])
    del truth.parcels[0]


def drive(session, cart, owner):
    """Send inputs and a predicted RPC, and correct the prediction once."""
    session.run_until(lambda: cart.id in [each.id for each in owner.owned])
    mine = owner.entities[cart.id].get(CartComponent).controller
    mine.push = 1
    mine.light(not mine.lit)
    session.run(0.5)
    cart.get(CartComponent).controller.pushes += 100
    session.run(0.7)
    mine.push = 0
    assert owner.corrections


def move_out_of_sight_and_back(session, rock, client):
    removals = []
    client.entity_removed.connect(lambda entity, why: removals.append(why))
    rock.get(Transform).controller.teleport((500, 0, 0))
    session.run_until(lambda: removals == [Removal.OUT_OF_INTEREST])
    rock.get(Transform).controller.translation = (1, 1, 0)
    session.run_until(lambda: rock.id in client.entities)


def play(session, recorder):
    server = session.server
    a, b = recorder.connect("a"), recorder.connect("b")
    for player in server.connections.values():
        player.viewpoint = (0, 0, 0)
    rack, cart = server.spawn(RACK, owner=a.id), server.spawn(CART, owner=a.id)
    rocks = [server.spawn(ROCK) for _ in range(60)]
    session.run_until(lambda: len(a.entities) == len(b.entities) == 62)
    use_the_rack(session, rack, a)
    drive(session, cart, a)
    server.set_owner(cart, b.id)
    drive(session, cart, b)
    move_out_of_sight_and_back(session, rocks[0], b)
    rocks[1].get(Transform).controller.attach(cart)

    # More changes than a packet holds, for one client on a short budget.
    server.connections[b.id].bytes_per_second = 6000
    for step in range(10):
        for number, rock in enumerate(rocks[2:]):
            rock.get(Transform).controller.translation = (number / 4, step, 1)
            rock.get(Transform).controller.scale = 1 + step
        session.step()
    for rock in rocks[30:]:
        server.despawn(rock)

    late = recorder.connect("c")
    server.connections[late.id].viewpoint = (0, 0, 0)
    server.connections[a.id].disconnect("time is up")
    session.run(2)
    assert a.ended and snapshot(b) == snapshot(late) == snapshot(server)


if __name__ == "__main__":
    with Session([RACK, CART, ROCK], seed=1, interest_radius=50, **NETWORK) as session:
        play(session, Recorder(session, bytes.hex if "--hex" in sys.argv else len))
