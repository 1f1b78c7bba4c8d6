"""`gaze-teach train-gaze` and `gaze-teach label-gaze`."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from gaze_teach_ros.cli import learning
from gaze_teach_ros.cli.output import with_progress
from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.learning.attempts import Phase
    from gaze_teach_ros.learning.glc.labelling import Labelled

_AsJson = Annotated[bool, Option("--json", help="Print only JSON.")]
_POOR_SHARE = 0.5  # of labels on the cue


def train_gaze(
    study: Annotated[Path, Argument(help="A folder of trials with gaze.")],
    out: Annotated[Path, Option(help="The checkpoint. If it is unfinished, training resumes.")],
    phase: Annotated[str, Option(help="pick, place or whole.")] = "pick",
    device: Annotated[str, Option(help="Whose gaze to learn, or any.")] = "wearable",
    instruction: Annotated[str, Option(help="The gaze instruction's level, or any.")] = "without",
    task: Annotated[str, Option(help="TARGET,DESTINATION, or any.")] = "pink_fork,green_cup",
    preset: Annotated[str, Option(help="small, paper, or a YAML file.")] = "small",
    init: Annotated[str, Option(help="kinetics (a download), a file of weights, or random.")] = "",
    held_out: Annotated[float, Option(min=0, max=0.9, help="The share of episodes.")] = 0.1,
    test: Annotated[
        Path | None, Option(help="Score on this folder, in place of the held-out episodes.")
    ] = None,
    steps: learning.Steps = None,
    batch: learning.BatchSize = None,
    seed: learning.Seed = None,
    on: learning.On = "auto",
    workers: learning.Workers = None,
    save_every: learning.SaveEvery = 60.0,
    as_json: _AsJson = False,
) -> None:
    """Train GLC to predict where a demonstrator looks."""
    learning.require_torch()
    from gaze_teach_ros.learning.attempts import Selection
    from gaze_teach_ros.learning.glc.accuracy import gaze_accuracy
    from gaze_teach_ros.learning.glc.fit import gaze_episodes, gaze_job
    from gaze_teach_ros.learning.glc.predictor import GazePredictor
    from gaze_teach_ros.learning.glc.preset import load_preset
    from gaze_teach_ros.learning.team import is_leader
    from gaze_teach_ros.learning.training import require_checkpoint_name, train

    require_checkpoint_name(out)
    settings = load_preset(preset, steps=steps, batch=batch, seed=seed)
    chosen = _phase(phase)
    selection = Selection(_named(device), _named(instruction), *_task(task), chosen)
    plan = gaze_job(study, selection, settings, init, held_out, with_progress)
    unseen = gaze_episodes(test, selection, settings.network, 1.0)[0] if test else plan.held_out
    if test and {each.attempt for each in unseen} & set(plan.found.attempts):
        raise GazeTeachError(f"--test needs other episodes than those of {study}: move them apart")
    if is_leader() and not as_json:
        print(
            f"{plan.found.summary}, {len(plan.held_out)} held out. The {chosen} takes "
            f"{plan.pace.length_s:.2f} s, and the sampling rate is {plan.pace.sampling_rate}.",
            flush=True,
        )
    with learning.training_progress() as report:
        train(plan.job, out, on=on, workers=workers, save_every_s=save_every, report=report)
    if not is_leader():
        return
    accuracy = gaze_accuracy(
        GazePredictor(plan.model, plan.description).quickened(), unseen, plan.pace
    )
    if as_json:
        data = {"episodes": len(plan.found.attempts), "simulated": plan.description.simulated}
        print(json.dumps({**data, **asdict(plan.pace), "accuracy": accuracy and asdict(accuracy)}))
        return
    if accuracy:
        print(
            f"On {len(unseen)} {'test' if test else 'held-out'} episodes"
            f"{' (SIMULATED)' * plan.description.simulated}, it is {accuracy.errors.error_px:.1f} "
            f"px from the gaze, and a fixed centre {accuracy.errors.centre_error_px:.1f} px, at a "
            f"width of 320. F1 {accuracy.f1:.2f}, angular error {accuracy.angular_error_deg:.1f}°."
        )
    print(f"Next: gaze-teach label-gaze DEMONSTRATIONS --checkpoint {out}")


def label_gaze(
    demonstrations: Annotated[Path, Argument(help="A folder of bags with a robot's cameras.")],
    checkpoint: Annotated[Path, Option(help="From train-gaze, or from GLC's authors.")],
    camera: Annotated[
        list[str] | None, Option(help="Give it again for another [default: every camera].")
    ] = None,
    name: Annotated[str, Option(help="Keeps these labels apart from others.")] = "default",
    phase: Annotated[str, Option(help="pick, place or whole [default: the model's].")] = "",
    task: Annotated[str, Option(help="TARGET,DESTINATION, or any [default: the model's].")] = "",
    previews: Annotated[int, Option(min=0, help="How many episodes get a video.")] = 2,
    on: learning.On = "auto",
    int8: Annotated[
        bool, Option("--int8", help="Quicker on a CPU. It is checked on the first episode.")
    ] = False,
    as_json: _AsJson = False,
) -> None:
    """Label demonstrations with the gaze that a trained GLC expects."""
    learning.require_torch()
    from gaze_teach_ros.learning.glc import labelling
    from gaze_teach_ros.learning.glc.pretrained import load_predictor
    from gaze_teach_ros.learning.team import choose_device

    predictor = load_predictor(checkpoint)
    predictor.model.to(choose_device(on))
    selection = labelling.demonstrations_for(predictor)
    if phase:
        selection = replace(selection, phase=_phase(phase))
    if task:
        selection = replace(selection, target=_task(task)[0], destination=_task(task)[1])
    results = {}
    for each in dict.fromkeys(camera or labelling.cameras_in(demonstrations, selection)):
        results[each] = labelling.label_demonstrations(
            demonstrations,
            predictor,
            selection,
            each,
            model_name=checkpoint.name,
            name=name,
            previews=previews,
            int8=int8,
            progress=with_progress,
        )
        if not as_json:
            _describe(each, selection.phase, results[each])
    if as_json:
        print(json.dumps({each: asdict(result) for each, result in results.items()}, default=str))


def _describe(camera: str, phase: str, result: "Labelled") -> None:
    print(
        f"{camera}{' (SIMULATED)' * result.simulated}: labelled {result.frames} frames of "
        f"{result.episodes} for the {phase}, at a sampling rate of {result.sampling_rate}."
    )
    if cue := result.on_cue:
        print(
            f"  {cue.within:.0%} of {cue.frames} annotated frames have the label on the cue "
            f"(mean {cue.error_px:.1f} px); a fixed centre has {cue.centre_within:.0%} "
            f"({cue.centre_error_px:.1f} px)."
        )
        if cue.within < max(_POOR_SHARE, cue.centre_within):
            print("  These labels are poor, and poor gaze trains a worse policy than none.")
    else:
        print(f"  To check them against the cue: gaze-teach annotate DIR --camera {camera}")
    for video in result.previews:
        print(f"  Preview: {video}")


def _phase(typed: str) -> "Phase":
    from gaze_teach_ros.learning.attempts import PHASES
    from gaze_teach_ros.yaml_files import choose

    return cast("Phase", choose(typed, PHASES, "phase"))


def _named(typed: str) -> str:
    return "" if typed.lower() == "any" else typed.strip()


def _task(typed: str) -> tuple[str, str]:
    names = ["", ""] if typed.lower() == "any" else typed.split(",")
    if len(names) != 2:
        raise GazeTeachError("--task is any, or two names, as in --task pink_fork,green_cup")
    return _named(names[0]), _named(names[1])


COMMANDS = (train_gaze, label_gaze)
