"""`gaze-teach export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from gaze_teach_ros.cli.learning import require_torch
from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.cli.policy import Arms, Cameras, Instruction, Phase, Rig, Task, requested
from gaze_teach_ros.errors import GazeTeachError

_FOR_INT8 = ("int8", "demonstrations", "held_out", "labels")


def export(
    context: Context,
    source: Annotated[
        Path, Argument(help="A folder of demonstrations or, with --int8, a policy's checkpoint.")
    ],
    out: Annotated[Path, Option(help="A new folder or, with --int8, a new NAME.safetensors.")],
    format: Annotated[str, Option(help="lerobot (dataset v3.0) or aloha (HDF5).")] = "lerobot",
    phase: Phase = "whole",
    camera: Cameras = None,
    arm: Arms = None,
    task: Task = "",
    instruction: Instruction = "",
    rate_hz: Annotated[
        int | None, Option(min=1, max=100, help="[default: the camera's; 50 for aloha]")
    ] = None,
    rig: Rig = None,
    int8: Annotated[
        bool, Option("--int8", help="Quantise a policy, if it then acts the same.")
    ] = False,
    demonstrations: Annotated[
        Path | None, Option(help="With --int8: the folder that the policy was trained on.")
    ] = None,
    held_out: Annotated[
        Path | None, Option(help="With --int8: a folder of episodes that it was not trained on.")
    ] = None,
    labels: Annotated[
        str, Option(help="With --int8: a focus policy's set of gaze labels.")
    ] = "default",
) -> None:
    """Write demonstrations in LeRobot's or ALOHA's format, or a policy in int8."""
    if (int8 or source.suffix == ".safetensors") and not (int8 and demonstrations):
        raise GazeTeachError(
            "to export a policy, give both --int8 and --demonstrations FOLDER, where it was trained"
        )
    _refuse_options_of_the_other_kind(context, int8)
    if demonstrations:
        require_torch()
        from gaze_teach_ros.learning.export_int8 import export_int8

        summary = export_int8(source, demonstrations, out, held_out, labels, with_progress)
    else:
        from gaze_teach_ros import yaml_files
        from gaze_teach_ros.learning.export import FORMATS, export_demonstrations

        chosen, request = yaml_files.choose(format, FORMATS, "format"), requested(context)
        found = export_demonstrations(source, out, chosen, request, rate_hz, with_progress)
        summary = found.summary
    print(f"{out}: {summary}")


def _refuse_options_of_the_other_kind(context: Context, int8: bool) -> None:
    for name in context.params:
        origin = context.get_parameter_source(name)
        typed = origin is not None and origin.name == "COMMANDLINE"
        if typed and name not in ("source", "out") and (name in _FOR_INT8) != int8:
            raise GazeTeachError(
                f"--{name.replace('_', '-')} is for exporting "
                f"{'demonstrations' if int8 else 'a policy with --int8'}: leave it out"
            )


COMMANDS = (export,)
