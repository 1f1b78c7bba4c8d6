"""`gaze-teach run`."""

import contextlib
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gaze_teach_ros.cli import options
from gaze_teach_ros.cli.learning import On
from gaze_teach_ros.cli.output import show, with_progress
from gaze_teach_ros.cli.run_policy import run_policy

if TYPE_CHECKING:
    from gaze_teach_ros.bringup.graph import Graph
    from gaze_teach_ros.bringup.sitting import Sitting
    from gaze_teach_ros.study.protocol import Block


def run(
    context: typer.Context,
    condition: options.Condition = "",
    participant: Annotated[str, Option(help="The participant's id, such as P01.")] = "",
    study: options.Study = "",
    out: options.Out = None,
    trials: Annotated[int | None, Option(min=1, help="Pause after this many trials.")] = None,
    episodes: Annotated[
        int | None, Option(min=1, help="Record demonstrations up to this number.")
    ] = None,
    task: Annotated[str, Option(help="The demonstrations' TARGET,DESTINATION.")] = "",
    glasses: options.Glasses = True,
    rig: options.Rig = None,
    address: options.Address = "",
    pedal: options.Pedal = "",
    port: options.Port = None,
    listen: options.Listen = "127.0.0.1",
    sim: options.Sim = False,
    by_hand: Annotated[bool, Option("--by-hand", help="With --sim, be the operator.")] = False,
    seed: Annotated[int, Option(help="Varies the simulated participants.")] = 0,
    distractors: Annotated[
        bool, Option("--distractors", help="Clutter the simulated table.")
    ] = False,
    sim_domain: Annotated[int | None, Option(help="The simulated run's ROS domain.")] = None,
    host: Annotated[
        str, Option(help="With two machines: devices on one, and main on the other.")
    ] = "all",
    checkpoint: Annotated[
        list[Path] | None, Option(help="With policy: the one to run. Repeat it to compare several.")
    ] = None,
    then: options.Then = None,
    gaze_model: options.GazeModel = None,
    layouts: options.Layouts = None,
    first_layout: options.FirstLayout = None,
    environments: options.Environments = "",
    protocol: options.Protocol = None,
    on: On = "auto",
    threads: Annotated[
        int | None, Option(min=1, help="For inference [default: all cores but one].")
    ] = None,
) -> None:
    """Run a participant's next block of a condition, their whole sitting, or a policy."""
    request = options.request_of(context)
    from gaze_teach_ros.bringup.drivers import devices_graph
    from gaze_teach_ros.bringup.request import PolicyRequest

    if request.host == "devices":
        _run_graph(functools.partial(devices_graph, request))
        return
    if isinstance(request, PolicyRequest):
        run_policy(request, _run_graph)
        return
    from gaze_teach_ros.bringup.conditions import block_graph, check_rig
    from gaze_teach_ros.bringup.sitting import open_sitting

    with contextlib.ExitStack() as held:
        sitting = open_sitting(request, held)
        check_rig(sitting)
        while True:
            block = sitting.next_block()
            _run_graph(functools.partial(block_graph, sitting, block))
            _summarise(sitting, block)
            left = sitting.unfinished_blocks()
            if condition or not left or block in left:
                return


def park(rig: options.Rig = None) -> None:
    """Move ALOHA's arms slowly to their sleep pose, and let the leaders go limp."""
    from gaze_teach_ros.bringup.conditions import parking_graph
    from gaze_teach_ros.bringup.rig import load_rig

    settings = load_rig(rig)
    typer.confirm("The arms will move. Are all hands clear?", abort=True)
    _run_graph(lambda held: parking_graph(settings, held))
    print("Parked.")


def _run_graph(make_graph: Callable[[contextlib.ExitStack], "Graph"]) -> None:
    from gaze_teach_ros.bringup.runner import ExplainedError, run_graph

    with contextlib.ExitStack() as held:
        graph = make_graph(held)
        for notice in graph.notices:
            print(notice, flush=True)
        try:
            run_graph(graph)
        except ExplainedError:
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            print("Stopped. Run the same command to resume.", file=sys.stderr)
            raise typer.Exit(130) from None


def _summarise(sitting: "Sitting", block: "Block") -> None:
    from gaze_teach_ros.analysis.overlay import write_overlay
    from gaze_teach_ros.analysis.trials import trial_table
    from gaze_teach_ros.recording.trial_bag import read_trial
    from gaze_teach_ros.study.progress import BlockProgress

    progress = BlockProgress.of(sitting.folder.journal(sitting.participant).events, block.number)
    folder = sitting.participant_dir
    counted = sorted((each.trial, each.bag) for each in progress.attempts if each.counts)
    bags = [folder / name for _, name in counted]
    trials = [read_trial(bag) for bag in bags if bag.exists()]
    if not trials:
        return
    show(trial_table(trials))
    print(f"Bags:  {folder}", flush=True)
    if sitting.request.sim and sitting.request.glasses:
        video = folder / f"overlay_block{block.number}.mp4"
        write_overlay(with_progress(trials, "Drawing the gaze overlay"), video)
        print(f"Video: {video}")


COMMANDS = (run, park)
