"""`gaze-teach train-policy`, and its ways to choose demonstrations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Context, Option

from gaze_teach_ros.cli.learning import (
    BatchSize,
    On,
    SaveEvery,
    Seed,
    Steps,
    Workers,
    require_torch,
    training_progress,
)
from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.learning.episodes import Request

Demonstrations = Annotated[Path, Argument(help="A folder of Leader-Follower or imported bags.")]
Phase = Annotated[str, Option(help="pick, place or whole.")]
Cameras = Annotated[list[str] | None, Option(help="Repeat it for each camera [default: all].")]
Arms = Annotated[list[str] | None, Option(help="left or right [default: all recorded].")]
Task = Annotated[str, Option(help="TARGET,DESTINATION, if the bags hold several tasks.")]
Instruction = Annotated[str, Option(help="Only this gaze-instruction level.")]
Rig = Annotated[Path | None, Option(help="For the grippers' angles in imported bags.")]


def train_policy(
    context: Context,
    demonstrations: Demonstrations,
    out: Annotated[Path, Option(help="The checkpoint, NAME.safetensors. The same again resumes.")],
    phase: Phase = "pick",
    recipe: Annotated[
        str, Option(help="baseline, gaze, oracle, pixmix, centre or focus.")
    ] = "baseline",
    preset: Annotated[str, Option(help="small, paper, or a YAML file.")] = "small",
    camera: Cameras = None,
    arm: Arms = None,
    task: Task = "",
    instruction: Instruction = "",
    labels: Annotated[str, Option(help="Which of label-gaze's sets of labels.")] = "default",
    pictures: Annotated[
        Path | None, Option(help="A folder for PixMix to mix in [default: generated fractals].")
    ] = None,
    preview: Annotated[bool, Option("--preview", help="Stop after the contact sheet.")] = False,
    rig: Rig = None,
    steps: Steps = None,
    batch: BatchSize = None,
    seed: Seed = None,
    on: On = "auto",
    workers: Workers = None,
    save_every: SaveEvery = 60.0,
) -> None:
    """Train a Diffusion Policy on demonstrations, with or without gaze-guided augmentation."""
    require_torch()
    from gaze_teach_ros import yaml_files
    from gaze_teach_ros.learning.contact_sheet import write_contact_sheet
    from gaze_teach_ros.learning.policy_data import load_policy_data
    from gaze_teach_ros.learning.policy_settings import RECIPES, Recipe, load_policy_preset
    from gaze_teach_ros.learning.policy_training import policy_job
    from gaze_teach_ros.learning.team import is_leader
    from gaze_teach_ros.learning.training import require_checkpoint_name, train

    require_checkpoint_name(out)
    chosen = cast(Recipe, yaml_files.choose(recipe, RECIPES, "recipe"))
    settings = load_policy_preset(preset, steps=steps, batch=batch, seed=seed)
    data = load_policy_data(
        demonstrations, requested(context), settings, chosen, labels, pictures, with_progress
    )
    if is_leader():
        sheet = out.with_suffix(".sheet.png")
        if preview or not out.exists():  # a checkpoint's own sheet is kept
            write_contact_sheet(sheet, data)
        print(f"{data.summary}. What the policy sees: {sheet}", flush=True)
    if preview:
        return
    with training_progress() as report:
        train(policy_job(data), out, on=on, workers=workers, save_every_s=save_every, report=report)
    if is_leader():
        print(f"The {data.description.phase} policy is {out}, with its loss curves beside it.")


def requested(context: Context) -> "Request":
    from gaze_teach_ros.bringup.rig import load_rig
    from gaze_teach_ros.control.arms import SIDES
    from gaze_teach_ros.learning import attempts
    from gaze_teach_ros.learning.episodes import Request
    from gaze_teach_ros.yaml_files import choose

    given = context.params
    target, _, destination = given["task"].partition(",")
    if given["task"] and not (target and destination):
        raise GazeTeachError("give --task as in --task pink_fork,green_cup")
    selection = attempts.Selection(
        instruction=given["instruction"],
        target=target.strip(),
        destination=destination.strip(),
        phase=cast(attempts.Phase, choose(given["phase"], attempts.PHASES, "phase")),
    )
    sides = {choose(typed, SIDES, "arm") for typed in given["arm"] or ()}
    return Request(
        selection,
        load_rig(given["rig"] and Path(given["rig"])).arms.grippers.follower,
        tuple(dict.fromkeys(given["camera"] or ())),
        tuple(side for side in SIDES if side in sides),
    )


COMMANDS = (train_policy,)
