"""Starts a server for native players and browsers, and the site that the browsers load."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

from autogen.runtime import Server
from autogen.transport import listen

from .prefabs import PREFABS
from .rules import open_paddock


class Match(NamedTuple):
    server: Server
    join_string: str
    page_url: str


@contextmanager
def host(address: str, port: int, hens: int) -> Iterator[Match]:
    """Host at an IPv4 address of this machine, with the page at `port`."""
    with (
        TemporaryDirectory() as folder,
        ThreadingHTTPServer((address, port), partial(_Files, directory=folder)) as site,
    ):
        origin = f"http://{address}:{site.server_port}"
        # Beyond this machine, `listen` wants to be told that ws:// is meant.
        is_local, next_port = address == "127.0.0.1", site.server_port + 1
        listener = listen(
            host=address,
            websocket_port=0 if is_local else next_port,
            websocket_url=None if is_local else f"ws://{address}:{next_port}",
            origins=origin,
        )
        # A phone stops a tab that is in the background, so keep its player's place.
        with Server(PREFABS, listener, resume_seconds=60, raise_errors=True) as server:
            open_paddock(server, hens)
            _pack(listener.web_join_string, folder)
            Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
            try:
                yield Match(server, listener.join_string, origin)
            finally:
                site.shutdown()


def _pack(join_string: str, folder: str) -> None:
    command = [sys.executable, "-m", "autogen", "web", "derby.browser", "-o", folder]
    command += ["--join", join_string, "--title", "Derby", "--assets", "controls.html"]
    project = Path(__file__).parents[1]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if result.returncode:
        raise OSError(result.stderr.strip().removeprefix("error: "))


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: object) -> str:
        # Windows may have a type for scripts that browsers refuse.
        is_script = str(path).endswith((".js", ".mjs"))
        return "text/javascript" if is_script else super().guess_type(str(path))

    def log_message(self, format: str, *args: object) -> None:
        pass
