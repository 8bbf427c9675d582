import gc

from tests.game.generated.lab import Item
from tests.game.prefabs import BOOK, Ledger, Transform, join, on, play, record

NAMES = ["level", "label", "ratio", "slots", "items"]


def listen(ledger):
    log = []
    for name in NAMES:
        getattr(ledger, f"{name}_changed").connect(
            lambda *args, name=name: log.append((name, *args))
        )
    ledger.items_resized.connect(lambda size: log.append(("resized", size)))
    return log


def test_writer_and_receivers_get_the_same_events_in_declaration_order():
    with play(host_plays=True) as session:
        owner, other = join(session, 2)
        entity = session.server.spawn(BOOK, owner=owner.id)
        session.step()
        copies = [on(world, entity, Ledger) for world in (session.server, owner, other)]
        logs, visible = [listen(copy) for copy in copies], []
        for copy in copies:
            copy.label_changed.connect(
                lambda _, copy=copy: visible.append(copy.slots[2])
            )
        ledger = entity.get(Ledger).controller
        ledger.label_changed.connect(lambda label: setattr(ledger, "level", 5))
        ledger.items.append(Item(1))
        ledger.slots[2] = 8
        ledger.label = "b"
        assert logs == [[], [], []]
        session.step(3)
        expected = [
            ("label", "b"),
            ("slots", 2, 8),
            ("items", 0, Item(1)),
            ("resized", 1),
            ("level", 5),
        ]
        assert logs == [expected] * 3
        assert visible == [8, 8, 8]


def test_only_a_net_change_at_wire_precision_is_an_event():
    with play() as session:
        client = join(session)
        entity = session.server.spawn(BOOK)
        ledger = entity.get(Ledger).controller
        ledger.ratio = 0.5
        session.step()
        logs = [listen(on(world, entity, Ledger)) for world in (session.server, client)]
        ledger.level = 1
        ledger.level = 0
        ledger.ratio = 0.5 + 1e-12
        session.step(2)
        assert logs == [[], []]


def test_the_initial_state_is_no_event():
    with play() as session:
        logs = []
        session.server.entity_added.connect(
            lambda e: logs.append(listen(e.get(Ledger)))
        )
        session.server.spawn(
            BOOK, init=lambda e: setattr(e.get(Ledger).controller, "level", 3)
        )
        client = session.connect(wait=False)
        client.entity_added.connect(lambda e: logs.append(listen(e.get(Ledger))))
        session.run(1)
        assert logs == [[], []]


def test_a_listener_added_after_a_write_still_hears_of_it():
    with play() as session:
        ledger = session.server.spawn(BOOK).get(Ledger)
        ledger.controller.level = 2
        heard = record(ledger.level_changed)
        session.step(2)
        assert heard == [2]


def test_many_listeners_set_off_no_garbage_collection():
    with play() as session:
        rocks = [session.server.spawn("rock").get(Transform) for _ in range(1500)]
        heard = set()
        for rock in rocks:
            rock.translation_changed.connect(lambda place: heard.add(place.x))
        for tick in range(1, 30):
            if tick == 20:
                before = gc.get_stats()[0]["collections"]
            for rock in rocks:
                rock.controller.translation += (1, 0, 0)
            session.step()
        assert heard == set(range(1, 30))
        assert gc.get_stats()[0]["collections"] - before <= 2


def test_what_a_handler_writes_to_a_later_entity_is_heard_in_the_next_tick():
    with play() as session:
        first, second = (session.server.spawn("rock").get(Transform) for _ in "12")
        heard = []
        first.scale_changed.connect(lambda _: setattr(second.controller, "scale", 3))
        second.scale_changed.connect(lambda s: heard.append((session.server.tick, s)))
        first.controller.scale = second.controller.scale = 2
        session.step(2)
        assert heard == [(1, 2), (2, 3)]
