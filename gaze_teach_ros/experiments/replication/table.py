"""A replication's counts, pooled over seeds, with intervals and tests."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gaze_teach_ros.analysis import display
from gaze_teach_ros.analysis.pairs import holm
from gaze_teach_ros.analysis.success import fisher_p, rate_cells, rollout_table, sign_p, wilson
from gaze_teach_ros.experiments.replication.design import DEVICES, NO_DEVICE, RECIPES, Cell
from gaze_teach_ros.study.evaluation import EvaluationFolder

PANEL, METHOD = ["task", "environment"], ["recipe", "device"]
_ORDER = {name: place for place, name in enumerate([*RECIPES, NO_DEVICE, *DEVICES])}


def read_rollouts(out: Path, cells: Sequence[Cell]) -> pd.DataFrame:
    """A row for each, in the order of the table."""
    tables = [
        rollout_table(EvaluationFolder(out / cell.evaluation)).assign(
            device=cell.device, seed=cell.seed
        )
        for cell in cells
    ]
    return pd.concat(tables, ignore_index=True).sort_values(
        [*PANEL, *METHOD, "seed", "layout"],
        key=lambda column: column.map(_ORDER) if column.name in METHOD else column,
    )


def counts(rollouts: pd.DataFrame) -> pd.DataFrame:
    cells = rollouts.groupby([*PANEL, *METHOD, "seed"], sort=False)["success"]
    return cells.agg(successes="sum", trials="count").reset_index()


def pooled(rollouts: pd.DataFrame) -> pd.DataFrame:
    """Each method is tested against the baseline, and against `gaze` from the first device."""
    rows = []
    for (task, environment), panel in rollouts.groupby(PANEL, sort=False):
        methods = {key: part for key, part in panel.groupby(METHOD, sort=False)}  # noqa: C416
        baseline = methods.get(("baseline", NO_DEVICE))
        gaze = next((part for key, part in methods.items() if key[0] == "gaze"), None)
        for (recipe, device), own in methods.items():
            row = {"task": task, "environment": environment, "recipe": recipe, "device": device}
            row |= dict(zip(("successes", "trials"), _tally(own), strict=True))
            row |= dict(zip(("ci95_low", "ci95_high"), wilson(*_tally(own)), strict=True))
            row["by_seed"] = " ".join(map(str, own.groupby("seed")["success"].sum()))
            row["p_fisher"] = math.nan
            if baseline is not None and own is not baseline:
                row["p_fisher"] = fisher_p(*_tally(own), *_tally(baseline))
            row["p_paired"], row["p_paired_gaze"] = _paired_p(own, baseline), _paired_p(own, gaze)
            rows.append(row)
    table = pd.DataFrame(rows).assign(p_holm=math.nan)
    if (tested := table["p_fisher"].notna()).any():
        table.loc[tested, "p_holm"] = holm(table.loc[tested, "p_fisher"])
    return table


def method_title(recipe: str, device: str) -> str:
    return recipe + f", {display.title(device)}" * (device != NO_DEVICE)


def text_table(table: pd.DataFrame) -> display.TextTable:
    headings = ["Task", "Table", "Recipe", "By seed", "k/n", "%", "95% CI"]
    rows = [
        [
            row["task"],
            row["environment"],
            method_title(row["recipe"], row["device"]),
            row["by_seed"],
            *rate_cells(row),
            *(
                "" if math.isnan(row[test]) else display.p_value(row[test])
                for test in ("p_holm", "p_paired", "p_paired_gaze")
            ),
        ]
        for row in table.to_dict("records")
    ]
    return display.TextTable([*headings, "Holm p", "Paired p", "Against gaze"], rows, 3)


def markdown(text: display.TextTable) -> str:
    rule = ["---" + ":" * (n >= text.label_columns) for n in range(len(text.headings))]
    return "".join(f"| {' | '.join(row)} |\n" for row in [text.headings, rule, *text.rows])


def _tally(rollouts: pd.DataFrame) -> tuple[int, int]:
    return int(rollouts["success"].sum()), len(rollouts)


def _paired_p(own: pd.DataFrame, other: pd.DataFrame | None) -> float:
    """The sign test, on the seeds that both have. Seeds share layouts, so a layout counts once."""
    if other is None or other is own:
        return math.nan
    both = own.merge(other, on=["seed", "layout"])
    sums = both.groupby("layout")[["success_x", "success_y"]].sum()
    lead = sums["success_x"] - sums["success_y"]
    return sign_p(int((lead > 0).sum()), int((lead < 0).sum()))
