"""The hatchling build hook, which `[tool.hatch.build.hooks.autogen]` turns on."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl

__all__ = ["hatch_register_build_hook"]


class _BuildHook(BuildHookInterface[Any]):
    PLUGIN_NAME = "autogen"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Generate the project's code, and add it to the wheel."""
        # A source distribution holds the definitions. Its wheel generates from them.
        if self.target_name == "sdist":
            return

        # Builds of other projects load this module too, and should not pay for these.
        from autogen.cli.printers import as_text
        from autogen.compiler import CannotRunError
        from autogen.compiler.output.writer import generated_files
        from autogen.compiler.pipeline import generate_project, load_project

        try:
            config = load_project(start=Path(self.root))
            outcome = generate_project(config)
            if outcome.diagnostics:
                self.app.display_warning(as_text(outcome.diagnostics))
            if not outcome.ok:
                raise CannotRunError("the definitions have errors")
            # An editable install imports the output where it is. A copy would go stale.
            if version == "editable":
                return
            package = config.import_name().replace(".", "/")
            included = build_data["force_include"]
            for name in generated_files(config.output):
                included[str(config.output / name)] = f"{package}/{name}"
        except CannotRunError as error:
            self.app.abort(f"autogen: error: {error}")


@hookimpl
def hatch_register_build_hook() -> type[BuildHookInterface[Any]]:
    """Give hatchling the class of the hook."""
    return _BuildHook
