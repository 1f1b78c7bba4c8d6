"""The `gaze-teach` command. Commands import what they need when they run, so that help is quick."""

import sys
from typing import Annotated

import typer

from gaze_teach_ros.cli import bags, importing, run, teach
from gaze_teach_ros.errors import GazeTeachError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run.run, bags.inspect, bags.recover, bags.overlay, teach.teach):
    app.command()(command)
app.add_typer(importing.app, name="import")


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
