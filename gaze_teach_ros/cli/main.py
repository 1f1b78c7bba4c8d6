"""The `gaze-teach` command, made of the `COMMANDS` of each module beside this one.

Commands import what they need when they run, so that help is quick.
"""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from gaze_teach_ros import cli
from gaze_teach_ros.errors import GazeTeachError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(cli.__path__):
    if module.name != "main":
        for command in getattr(import_module(f"{cli.__name__}.{module.name}"), "COMMANDS", ()):
            app.add_typer(command) if isinstance(command, typer.Typer) else app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from gaze_teach_ros import resources

        print(resources.version())
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Study where people look while they teach a robot."""


def main() -> None:
    try:
        app(prog_name="gaze-teach")
    except GazeTeachError as error:
        sys.exit(f"gaze-teach: {error}")
    except OSError as error:
        sys.exit(": ".join(map(str, filter(None, ["gaze-teach", error.filename, error.strerror]))))
