"""`gaze-teach simulate-demos`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option

from gaze_teach_ros.cli.options import Rig
from gaze_teach_ros.cli.output import with_progress


def simulate_demos(
    out: Annotated[Path, Option(help="A new folder for the bags.")],
    episodes: Annotated[int, Option(min=1, max=500)] = 40,
    hand: Annotated[str, Option(help="The arm that works: left, right or nearer.")] = "left",
    seed: Annotated[int, Option(min=0)] = 0,
    rig: Rig = None,
) -> None:
    """Generate simulated ALOHA demonstrations, faster than real time, to train a policy on."""
    from gaze_teach_ros import yaml_files
    from gaze_teach_ros.bringup.rig import load_rig
    from gaze_teach_ros.control.arms import SIDES
    from gaze_teach_ros.experiments.simulated_demonstrations import Script, simulate_demonstrations

    hand = yaml_files.choose(hand, [*SIDES, "nearer"], "hand")
    script = Script(seed, next((side for side in SIDES if side == hand), None), load_rig(rig))
    began_s = time.monotonic()
    outcomes = list(with_progress(simulate_demonstrations(out, episodes, script), "Simulating"))
    print(
        f"{episodes} SIMULATED demonstrations, {sum(outcomes)} successful, "
        f"in {time.monotonic() - began_s:.0f} s. Next: gaze-teach train-policy {out} --out POLICY"
    )


COMMANDS = (simulate_demos,)
