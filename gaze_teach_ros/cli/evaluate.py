"""`gaze-teach evaluate`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.cli import options
from gaze_teach_ros.cli.learning import require_torch
from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.cli.report import report_evaluation


def evaluate(
    checkpoints: Annotated[list[Path], Argument(help="The policies to compare.")],
    out: Annotated[Path | None, Option(help="The same again resumes [default: in bags/].")] = None,
    then: options.Then = None,
    gaze_model: options.GazeModel = None,
    layouts: options.Layouts = None,
    first_layout: options.FirstLayout = None,
    environments: options.Environments = "",
    protocol: options.Protocol = None,
    video: Annotated[bool, Option(help="Film the first layout.")] = True,
    as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Compare policies in simulation, faster than real time, and report the paper's Table 5."""
    require_torch()
    from gaze_teach_ros.experiments.evaluation import evaluate_offline, film_first_layout
    from gaze_teach_ros.learning.entrants import enter
    from gaze_teach_ros.study.evaluation import EvaluationFolder, default_folder, load_protocol

    entrants = enter(checkpoints, then or (), gaze_model or ())
    rules = load_protocol(
        protocol, layouts=layouts, first_layout=first_layout, environments=environments
    )
    folder = EvaluationFolder(out or default_folder(entrants, "offline"))
    began_s, left = time.monotonic(), evaluate_offline(folder.path, rules, entrants)
    count = next(left)
    for _ in zip(left, with_progress(range(count), "Rolling out"), strict=True):
        pass
    report_evaluation(folder.path, as_json=as_json)
    filmed = film_first_layout(folder) if video else None
    if not as_json:
        print(
            f"Video:  {filmed}\n" * video
            + f"{count} rollouts in {time.monotonic() - began_s:.0f} s."
        )


COMMANDS = (evaluate,)
