"""The options that describe a run, for every command that takes them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.bringup.request import PolicyRequest, Request

Condition = Annotated[str, Argument(help="Such as wearable, or policy. Omit it for every block.")]
Study = Annotated[str, Option(help="embodiment, visual, or a YAML file.")]
Out = Annotated[Path | None, Option(help="The folder to record in [default: in bags/].")]
Glasses = Annotated[bool, Option(help="Record the demonstrator's gaze too.")]
Rig = Annotated[Path | None, Option(help="The lab's hardware, as in config/rig.yaml.")]
Address = Annotated[str, Option(help="The eye tracker's IP address or host name.")]
Pedal = Annotated[str, Option(help="auto, a USB id, a device path, or keyboard.")]
Port = Annotated[int | None, Option(help="For the pages [default: the first free from 8600].")]
Listen = Annotated[str, Option(help="0.0.0.0 opens the pages to the network.")]
Sim = Annotated[bool, Option("--sim", help="Use the simulated rig.")]
Then = Annotated[list[Path] | None, Option(help="The place policy that each pick hands over to.")]
GazeModel = Annotated[
    list[Path] | None, Option(help="For live gaze [default: the policy's own, if it is beside it].")
]
Layouts = Annotated[
    int | None, Option(min=1, help="For each policy and environment [default: 16].")
]
FirstLayout = Annotated[int | None, Option(min=1, help="[default: 1]")]
Environments = Annotated[str, Option(help="id, ood (with distractors) or id,ood [default: both].")]
Protocol = Annotated[Path | None, Option(help="Rules and limits, as in config/evaluation.yaml.")]


def request_of(context: Context) -> "Request | PolicyRequest":
    if sys.platform != "linux":
        raise GazeTeachError("running a study needs ROS 2 on Linux")
    from gaze_teach_ros import yaml_files
    from gaze_teach_ros.bringup.request import POLICY, PolicyRequest, Request

    defaults = {each.name: each.default for each in context.command.params}
    given = {k: v for k, v in context.params.items() if v not in (defaults[k], None, (), [])}
    kind: type[Request | PolicyRequest] = Request
    if given.get("condition", "").strip().lower() == POLICY:
        kind, _ = PolicyRequest, given.pop("condition")
    others = {*Request.model_fields, *PolicyRequest.model_fields} - {*kind.model_fields}
    if stray := next((name for name in given if name in others), None):
        where = f"only with `run {POLICY}`" if kind is Request else "with a study, not a policy"
        raise GazeTeachError(f"--{stray.replace('_', '-')} goes {where}: leave it out")
    return yaml_files.validate(kind, {k: v for k, v in given.items() if k in kind.model_fields}, "")
