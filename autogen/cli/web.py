"""Packs a game's client for the browser, and writes or serves the site."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autogen.cli.printers import count_of, display_path
from autogen.cli.terminal import say
from autogen.compiler.diagnostics import CannotRunError
from autogen.compiler.project.config import find_config
from autogen.compiler.project.sources import absolute, is_import_name
from autogen.transport.websocket.urls import split_room
from autogen.web.folder import write_site
from autogen.web.pyodide import read_pyodide
from autogen.web.server import SiteServer
from autogen.web.site import Game, Site, build_site

_DEFAULT_OUTPUT = Path("dist", "web")


def pack_game(
    module: str,
    *,
    output: Path | None,
    join: str,
    title: str | None,
    assets: Sequence[Path],
    wheels: Sequence[Path],
    pyodide: Path | None,
    serve: bool,
    host: str,
    port: int,
) -> None:
    """Write the site, or serve it until interrupted."""
    if module.endswith(".py") or not is_import_name(module):
        raise CannotRunError(
            f"give the page's module by its import name, such as game.web, not {module}"
        )
    try:
        if join:
            split_room(join)
    except ValueError as error:
        raise CannotRunError(f"--join takes a web_join_string: {error}") from None
    here, root = Path.cwd(), absolute(find_config(Path.cwd()).root)
    title = module.partition(".")[0] if title is None else title
    game = Game(module, here, [here, root, here / "src"], join, title, assets, wheels)
    python = read_pyodide(pyodide)
    site = build_site(game, python)
    _describe(site)
    if not serve:
        folder = absolute(output or _DEFAULT_OUTPUT)
        write_site(site.files, folder)
        say(f"Wrote {display_path(folder)}.")
        return
    with (
        SiteServer(
            host, port, site.files, lambda: build_site(game, python).files
        ) as server,
        suppress(KeyboardInterrupt),
    ):
        say(f"Serving {server.url}{'' if join else '?join=JOIN_STRING'}")
        server.serve_forever()


def _describe(site: Site) -> None:
    for warning in site.warnings:
        say(f"warning: {warning}")
    total = sum(map(len, site.files.values()))
    own = sum(len(site.files[n]) for n in site.files if not n.startswith("pyodide-"))
    # Whoever ships a client should see what of the game's code goes out.
    say(f"Packed {count_of(len(site.modules), 'module')}: {', '.join(site.modules)}")
    say(
        f"The site has {own / 1e3:,.0f} kB, and {(total - own) / 1e6:.1f} MB of Pyodide."
    )
