"""`gaze-teach withdraw`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, prompt

from gaze_teach_ros.errors import GazeTeachError


def withdraw(
    study: Annotated[Path, Argument(help="A study's folder.")],
    participant: Annotated[str, Argument(help="The participant's id, such as P01.")],
    checkpoints: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Look for checkpoints here, besides the study and this folder."),
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Delete without asking.")] = False,
) -> None:
    """Delete all of a participant's data, and name the backups and models that still hold some."""
    from gaze_teach_ros.analysis import withdrawal
    from gaze_teach_ros.study.folder import StudyFolder

    if absent := [path for path in checkpoints or () if not path.exists()]:
        raise GazeTeachError(f"--checkpoints {absent[0]} does not exist: check the path")
    folder, searched = StudyFolder(study), [Path.cwd(), *(checkpoints or ())]
    plan = withdrawal.plan_withdrawal(folder, participant, searched)
    name = plan.participant
    # All of it comes first, since the journal that names the backups is about to go.
    _list(f"To delete for good, with all that is in them ({name}'s data):", plan.folders)
    _list(f"To delete, as they show {name} (`gaze-teach report` makes new ones):", plan.reports)
    _list("Yours to delete from the Glasses 3's SD card, unless backups were off:", plan.backups)
    _list(f"Yours to delete and export again (they hold {name}'s episodes):", plan.exports)
    _list(f"Yours to retrain or delete, with their exports (trained on {name}):", plan.checkpoints)
    _list("Yours to check (they do not say whom they were trained on):", plan.unlabelled)
    _list(f"Yours to check (they may hold more of {name}'s data):", plan.elsewhere)
    if not plan.checkpoints:
        print(f"No checkpoint under {', '.join(map(str, [study, *searched]))} names {name}.")
    if not (plan.folders or plan.reports):
        return
    if not yes:
        if not sys.stdin.isatty():
            raise GazeTeachError("nothing was deleted: give --yes to confirm")
        if prompt(f"Type {name} to delete").strip().lower() != name.lower():
            raise GazeTeachError(f"nothing was deleted: that was not {name}")
    withdrawal.withdraw(folder, plan)
    print(f"{name} is withdrawn. Copies that you made yourself are yours to delete too.")


def _list(heading: str, items: Sequence[object]) -> None:
    if items:
        print(heading, *items, sep="\n  ", flush=True)


COMMANDS = (withdraw,)
