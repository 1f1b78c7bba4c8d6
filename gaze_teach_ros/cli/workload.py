"""NASA-TLX statistics from a spreadsheet or a study folder."""

import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gaze_teach_ros.cli.output import show, show_table
from gaze_teach_ros.errors import GazeTeachError

if TYPE_CHECKING:
    from gaze_teach_ros.analysis.workload import Workload


def workload(
    source: Annotated[Path, Argument(help="A CSV or xlsx table, or a study folder.")],
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADING", help="Where a column has another name: participant=ID."),
    ] = None,
    wide: Annotated[
        str | None,
        Option(metavar="PATTERN", help="Where each condition has columns: '{device}_{scale}'."),
    ] = None,
    scale: Annotated[
        str | None, Option(metavar="LOW-HIGH", help="The form's range, if not 0-100.")
    ] = None,
    reverse: Annotated[
        list[str] | None, Option(metavar="SCALE", help="A scale on which high is good.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The workbook's sheet to read.")] = None,
    encoding: Annotated[str, Option(help="A CSV file's encoding.")] = "utf-8",
    drop_incomplete: Annotated[
        bool, Option("--drop-incomplete", help="Test without those who lack an answer.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Raw NASA-TLX scores, their mixed ANOVA, effect sizes and pairs."""
    from gaze_teach_ros.analysis.display import lacking
    from gaze_teach_ros.analysis.workload import analyse_workload, study_answers
    from gaze_teach_ros.analysis.workload_table import Layout, read_workload
    from gaze_teach_ros.study.folder import StudyFolder

    layout = Layout(_roles(column or []), wide, _range(scale), reverse or (), sheet, encoding)
    if not source.is_dir():
        (table, notes), simulated = read_workload(source, layout), False
    elif layout != Layout():
        raise GazeTeachError(f"{source} is a folder: leave out the options that describe a table")
    else:
        folder = StudyFolder(source)
        table, simulated = study_answers(folder), folder.require_frozen().simulated
        notes = ["SIMULATED: no evidence about people."] * simulated
    if table["rtlx"].isna().all():
        raise GazeTeachError(
            f"{source} holds no complete NASA-TLX answer: each needs all six scales"
        )

    result = analyse_workload(table)
    if gaps := "; ".join(lacking(result.design.incomplete)):
        if not drop_incomplete:
            raise GazeTeachError(
                f"{source}: {gaps}: add the answers, or give --drop-incomplete to test without them"
            )
        notes.append(f"Left out of the tests: {gaps}.")
    if as_json:
        print(json.dumps(result.as_json() | {"simulated": simulated, "notes": notes}))
    else:
        _show(result)
    for note in notes:
        print(note, file=sys.stderr)


def _roles(assignments: list[str]) -> dict[str, str]:
    roles = {}
    for assignment in assignments:
        role, _, heading = assignment.partition("=")
        if not heading.strip():
            raise GazeTeachError(f"--column {assignment!r} must be ROLE=HEADING: participant=ID")
        roles[role] = heading
    return roles


def _range(typed: str | None) -> tuple[float, float] | None:
    if typed is None:
        return None
    match = re.fullmatch(r"(-?\d{1,3}(?:\.\d+)?) ?(?:-|:|\.\.|to) ?(\d{1,3}(?:\.\d+)?)", typed)
    if not match or float(match[1]) >= float(match[2]):
        raise GazeTeachError(f"--scale {typed!r} must be LOW-HIGH, under 1000, such as 1-20")
    return float(match[1]), float(match[2])


def _show(result: "Workload") -> None:
    from gaze_teach_ros.analysis import display

    people = display.counted(len(result.design.participants), "participant")
    sections = {
        "Raw TLX, 0 to 100: mean (SD)": display.cell_table(result.cells),
        f"Mixed ANOVA, {people}. GG: Greenhouse-Geisser": display.effect_table(result.effects),
        "Paired t-tests": display.pair_table(result.pairs),
    }
    for heading, text in sections.items():
        if text.rows:
            show_table(text, heading)
    if not result.effects:
        show("No tests: they need a factor with two levels, and two complete participants.")


COMMANDS = (workload,)
