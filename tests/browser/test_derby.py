"""The example: a page and a pygame window play together."""

from types import SimpleNamespace

import pygame
import pytest
from derby.hosting import host
from derby.player import Player
from derby.prefabs import EAST, NORTH, PREFABS
from derby.rules import add_bot, open_paddock
from derby.window import Window

from autogen.components.collision import ColliderComponent
from autogen.components.mounting import MountPhase, VehicleComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Server, Vector3
from autogen.transport import connect
from tests.browser.playing import RealTime, wait_for_game
from tests.tooling.support import need


@pytest.fixture
def match():
    need("npm")
    with host("127.0.0.1", 0, hens=3) as match:
        yield match


def seat_of(player):
    state = player.rider.state
    return (state.mount, state.seat) if state.phase is MountPhase.SEATED else None


def transform_of(entity):
    return entity.get(NetworkTransformComponent)


def pixels_of(page, colour):
    """Return how many pixels of the game's canvas have a colour."""
    return page.evaluate(
        """([r, g, b]) => {
          const { data } = game.getContext("2d").getImageData(0, 0, game.width, game.height);
          return data.filter((x, i) => i % 4 == 0 && x == r && data[i + 1] == g && data[i + 2] == b).length;
        }""",
        list(pygame.Color(colour))[:3],
    )


@pytest.mark.slow
def test_a_page_and_a_window_drive_collide_and_swap_seats(match, new_page, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    # Loading a page is slow, so this one has both a phone's screen and a keyboard.
    size, server = {"width": 360, "height": 640}, match.server
    page = new_page(
        viewport=size, device_scale_factor=1.5, has_touch=True, is_mobile=True
    )
    screen = page.context.new_cdp_session(page)
    client = Client(PREFABS, connect(match.join_string), raise_errors=True)
    window, crashes = Window(client), []
    first, second, _ = (car.entity for car in server.each(VehicleComponent))
    first.get(ColliderComponent).touched.connect(lambda hit: crashes.append(hit))

    def key(code, kinds=(pygame.KEYDOWN, pygame.KEYUP)):
        with clock.lock:
            for kind in kinds:
                pygame.event.post(pygame.Event(kind, key=code))
            assert window.show(1 / 60)

    def touch(kind, *points):
        points = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def offered(choice):
        """Wait for a button, and return its middle."""
        box = SimpleNamespace(**page.get_by_role("button", name=choice).bounding_box())
        assert box.x > 0 and box.x + box.width < 360 and box.y + box.height < 640
        assert box.height >= 44, "a thumb can hit it"
        return box.x + box.width / 2, box.y + box.height / 2

    with client, RealTime(server, client) as clock:
        mine = clock.until(lambda: Player.of(client))
        page.goto(match.page_url)
        wait_for_game(page)
        assert page.evaluate("[game.width, game.height]") == [540, 960]
        with clock.lock:
            native, web = map(Player.of, server.connections.values())

        offered("Get in")
        page.keyboard.press("e")
        key(pygame.K_e)
        clock.until(lambda: seat_of(native) == (first.id, 0) == seat_of(mine))
        clock.until(lambda: seat_of(web) == (second.id, 0))
        offered("Get out")

        page.keyboard.down("w")
        key(pygame.K_w, [pygame.KEYDOWN])
        crash = clock.until(
            lambda: next((c for c in crashes if c.other is second), None)
        )
        page.keyboard.up("w")
        key(pygame.K_w, [pygame.KEYUP])
        with clock.lock:
            assert crash.speed > 5
            assert transform_of(first).translation.x > -6
            assert transform_of(second).translation.x < 6
        # Both draw both cars.
        for colour in "#ffb52e", "#3f8fe0":
            assert pixels_of(page, colour) > 20
            assert (
                pygame.mask.from_threshold(window.screen, colour, (3, 3, 3)).count()
                > 20
            )

        # The page's player rides along, and then the two change places.
        with clock.lock:
            web.rider.controller.place(first, 2)
        clock.until(lambda: "Swap seat" in mine.choices())
        key(pygame.K_q)
        clock.until(lambda: seat_of(native) == (first.id, 1))
        # One thumb holds the stick to the west, and the other takes the wheel.
        button = offered("Take the wheel")
        touch("touchStart", (150, 500))
        touch("touchMove", (60, 500))
        touch("touchStart", (60, 500), button)
        clock.until(lambda: seat_of(web) == (first.id, 0))
        seen = client.entities[first.id].get(VehicleComponent)
        clock.until(lambda: seen.velocity.x < -4 and not seen.is_driven_here)
        touch("touchEnd")
        clock.until(lambda: seen.controls.throttle == 0)
        page.keyboard.press("q")
        clock.until(lambda: seat_of(web) == (first.id, 2))

        page.set_viewport_size({"width": 640, "height": 360})
        page.wait_for_function("game.width == 960 && game.height == 540")
        assert page.evaluate("document.documentElement.scrollWidth") == 640
    window.close()


def test_the_bot_does_laps_and_the_hens_stay_in():
    with Server(PREFABS, raise_errors=True) as server:
        open_paddock(server, hens=10)
        add_bot(server)
        *_, car = server.each(VehicleComponent)
        corners = set()
        for _ in range(40):
            server.update(0.5)
            x, y, _ = transform_of(car.entity).translation
            corners.add((x > 0, y > 0))
            for each in server.each(NetworkTransformComponent):
                x, y, _ = each.world_translation
                assert abs(x) < EAST and abs(y) < NORTH, each.entity
        assert len(corners) == 4 and car.velocity != Vector3()
