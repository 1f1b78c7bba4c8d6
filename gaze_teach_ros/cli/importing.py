"""`gaze-teach import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(
    name="import",
    help="Turn a device's own files into bags.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Out = Annotated[Path, Option(help="The folder for the new bags.")]


@app.command()
def glasses3(
    path: Annotated[Path, Argument(help="A recording's folder, or the whole SD card.")],
    out: Out,
    whole: Annotated[bool, Option("--whole", help="One bag, whatever the marks.")] = False,
) -> None:
    """Import Glasses 3 recordings, cut into trials where they carry this package's marks."""
    from gaze_teach_ros.devices.glasses3.card import find_recordings
    from gaze_teach_ros.recording.import_glasses3 import import_recording

    for recording in find_recordings(path):
        for made in import_recording(recording, out, whole):
            print(
                f"{made.bag}: {made.frames} frames, {made.samples} gaze samples "
                f"({made.lost} lost, {made.outside} outside the image)",
                flush=True,
            )


COMMANDS = (app,)
