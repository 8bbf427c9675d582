"""Host a derby and play it in a window and a browser, or join one."""

import argparse
import ipaddress
import time
import webbrowser
from contextlib import ExitStack, closing, suppress
from threading import Thread

from autogen.runtime import Client, World
from autogen.transport import connect

from .hosting import host
from .prefabs import PREFABS
from .rules import add_bot
from .window import Window

_FRAME = 1 / 60


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if options.listen.is_unspecified:
        parser.error("--listen needs this machine's own address, such as 192.168.1.20")
    if not (0 <= options.port < 65535 and 0 <= options.hens <= 1000):
        parser.error("--port goes from 0 to 65534, and --hens from 0 to 1000")
    if options.join_string and options.no_window:
        parser.error("--no-window is for hosting")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        worlds: list[World] = []
        window, join_string = None, options.join_string
        try:
            if not join_string:
                hosting = host(str(options.listen), options.port, options.hens)
                server, join_string, url = stack.enter_context(hosting)
                worlds.append(server)
                add_bot(server)
                print(f"In a browser: {url}")
                print(f"In a window:  python -m derby {join_string}", flush=True)
                if not options.no_browser:
                    Thread(target=webbrowser.open, args=[url], daemon=True).start()
            if not options.no_window:
                client = Client(PREFABS, connect(join_string), raise_errors=True)
                worlds.append(stack.enter_context(client))
                window = stack.enter_context(closing(Window(client)))
        except (OSError, ValueError) as error:
            parser.error(str(error))
        _play(worlds, window)


def _play(worlds: list[World], window: Window | None) -> None:
    previous = time.perf_counter()
    while True:
        time.sleep(max(previous + _FRAME - time.perf_counter(), 0))
        now = time.perf_counter()
        seconds, previous = now - previous, now
        for world in worlds:
            world.update(seconds)
            if isinstance(world, Client) and world.ended:
                raise SystemExit(f"Disconnected: {world.ended}")
        if window and not window.show(seconds):
            return


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m derby", description=__doc__)
    add = parser.add_argument
    add("join_string", nargs="?", help="as the host printed it; omit it to host")
    add(
        "--listen",
        type=ipaddress.IPv4Address,
        default="127.0.0.1",
        metavar="IP",
        help="this machine's address on a network that you trust, to let phones in",
    )
    add("--port", type=int, default=0, help="the page's; a free one by default")
    add("--hens", type=int, default=24, metavar="COUNT", help="24 by default")
    add("--no-browser", action="store_true", help="don't open the page")
    add("--no-window", action="store_true", help="host without playing")
    return parser


if __name__ == "__main__":
    main()
