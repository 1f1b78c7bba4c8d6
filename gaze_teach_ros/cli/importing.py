"""`gaze-teach import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from gaze_teach_ros.cli.output import with_progress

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


@app.command()
def aloha(
    path: Annotated[Path, Argument(help="An episode's .hdf5 file, or a folder of them.")],
    out: Out,
    rig: Annotated[Path | None, Option(help="For the grippers' angles.")] = None,
    rate_hz: Annotated[float, Option(min=1, max=1000, help="The files hold no times.")] = 50.0,
) -> None:
    """Import ALOHA's HDF5 episodes, raw or compressed, one bag each."""
    from gaze_teach_ros.bringup.rig import load_rig
    from gaze_teach_ros.recording.import_aloha import find_episodes, import_episodes

    gripper = load_rig(rig).arms.grippers.follower
    episodes = find_episodes(path, out)
    bags = with_progress(list(episodes.values()), "Importing")
    for bag, steps in zip(bags, import_episodes(episodes, gripper, rate_hz), strict=True):
        print(f"{bag}: {steps} steps", flush=True)


COMMANDS = (app,)
