"""The hatchling build hook, which `[tool.hatch.build.hooks.autogen]` turns on.

Hatchling imports this for every build in an environment, so it loads nothing up front.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

__all__ = ["hatch_register_build_hook"]


class _BuildHook(BuildHookInterface[Any]):
    PLUGIN_NAME = "autogen"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        from autogen.compiler import CannotRunError

        # A source distribution has the definitions, and its wheel is generated anew.
        if self.target_name == "sdist":
            return
        try:
            self._generate(version, build_data)
        except CannotRunError as error:
            self.app.abort(f"autogen: error: {error}")

    def _generate(self, version: str, build_data: dict[str, Any]) -> None:
        from autogen.cli.printers import as_text
        from autogen.compiler import CannotRunError
        from autogen.compiler.commands import generate_project
        from autogen.compiler.config import load_config
        from autogen.compiler.output import generated_files

        config = load_config(start=Path(self.root))
        outcome = generate_project(config)
        if outcome.diagnostics:
            self.app.display_warning(as_text(outcome.diagnostics))
        if not outcome.ok:
            raise CannotRunError("the definitions have errors")
        # An editable install imports the output where it is. A copy would go stale.
        if version == "editable":
            return
        package = config.import_name().replace(".", "/")
        for name in generated_files(config.output):
            build_data["force_include"][str(config.output / name)] = f"{package}/{name}"


@hookimpl
def hatch_register_build_hook() -> type[BuildHookInterface[Any]]:
    return _BuildHook
