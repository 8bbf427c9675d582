"""Serves a site for development, from memory, so that no request can reach another file."""

import mimetypes
import socket
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote

from autogen.compiler.diagnostics import CannotRunError

# On Windows, `mimetypes` asks the registry, which may have a type that browsers refuse.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
}


class SiteServer(ThreadingHTTPServer):
    """Serves `files`, and replaces them with what `pack` gives at each load of the page."""

    # A browser opens many connections at once.
    request_queue_size = 64

    def __init__(
        self,
        host: str,
        port: int,
        files: Mapping[str, bytes],
        pack: Callable[[], Mapping[str, bytes]],
    ) -> None:
        self.files, self.pack = files, pack
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            problem = error.strerror or error
            raise CannotRunError(f"cannot serve on {host}:{port}: {problem}") from None
        shown = "localhost" if host in ("", "0.0.0.0", "::") else host
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: SiteServer
    timeout = 30

    def do_GET(self) -> None:
        name = unquote(self.path.partition("?")[0]).removeprefix("/") or "index.html"
        if name == "index.html":
            try:
                self.server.files = self.server.pack()
            except (CannotRunError, OSError) as error:
                self._complain(HTTPStatus.INTERNAL_SERVER_ERROR, f"error: {error}")
                return
        content = self.server.files.get(name)
        if content is None:
            self._complain(HTTPStatus.NOT_FOUND, "There is no such file.")
            return
        kind = _TYPES.get(PurePosixPath(name).suffix) or mimetypes.guess_type(name)[0]
        tag = f'"{len(content)}-{zlib.crc32(content):x}"'
        if self.headers["If-None-Match"] == tag:
            self._answer(HTTPStatus.NOT_MODIFIED, b"", {"ETag": tag})
        else:
            headers = {"Content-Type": kind or "application/octet-stream", "ETag": tag}
            self._answer(HTTPStatus.OK, content, headers)

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing, so that the command's own messages stand out."""

    def _complain(self, status: HTTPStatus, text: str) -> None:
        headers = {"Content-Type": "text/plain; charset=utf-8"}
        self._answer(status, text.encode(errors="backslashreplace"), headers)

    def _answer(self, status: HTTPStatus, body: bytes, headers: dict[str, str]) -> None:
        with suppress(ConnectionError):  # The player has closed the tab.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.send_header("Cache-Control", "no-cache")
            self.send_header("X-Content-Type-Options", "nosniff")
            if body:
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
