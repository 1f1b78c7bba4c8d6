"""`gaze-teach simulate`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.errors import GazeTeachError

_WIDTHS_PX = (480, 640, 960, 1280, 1920)


def simulate(
    out: Annotated[Path, Option(help="A new folder for the study.")],
    participants: Annotated[int, Option(min=1, max=999)] = 8,
    trials: Annotated[int, Option(min=1, max=100, help="In each block.")] = 8,
    study: Annotated[
        str, Option(help="embodiment, demonstrations (one task, over and over), or a YAML file.")
    ] = "embodiment",
    device: Annotated[
        list[str] | None, Option(help="Only this device. Give it again for another.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    width: Annotated[int, Option(help="Of the scene video, in pixels.")] = 960,
    disturbed: Annotated[
        bool, Option("--disturbed", help="Add distractors, changes of light and occlusion.")
    ] = False,
) -> None:
    """Generate a whole simulated study, faster than real time, to try analysis or learning."""
    from gaze_teach_ros.experiments.simulated_study import Scenario, simulate_study
    from gaze_teach_ros.study.protocol import load_study
    from gaze_teach_ros.yaml_files import choose

    if width not in _WIDTHS_PX:
        raise GazeTeachError(f"--width must be one of {', '.join(map(str, _WIDTHS_PX))}")
    protocol = load_study(study).with_episodes(trials)
    devices = {choose(typed, protocol.devices, "device") for typed in device or protocol.devices}
    if any(protocol.devices[name].tracker != "glasses" for name in devices):
        raise GazeTeachError("a headset is simulated only in real time: use gaze-teach run --sim")
    scenario = Scenario(protocol, seed, width, disturbed, frozenset(devices))
    blocks = participants * len(devices) * len(protocol.instructions)
    began_s, progress = time.monotonic(), iter(with_progress(range(blocks), "Simulating"))
    next(progress)
    recorded_s = simulate_study(out, scenario, participants, lambda: next(progress, None))
    print(
        f"{blocks * trials} SIMULATED trials, {recorded_s:.0f} s of video, "
        f"in {time.monotonic() - began_s:.0f} s. Next: gaze-teach report {out}"
    )


COMMANDS = (simulate,)
