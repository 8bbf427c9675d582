"""Host a harbor and play in it, or join one."""

import argparse
from contextlib import ExitStack, suppress

from autogen.runtime import Client, Server, World
from autogen.transport import connect, impair, listen

from . import bots, headless
from .loop import frames
from .prefabs import PREFABS
from .rules import open_harbor


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if options.latency < 0 or not 0 <= options.loss <= 100:
        parser.error("--latency must be 0 or more, and --loss from 0 to 100")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        worlds: list[World] = []
        join_string: str = options.join_string
        server = None
        try:
            if not join_string:
                listener = listen(options.port, host=options.listen)
                server = Server(PREFABS, listener, timeout=30, raise_errors=True)
                worlds.append(stack.enter_context(server))
                open_harbor(server)
                join_string = listener.join_string
                print(f"Join with: python -m harbor {join_string}", flush=True)
            if not (server and options.headless):
                client = _join(join_string, options)
                worlds.append(stack.enter_context(client))
        except (OSError, ValueError) as error:
            parser.error(str(error))

        if not options.headless:
            _play(client, bots.company(server, options.bots) if server else [], worlds)
        elif server:
            headless.referee(server, options.bots)
        else:
            headless.compete(client, bots.TOURS[options.tour])


def _join(join_string: str, options: argparse.Namespace) -> Client:
    one_way, loss = options.latency / 2000, options.loss / 100
    link = impair(connect(join_string), latency=one_way, loss=loss)
    name = options.name or (options.tour if options.headless else "")
    return Client(PREFABS, link, token=name, timeout=30, raise_errors=True)


def _play(client: Client, company: list[bots.Steps], worlds: list[World]) -> None:
    from .view.window import Window  # A headless peer needs no pygame.

    with Window(client) as window:
        for seconds in frames(worlds):
            if client.ended:
                raise SystemExit(f"Disconnected: {client.ended}")
            for bot in company:
                next(bot)
            if not window.show(seconds):
                return


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m harbor", description=__doc__)
    add = parser.add_argument
    add("join_string", nargs="?", help="as the host printed it; omit it to host")
    add("--name", default="", help="shown over your head")
    add("--latency", type=float, default=0, metavar="MS", help="add to the round trip")
    add(
        "--loss",
        type=float,
        default=0,
        metavar="PERCENT",
        help="drop in each direction",
    )
    add(
        "--listen",
        default="127.0.0.1",
        metavar="IP",
        help="0.0.0.0 admits other machines",
    )
    add("--port", type=int, default=0, help="UDP; a free one by default")
    count = len(bots.TOURS)
    add(
        "--bots",
        type=int,
        default=count,
        choices=range(count + 1),
        help="how many the host starts or, headless, waits for",
    )
    add(
        "--headless",
        action="store_true",
        help="referee a match of bots, or join as one",
    )
    add(
        "--tour", default="driver", choices=bots.TOURS, help="what a headless bot plays"
    )
    return parser


if __name__ == "__main__":
    main()
