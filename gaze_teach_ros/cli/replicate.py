"""`gaze-teach replicate`."""

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from gaze_teach_ros.cli.learning import On, require_torch
from gaze_teach_ros.cli.output import show, show_table

_Only = Annotated[list[str] | None, Option(help="Only this one. Give it again for another.")]
_Preset = Annotated[str, Option(help="small, paper, or a YAML file.")]
_Steps = Annotated[int | None, Option(min=1, help="[default: the preset's]")]


def replicate(
    out: Annotated[Path, Option(help="The same again resumes.")] = Path("bags/replication"),
    seeds: Annotated[int, Option(min=1, max=100, help="Of training, for the pick.")] = 3,
    layouts: Annotated[int, Option(min=1, max=1000, help="In each environment.")] = 50,
    first_layout: Annotated[int, Option(min=1, max=100_000, help="Tune from 501 up.")] = 1,
    task: _Only = None,
    recipe: _Only = None,
    device: _Only = None,
    episodes: Annotated[int, Option(min=2, max=100, help="With gaze, on each device.")] = 40,
    demonstrations: Annotated[int, Option(min=1, max=500)] = 40,
    preset: _Preset = "small",
    steps: _Steps = None,
    gaze_preset: _Preset = "small",
    gaze_steps: _Steps = None,
    seed: Annotated[int, Option(min=0, help="Of the simulated data.")] = 100,
    on: On = "cpu",
    jobs: Annotated[int | None, Option(min=1, help="At once [default: one a core].")] = None,
) -> None:
    """Reproduce the paper's Table 5 in simulation: collect, train and evaluate, from nothing."""
    require_torch()
    from gaze_teach_ros.experiments.replication import design, results, table
    from gaze_teach_ros.experiments.replication.steps import Plan
    from gaze_teach_ros.experiments.replication.workers import done, run_steps
    from gaze_teach_ros.files import claim_folder
    from gaze_teach_ros.learning.glc.preset import load_preset
    from gaze_teach_ros.learning.policy_settings import load_policy_preset

    cells = design.cells(
        seeds,
        _chosen(task, design.TASKS, "task"),
        _chosen(recipe, design.RECIPES, "recipe"),
        _chosen(device, design.DEVICES, "device"),
    )
    conditions = design.Conditions(
        seed=seed,
        episodes=episodes,
        demonstrations=demonstrations,
        layouts=layouts,
        first_layout=first_layout,
        policy=load_policy_preset(preset, steps=steps),
        gaze_model=load_preset(gaze_preset, steps=gaze_steps),
    )
    planned, began_s = Plan(conditions, _command, on).steps(cells), time.monotonic()
    with closing(claim_folder(out)):
        design.freeze(out, conditions)
        count = sum(bool(done(out, step)) for step in planned)
        _say(f"{len(cells)} policies in {len(planned)} steps, with logs in {out / 'steps'}")
        for step, result in run_steps(out, planned, jobs):
            count += bool(result)
            state = f"took {result.wall_s:.0f} s" if result else "started"
            _say(f"[{count}/{len(planned)} done] {step.name} {state}")
        text = results.write_results(out, table.read_rollouts(out, cells))
    show_table(text, "Table 5")
    cpu_s = sum(result.cpu_s for step in planned if (result := done(out, step)))
    show(results.NOTE)
    print(
        f"\nResults: {out / 'table5.md'}, with table5.csv, table5.png and videos/ beside it.\n"
        f"This run took {(time.monotonic() - began_s) / 60:.1f} min. "
        f"All the steps took {cpu_s / 60:.1f} min of CPU time."
    )


def _chosen(typed: list[str] | None, known: Sequence[str], what: str) -> list[str]:
    from gaze_teach_ros.yaml_files import choose

    wanted = {choose(each, known, what) for each in typed or known}
    return [name for name in known if name in wanted]


def _command(words: Sequence[str]) -> None:
    from gaze_teach_ros.cli.main import app

    app(list(words), prog_name="gaze-teach", standalone_mode=False)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


COMMANDS = (replicate,)
